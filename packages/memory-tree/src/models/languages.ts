// The default model knows only English. Two French sentences are as close to it as two English ones on one topic, whatever
// they say, and its vocabulary does not show that. The small words that hold a sentence together do.
import { stopWords } from "../text/english.ts"

/** Of French, German, Spanish, Portuguese, Italian, Dutch, the Nordic languages, Polish, Turkish, Indonesian and Vietnamese. */
const foreignWords = new Set(
  `le la les une du des de et est je nous vous pas que qui dans pour avec sur ce cette mais mon mes au aux à ça été était
  der das ein eine einen und ist ich wir sie nicht mit für auf von zu zum im wie wird sind auch nach bei dem mein meine warum
  el una del y por para con pero muy está qué cómo su se es lo não uma em com são é você meu minha na
  il di che è per della sono gli questo perché mio mia het een van niet ik dat zijn voor naar
  och og att är er inte ikke jag jeg det på som nie się jest że czy jak w bir ve bu için ile ama neden
  yang dan ini itu tidak untuk dengan saya của và là không có tôi được`.split(/\s+/),
)

/** In prose a third of the words are of that kind. A few may be names, or variables in code. */
const LEAST_SHARE = 0.12

export const isInOtherLanguage = (text: string): boolean => {
  const tokens = text.toLowerCase().split(/[\s'’]+/)
  const words = tokens.map((token) => /^[¿¡]?(\p{L}+)[,.?!]?$/u.exec(token)?.[1] ?? "")
  const foreign = words.filter((word) => foreignWords.has(word)).length
  const english = words.filter((word) => stopWords.has(word)).length
  return foreign > english && foreign >= words.length * LEAST_SHARE
}
