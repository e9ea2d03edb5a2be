// Names a period by a few phrases that its sessions have and the rest of the project mostly has not.
import { opening } from "./clip.ts"
import { TITLE_BYTES } from "./gist.ts"
import { type PlacedWord, placedWords } from "./telling.ts"
import type { Term } from "./terms.ts"

/** One session of a period, or one shorter period within it. */
export interface Subject {
  readonly title: string
  /** More of its words. They say which of the title's words matter, and are never quoted. */
  readonly context: string
  /** How much work it stands for. */
  readonly weight: number
}

/** How rare a word is among the project's titles: from 0, if it is in many, to 1. */
export type Rarity = (term: Term) => number

const MAX_PHRASE_WORDS = 3
const SEPARATOR = " · "
/** A word that is in this share of all titles tells nothing, and one in half that share half as much. */
const COMMON_SHARE = 0.12
/** A few titles say little about what is common, so they are counted among this many more. */
const UNSEEN_TITLES = 40

const termsIn = (text: string): ReadonlySet<Term> => new Set(placedWords(text).map((word) => word.term))

/** The rarity of words among these titles. */
export const rarityAmong = (titles: ReadonlyArray<string>): Rarity => {
  const counts = new Map<Term, number>()
  for (const title of titles) for (const term of termsIn(title)) counts.set(term, (counts.get(term) ?? 0) + 1)
  return (term) => Math.max(0.05, 1 - (counts.get(term) ?? 0) / (titles.length + UNSEEN_TITLES) / COMMON_SHARE)
}

interface Phrase {
  readonly text: string
  readonly terms: ReadonlyArray<Term>
  readonly subject: Subject
}

/** Every run of up to three telling words that stand together in a title. */
const phrasesOf = (subject: Subject): ReadonlyArray<Phrase> => {
  const { title } = subject
  const phrases: Array<Phrase> = []
  let run: ReadonlyArray<PlacedWord> = []
  for (const word of placedWords(title).filter(({ kind }) => kind === "telling")) {
    const gap = title.slice(run.at(-1)?.end ?? 0, word.start)
    run = [...(/^(?:[ .-]| --)?$/.test(gap) ? run : []), word].slice(-MAX_PHRASE_WORDS)
    for (const [at, first] of run.entries()) {
      phrases.push({ text: title.slice(first.start, word.end), terms: run.slice(at).map(({ term }) => term), subject })
    }
  }
  return phrases
}

/** How much of a period each word stands for. One that only a title has, in passing, counts for less. */
const sharesOf = (subjects: ReadonlyArray<Subject>): ReadonlyMap<Term, number> => {
  const shares = new Map<Term, number>()
  const add = (text: string, weight: number): void => {
    for (const term of termsIn(text)) shares.set(term, (shares.get(term) ?? 0) + weight)
  }
  for (const { title, context, weight } of subjects) {
    add(title, weight)
    add(context, weight)
  }
  return shares
}

/** A title for these subjects together: the weightiest phrases that fit, no two with a word in common. */
export const titleOfPeriod = (subjects: ReadonlyArray<Subject>, rarityOf: Rarity): string => {
  const shares = sharesOf(subjects)
  const scoreOf = ({ terms }: Phrase): number =>
    terms.reduce((sum, term) => sum + Math.sqrt(shares.get(term) ?? 0) * rarityOf(term), 0)
  const ranked = subjects.flatMap(phrasesOf).map((phrase) => ({ ...phrase, score: scoreOf(phrase) }))
  ranked.sort((a, b) => b.score - a.score)

  const chosen: Array<Phrase> = []
  const titleOf = (phrases: ReadonlyArray<Phrase>): string => phrases.map(({ text }) => text).join(SEPARATOR)
  for (const phrase of ranked) {
    const isTold = chosen.some(
      (other) => other.subject === phrase.subject || other.terms.some((term) => phrase.terms.includes(term)),
    )
    if (isTold) continue
    if (Buffer.byteLength(titleOf([...chosen, phrase])) > TITLE_BYTES) break
    chosen.push(phrase)
  }
  const [first] = subjects
  return subjects.length === 1 || chosen.length === 0 ? opening(first?.title ?? "", TITLE_BYTES) : titleOf(chosen)
}
