// Finds sessions by what they did: one file, command, error or branch that has most of the query's words.
import * as Effect from "effect/Effect"
import type { Footprint } from "forkleaf/core"
import type { Span } from "../../text/literal.ts"
import type { Term } from "../../text/terms.ts"
import { visitWords, type Word } from "../../text/words.ts"
import { entriesOf, type FootprintEntry } from "../search/inFootprint.ts"
import { passageAround } from "../search/passage.ts"
import { footprintsOf } from "../sql/footprintRows.ts"
import type { Quote, ReadRanker, Search, WordSearch } from "./Ranker.ts"

const WEIGHT = 1.5
/** If a word of the query is in no dialog at all, the query is about what was done. */
const WEIGHT_IF_UNSPOKEN = 4
/** A session runs hundreds of commands, so a few of the query's words in one of them mean nothing. */
const LEAST_SHARE = 0.6
/** A longer entry, such as a command with a commit message in it, has many words by chance, and counts for less. */
const PLAIN_ENTRY_CHARACTERS = 80
const FOOTPRINTS_WEIGHED = 200
const FOOTPRINTS_READ = 10
const ENTRIES_READ = 5

interface Match extends FootprintEntry {
  readonly share: number
  readonly marks: ReadonlyArray<Span>
}

const scoreOf = ({ share, role, text }: Match): number => {
  // People recall a command by some of its words, where a file or a branch has a subject's words as any talk of it does.
  const isTheCommand = role === "command" && share === 1
  return share ** 2 * Math.min(1, PLAIN_ENTRY_CHARACTERS / text.length) * (isTheCommand ? 2 : 1)
}

/** A leaf whose footprint, taken as a whole, has enough of the query. */
interface Suspect {
  readonly leaf: number
  readonly share: number
}

/** The query's word that the fewest footprints have. An entry without it is like those of many other sessions. */
const keyWordOf = ({ query, inFootprints }: WordSearch): Word | undefined => {
  const holdersOf = (word: Word): number => inFootprints(word.terms[0]).size
  return query.words.filter((word) => holdersOf(word) > 0).sort((a, b) => holdersOf(a) - holdersOf(b))[0]
}

const isSpoken = ({ shortlist }: WordSearch, word: Word): boolean => shortlist.weights.has(word.terms[0])

/** The likeliest first, then those that other rankers have found, then the latest. */
const suspectsOf = ({ words, isAllowed }: Search, keyWord: Word, found: ReadonlySet<number>): ReadonlyArray<number> => {
  const terms = words.query.words.flatMap((word) => word.terms)
  const suspectAt = (leaf: number): Suspect => ({
    leaf,
    share: words.shareOf(new Set(terms.filter((term) => words.inFootprints(term).has(leaf)))),
  })
  const isFound = ({ leaf }: Suspect): number => Number(found.has(leaf))
  const holders = [...words.inFootprints(keyWord.terms[0])].filter(isAllowed).sort((a, b) => b - a)
  return holders
    .slice(0, FOOTPRINTS_WEIGHED)
    .map(suspectAt)
    .filter(({ share }) => share >= LEAST_SHARE)
    .sort((a, b) => b.share - a.share || isFound(b) - isFound(a))
    .slice(0, FOOTPRINTS_READ)
    .map(({ leaf }) => leaf)
}

const matchOf = (words: WordSearch, wanted: ReadonlySet<Term>, entry: FootprintEntry): Match => {
  const terms = new Set<Term>()
  const marks: Array<Span> = []
  visitWords(entry.text, {
    word: (word, start, end) => {
      const shared = word.terms.filter((term) => wanted.has(term))
      for (const term of shared) terms.add(term)
      if (shared.length > 0) marks.push({ start, end })
    },
  })
  return { ...entry, share: words.shareOf(terms), marks }
}

/** The entry with the most of the query. Reading one for terms is slow, so the starts of its words are looked for first. */
const bestMatch = (words: WordSearch, keyWord: Word, footprint: Footprint): Match | undefined => {
  const wanted = new Set(words.query.words.flatMap((word) => word.terms))
  // A start is enough, since the entry may have the word in another form.
  const mayHave = (lower: string, word: Word): boolean => lower.includes(word.folded.slice(0, 4))
  const mayMatch = ({ text }: FootprintEntry): boolean => {
    const lower = text.toLowerCase()
    if (!mayHave(lower, keyWord)) return false
    const terms = words.query.words.flatMap((word) => (mayHave(lower, word) ? word.terms : []))
    return words.shareOf(new Set(terms)) >= LEAST_SHARE
  }
  // A long entry adds next to nothing, which matters only if no dialog has the word.
  const longest = isSpoken(words, keyWord) ? PLAIN_ENTRY_CHARACTERS * 3 : Infinity
  const entries = entriesOf(footprint).filter((entry) => entry.text.length <= longest && mayMatch(entry))
  const shortest = entries.sort((a, b) => a.text.length - b.text.length).slice(0, ENTRIES_READ)
  const matches = shortest.map((entry) => matchOf(words, wanted, entry))
  return matches.filter(({ share }) => share >= LEAST_SHARE).sort((a, b) => scoreOf(b) - scoreOf(a))[0]
}

const quoteOf = ({ role, text, marks }: Match, length: number): Quote => ({
  turn: 1,
  role,
  ...passageAround(text, marks[0] ?? { start: 0, end: 0 }, length, () => marks),
})

/** Finds, scores and quotes sessions by their footprints. */
export const byFootprint: ReadRanker = () =>
  Effect.sync(() => {
    const matches = new Map<number, Match>()
    let weight = WEIGHT
    const each = <A>(toValue: (match: Match) => A): Effect.Effect<ReadonlyMap<number, A>> =>
      Effect.sync(() => new Map([...matches].map(([leaf, match]) => [leaf, toValue(match)])))
    return {
      candidates: Effect.fnUntraced(function* (search, found) {
        const keyWord = keyWordOf(search.words)
        if (keyWord === undefined) return []
        if (!isSpoken(search.words, keyWord)) weight = WEIGHT_IF_UNSPOKEN
        for (const [leaf, footprint] of yield* footprintsOf(search.db, suspectsOf(search, keyWord, found))) {
          const match = bestMatch(search.words, keyWord, footprint)
          if (match !== undefined) matches.set(leaf, match)
        }
        return [...matches.keys()]
      }),
      scores: () => each((match) => Math.min(WEIGHT_IF_UNSPOKEN, weight * scoreOf(match))),
      quotes: ({ passageLength }) => each((match) => quoteOf(match, passageLength)),
    }
  })
