// Names a period by a few phrases that its sessions dwell on, and the rest of the project mostly does not.
import { type PlacedWord, placedWords } from "./distinctiveWords.ts"
import type { Term } from "./terms.ts"

/** What stands between the phrases of a title. */
export const SEPARATOR = " · "

const MAX_PHRASE_CHARACTERS = 34
const PHRASES_KEPT = 3
/** In a dialog at least this long, a word that comes up only once or twice was said in passing. */
const LONG_DIALOG = 2_000
const IN_PASSING = 2
/** Words are counted by so many letters, which makes "hook" and "hooks" one, without reading the dialog for terms. */
const STEM_LETTERS = 6

const stemOf = (word: string): string =>
  word
    .toLowerCase()
    .replace(/(?<=...)s$/, "")
    .slice(0, STEM_LETTERS)

const timesIn = (text: string, piece: string): number => {
  let times = 0
  for (let at = text.indexOf(piece); at >= 0; at = text.indexOf(piece, at + piece.length)) times++
  return times
}

/** Splits a text's words into runs that stand together, with no filler or punctuation between them. */
const runsOf = (text: string, isKept: (word: PlacedWord) => boolean): ReadonlyArray<ReadonlyArray<PlacedWord>> => {
  const runs: Array<Array<PlacedWord>> = []
  for (const word of placedWords(text)) {
    const run = runs.at(-1) ?? []
    const [first = word] = run
    const gap = text.slice(run.at(-1)?.end ?? 0, word.start)
    // A compound such as "self-healing" or "tax.ts" stays whole.
    const isJoined = run.length > 0 && /^[.-]?$/.test(gap)
    const isNext = run.length > 0 && gap === " " && isKept(word)
    if ((isJoined || isNext) && word.end - first.start <= MAX_PHRASE_CHARACTERS) run.push(word)
    else if (word.kind === "distinctive" && isKept(word)) runs.push([word])
  }
  return runs
}

/** The phrases of a session's title that its dialog dwells on most, best first. A title that was chosen is all meant. */
export const topicsOf = (title: string, isChosen: boolean, dialog: string): ReadonlyArray<string> => {
  const lower = dialog.toLowerCase()
  const counts = new Map<Term, number>()
  const timesOf = ({ term, start, end }: PlacedWord): number => {
    const times = counts.get(term) ?? timesIn(lower, stemOf(title.slice(start, end)))
    counts.set(term, times)
    return times
  }
  const keepsAll = isChosen || dialog.length < LONG_DIALOG
  const isWord = (word: PlacedWord): boolean => word.kind !== "filler"
  const dweltOn = keepsAll ? [] : runsOf(title, (word) => isWord(word) && timesOf(word) > IN_PASSING)
  const runs = dweltOn.length > 0 ? dweltOn : runsOf(title, isWord)
  const phrases = runs.map((run) => ({
    text: title.slice(run[0]?.start, run.at(-1)?.end),
    weight: run.reduce((sum, word) => sum + (word.kind === "distinctive" ? Math.log(2 + timesOf(word)) : 0), 0),
  }))
  const best = phrases.sort((a, b) => b.weight - a.weight).map(({ text }) => text)
  return [...new Set(best)].slice(0, PHRASES_KEPT)
}

/** "Initial commit" and "wip" do not. */
const saysEnough = (subject: string): boolean => subject.split(" ").length >= 3

/** The longest phrase of each subject of a commit, without a prefix such as `fix(auth):`. */
export const topicsOfCommits = (subjects: ReadonlyArray<string>): ReadonlyArray<string> =>
  [...new Set(subjects)]
    .filter(saysEnough)
    .slice(0, PHRASES_KEPT)
    .flatMap((subject) => {
      const words = subject.replace(/^\w+(?:\(.*?\))?!?: /, "")
      return topicsOf(words, true, "").slice(0, 1)
    })

/** How rare a word is among the project's titles: from nearly 0, if it is in many, to 1. */
export type Rarity = (term: Term) => number

/** A word that is in this share of all titles tells nothing, and one in half that share half as much. */
const COMMON_SHARE = 0.12
/** A few titles say little about what is common, so they are counted among this many more. */
const UNSEEN_TITLES = 40

const distinctiveTermsOf = (text: string): ReadonlyArray<Term> => [
  ...new Set(placedWords(text).flatMap(({ kind, term }) => (kind === "distinctive" ? term : []))),
]

/** The rarity of words among these titles. */
export const rarityAmong = (titles: ReadonlyArray<string>): Rarity => {
  const counts = new Map<Term, number>()
  for (const title of titles)
    for (const term of distinctiveTermsOf(title)) counts.set(term, (counts.get(term) ?? 0) + 1)
  return (term) => Math.max(0.05, 1 - (counts.get(term) ?? 0) / (titles.length + UNSEEN_TITLES) / COMMON_SHARE)
}

/** One session of a period, or one shorter period within it. */
export interface Subject {
  /** Best first. */
  readonly topics: ReadonlyArray<string>
  /** How much work it stands for. */
  readonly weight: number
}

/** The weightiest phrases of these subjects that fit in `bytes`: one each at most, and no two with a word in common. */
export const titleOfPeriod = (subjects: ReadonlyArray<Subject>, rarityOf: Rarity, bytes: number): string => {
  const phrases = subjects.flatMap((subject) =>
    subject.topics.map((text, rank) => ({
      subject,
      text,
      terms: distinctiveTermsOf(text),
      weight: subject.weight / (rank + 1),
    })),
  )
  /** How much of the period each word stands for. One that several subjects have counts for them all. */
  const shares = new Map<Term, number>()
  for (const { terms, weight } of phrases) for (const term of terms) shares.set(term, (shares.get(term) ?? 0) + weight)
  const scoreOf = (terms: ReadonlyArray<Term>): number =>
    terms.reduce((sum, term) => sum + Math.sqrt(shares.get(term) ?? 0) * rarityOf(term), 0)
  const ranked = phrases
    .map((phrase) => ({ ...phrase, score: scoreOf(phrase.terms) }))
    .sort((a, b) => b.score - a.score)

  const chosen: typeof ranked = []
  const titleOf = (some: typeof ranked): string => some.map(({ text }) => text).join(SEPARATOR)
  for (const phrase of ranked) {
    const isTold = chosen.some(
      ({ subject, terms }) => subject === phrase.subject || terms.some((term) => phrase.terms.includes(term)),
    )
    if (isTold) continue
    if (Buffer.byteLength(titleOf([...chosen, phrase])) > bytes) break
    chosen.push(phrase)
  }
  return titleOf(chosen)
}
