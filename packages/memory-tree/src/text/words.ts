import { fold, isAscii, type Term, termOf } from "./terms.ts"

/** One word of a text, as the index knows it. */
export interface Word {
  /** The word's own term, then those of its parts if it is a `camelCase` or `snake_case` name. */
  readonly terms: readonly [whole: Term, ...parts: Array<Term>]
  readonly folded: string
  /** One character of a script without spaces. It is a word only if nothing longer is to be had. */
  readonly isSyllable: boolean
}

/** Hears of each word, with its place in the text, and of each sentence's end. */
export interface WordVisitor {
  readonly word: (word: Word, start: number, end: number) => void
  readonly sentenceEnd?: (isQuestion: boolean, end: number) => void
}

// Scripts written without spaces between words, and Korean, whose particles are joined on.
const unspaced = String.raw`\u0e01-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17d3\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f\u{20000}-\u{323af}`
const clitic = String.raw`(?:['’](?:[sStTdDmM]|re|ve|ll)\b)?`

// Repeats are bounded, because an unbounded one overflows the regular expression's stack on a word of megabytes.
const asciiWord = new RegExp(String.raw`[cCfF](?:\+\+|#)(?!\w)|\w{1,4096}${clitic}`, "y")
let unicodePatterns: { readonly run: RegExp; readonly word: RegExp } | undefined

// Compiled on first use: the Unicode classes take milliseconds, and most queries are ASCII.
const unicode = (): { readonly run: RegExp; readonly word: RegExp } =>
  (unicodePatterns ??= {
    run: new RegExp(`[${unspaced}]{1,4096}`, "uy"),
    word: new RegExp(
      String.raw`(?:(?![${unspaced}])[\p{L}\p{N}_]\p{M}{0,8}){1,4096}${clitic}|\p{Extended_Pictographic}|\p{RI}{2}`,
      "uy",
    ),
  })

/** A longer one is data, such as a hash or Base64. It is not split into parts, nor remembered. */
const LONG_WORD = 80

const partsOf = (name: string): ReadonlyArray<string> =>
  name.length > LONG_WORD
    ? []
    : name
        .split(isAscii(name) ? /_+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/ : /_+|(?<=\p{Ll})(?=\p{Lu})/u)
        .filter((part) => part !== "")

const analyse = (text: string, isSyllable: boolean): Word => {
  const folded = fold(text)
  const parts = /.[^a-z\d]/.test(text) ? partsOf(text) : []
  const partTerms = parts.length > 1 ? parts.map((part) => termOf(fold(part))) : []
  return { terms: [termOf(folded), ...partTerms], folded, isSyllable }
}

// Stemming would dominate indexing if it were not remembered. A word takes the slot of its hash from whichever had it,
// so that a known word is found without making a string of it. The cache changes no result.
const KNOWN_MASK = 2 ** 17 - 1
const known = new Map<number, { readonly text: string; readonly word: Word }>()

const wordAt = (text: string, start: number, end: number, isSyllable = false): Word => {
  if (end - start > LONG_WORD) return analyse(text.slice(start, end), isSyllable)
  let hash = 0
  for (let at = start; at < end; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0
  const cached = known.get(hash & KNOWN_MASK)
  if (cached?.text.length === end - start && text.startsWith(cached.text, start)) return cached.word
  // A copy, since a slice of a turn would keep the whole turn in memory.
  const copy = ` ${text.slice(start, end)}`.slice(1)
  const word = analyse(copy, isSyllable)
  known.set(hash & KNOWN_MASK, { text: copy, word })
  return word
}

/** Each character and each pair of neighbours, since no dictionary says where the words end. */
const visitRun = (run: string, start: number, visitor: WordVisitor): void => {
  let previous = ""
  let at = start
  for (const character of run.normalize("NFC")) {
    const end = at + character.length
    if (previous !== "")
      visitor.word(wordAt(previous + character, 0, previous.length + character.length), at - previous.length, end)
    visitor.word(wordAt(character, 0, character.length, true), at, end)
    previous = character
    at = end
  }
}

const endOfMatch = (pattern: RegExp, text: string, at: number): number => {
  pattern.lastIndex = at
  return pattern.test(text) ? pattern.lastIndex : at
}

const LINE_FEED = 0x0a
const SPACE = 0x20
const EXCLAMATION_MARK = 0x21
const HASH = 0x23
const APOSTROPHE = 0x27
const PLUS = 0x2b
const FULL_STOP = 0x2e
const ZERO = 0x30
const NINE = 0x39
const QUESTION_MARK = 0x3f
const UPPER_A = 0x41
const UPPER_Z = 0x5a
const UNDERSCORE = 0x5f
const LOWER_A = 0x61
const LOWER_Z = 0x7a
const LAST_ASCII = 0x7f

const isWordCode = (code: number): boolean =>
  (code >= LOWER_A && code <= LOWER_Z) ||
  (code >= UPPER_A && code <= UPPER_Z) ||
  (code >= ZERO && code <= NINE) ||
  code === UNDERSCORE

/** Dashes, quotes, arrows and box lines are common in English text, and need no Unicode pattern to be passed over. */
const mayBeUnicodeWord = (code: number): boolean =>
  code > LAST_ASCII &&
  !(code >= 0x2000 && code <= 0x2027) &&
  !(code >= 0x2190 && code <= 0x2193) &&
  !(code >= 0x2500 && code <= 0x257f)

/** Most words are plain, and a loop finds their end sooner than the pattern does. */
const endOfAsciiWord = (text: string, start: number): number => {
  let end = start + 1
  while (end < text.length && end - start <= LONG_WORD && isWordCode(text.charCodeAt(end))) end++
  const next = text.charCodeAt(end)
  // As in "don't", "C++" and "C#".
  const mayGoOn = next === APOSTROPHE || next === PLUS || next === HASH || next > LAST_ASCII || end - start > LONG_WORD
  return mayGoOn ? endOfMatch(asciiWord, text, start) : end
}

/** Reads the word at `at` where it is not all ASCII, and says where it ends. */
const visitUnicode = (text: string, at: number, visitor: WordVisitor): number => {
  const runEnd = endOfMatch(unicode().run, text, at)
  if (runEnd > at) {
    visitRun(text.slice(at, runEnd), at, visitor)
    return runEnd
  }
  const end = endOfMatch(unicode().word, text, at)
  if (end > at) visitor.word(wordAt(text, at, end), at, end)
  else if ("。！？".includes(text.charAt(at))) visitor.sentenceEnd?.(text[at] === "？", at + 1)
  return end > at ? end : at + ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1)
}

/** A line's end does, and a mark before a space: the stops in `a.ts` and `1.5` do not. */
const endsSentence = (code: number, text: string, next: number): boolean => {
  const isMark = code === FULL_STOP || code === EXCLAMATION_MARK || code === QUESTION_MARK
  return code === LINE_FEED || (isMark && (next === text.length || text.charCodeAt(next) <= SPACE))
}

/** Walks the words and sentence ends of any text. Indexing, queries and highlighting all read text through this. */
export const visitWords = (text: string, visitor: WordVisitor): void => {
  for (let at = 0; at < text.length;) {
    const code = text.charCodeAt(at)
    if (isWordCode(code)) {
      const end = endOfAsciiWord(text, at)
      if (mayBeUnicodeWord(text.charCodeAt(end))) at = visitUnicode(text, at, visitor)
      else {
        visitor.word(wordAt(text, at, end), at, end)
        at = end
      }
    } else if (mayBeUnicodeWord(code)) at = visitUnicode(text, at, visitor)
    else {
      at++
      if (endsSentence(code, text, at)) visitor.sentenceEnd?.(code === QUESTION_MARK, at)
    }
  }
}
