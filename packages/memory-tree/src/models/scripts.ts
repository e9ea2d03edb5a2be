// To an English model all Chinese texts are alike, and so are all Russian ones. Their vectors would only mislead.

/** A vocabulary with fewer entries than this in a script has its letters at most, and none of its words. */
const MIN_ENTRIES = 1000

const scripts: ReadonlyArray<RegExp> = [
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u,
  ..."Hangul Cyrillic Greek Arabic Hebrew Thai Devanagari Bengali Tamil Telugu Georgian Armenian"
    .split(" ")
    .map((script) => new RegExp(`\\p{sc=${script}}`, "u")),
]

/** Tells whether a model with this vocabulary can read most of the letters in a text. */
export const readerOf = (vocabulary: () => Iterable<string>): ((text: string) => boolean) => {
  // Counted when first needed, which for most texts is never.
  const known = new Map<RegExp, boolean>()
  const knows = (script: RegExp): boolean => {
    const isKnown = known.get(script) ?? [...vocabulary()].filter((entry) => script.test(entry)).length >= MIN_ENTRIES
    known.set(script, isKnown)
    return isKnown
  }
  const isReadable = (letter: string): boolean => scripts.some((script) => script.test(letter) && knows(script))

  return (text) => {
    const latinWords = text.match(/\p{sc=Latin}+/gu)?.length ?? 0
    const otherLetters = text.match(/(?!\p{sc=Latin})\p{L}/gu) ?? []
    const unreadable = otherLetters.filter((letter) => !isReadable(letter)).length
    // Two letters of another script say about as much as one word, if that script is Chinese.
    return unreadable <= latinWords * 2 + (otherLetters.length - unreadable)
  }
}
