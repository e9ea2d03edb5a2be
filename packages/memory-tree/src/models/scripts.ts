// To an English model all Chinese texts are alike, and so are all Russian ones. Their vectors would only mislead.
// Its vocabulary shows which scripts a model knows: of the others it has the letters at most, and none of the words.

const foreignLetters = /(?![\p{sc=Latin}\p{sc=Inherited}])[\p{L}\p{M}]/gu
const ideograph = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}]/u

const IDEOGRAPHS = -1

/** Unicode gives an alphabet a run or two of 128 places, so a letter's run can stand for its script. Decomposed, Korean is one too. */
const scriptOf = (letter: string): number =>
  ideograph.test(letter) ? IDEOGRAPHS : (letter.normalize("NFD").codePointAt(0) ?? 0) >> 7

/** English vocabularies have up to 30 words of another alphabet, and 450 ideographs. Multilingual ones have over 120 and 6,000. */
const hasWordsOf = (script: number, vocabulary: Iterable<string>): boolean => {
  const [shortest, enough] = script === IDEOGRAPHS ? [1, 1000] : [2, 100]
  const words = new Set<string>()
  for (const entry of vocabulary) {
    const letters = entry.normalize("NFD").match(foreignLetters) ?? []
    if (letters.length >= shortest && letters.some((one) => scriptOf(one) === script)) words.add(letters.join(""))
    if (words.size >= enough) return true
  }
  return false
}

/** Tells whether a model with this vocabulary can read most of the letters in a text. */
export const readerOf = (vocabulary: () => Iterable<string>): ((text: string) => boolean) => {
  // Counted when first needed, which for most texts is never.
  const known = new Map<number, boolean>()
  const knows = (script: number): boolean => {
    const isKnown = known.get(script) ?? hasWordsOf(script, vocabulary())
    known.set(script, isKnown)
    return isKnown
  }

  return (text) => {
    const latinWords = text.match(/\p{sc=Latin}+/gu)?.length ?? 0
    const letters = text.match(foreignLetters) ?? []
    // Two letters of another script say about as much as one word, if that script is Chinese.
    if (letters.length <= latinWords * 2) return true
    const unreadable = letters.filter((letter) => !knows(scriptOf(letter))).length
    return unreadable <= latinWords * 2 + (letters.length - unreadable)
  }
}
