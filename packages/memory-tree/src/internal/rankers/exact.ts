// The index says which sessions have all the words of a text. Reading them says which have the text itself.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { Term } from "../../text/terms.ts"
import { addTo } from "../addTo.ts"
import { entriesOf } from "../search/inFootprint.ts"
import { anywhere, type Literal, literalsOf } from "../search/literals.ts"
import { passageAround } from "../search/passage.ts"
import { best } from "../search/shortlist.ts"
import { footprintsOf, footprintsThatMayHave } from "../sql/footprintRows.ts"
import { type PartAddress, partsAt, partsThatMayHave } from "../sql/leafRows.ts"
import type { Query } from "../sql/Namespace.ts"
import type { Ranker, Quote, ReadRanker, Search } from "./Ranker.ts"

/** More than words can give, so a session that has the whole query as it is written comes first. */
const WEIGHT = 5
/** So many terms of dialog are read in a few milliseconds. More are read only where the search cannot do without. */
const QUICK_READ_TERMS = 1_000_000
/** The same for footprints. */
const QUICK_READ_FOOTPRINTS = 40
const LEAVES_PER_READ = 20

/** The leaves that have a literal, each with its quote. */
type Found = Map<number, Quote>

const quoteOf = (
  { passageLength }: Search,
  literal: Literal,
  turn: number,
  role: string,
  text: string,
): Quote | undefined => {
  const place = literal.findIn(text)
  return place && { turn, role, ...passageAround(text, place, passageLength, () => [place]) }
}

/** Reads parts that may have a literal, each leaf's in order, until one of them has. */
const readParts = Effect.fnUntraced(function* (
  search: Search,
  literal: Literal,
  addresses: ReadonlyArray<PartAddress>,
  found: Found,
) {
  const byLeaf = new Map<number, Array<PartAddress>>()
  for (const address of addresses) addTo(byLeaf, address.leaf, address)
  for (let round = 0; ; round++) {
    const wanted = [...byLeaf].flatMap(([leaf, parts]) => (found.has(leaf) ? [] : (parts[round] ?? [])))
    if (wanted.length === 0) return
    for (const [leaf, { firstTurn, turns }] of yield* partsAt(search.db, wanted)) {
      // The title is stored as turn 0, which no reader could ask for.
      const quotes = turns.map(({ role, content }, at) =>
        quoteOf(search, literal, Math.max(1, firstTurn + at), role, content),
      )
      const quote = quotes.find((quote) => quote !== undefined)
      if (quote !== undefined) found.set(leaf, quote)
    }
  }
})

const readFootprints = Effect.fnUntraced(function* (
  search: Search,
  literal: Literal,
  leaves: ReadonlyArray<number>,
  found: Found,
) {
  const unread = leaves.filter((leaf) => !found.has(leaf))
  for (const [leaf, footprint] of yield* footprintsOf(search.db, unread)) {
    const entry = entriesOf(footprint).find(({ text }) => literal.findIn(text) !== undefined)
    const quote = entry && quoteOf(search, literal, 1, entry.role, entry.text)
    if (quote !== undefined) found.set(leaf, quote)
  }
})

/** Where a literal may be: in the dialog of some leaves, and in the footprints of some. */
interface Suspects {
  readonly byDialog: ReadonlyArray<number>
  readonly byFootprint: ReadonlyArray<number>
}

/** The leaves that have all of these terms. Nothing, if they are filler, which was not looked up. */
const havingAll = ({ words, isAllowed }: Search, all: ReadonlySet<Term>): Suspects | undefined => {
  const terms = words.query.words.map((word) => word.terms[0]).filter((term) => all.has(term))
  const [first] = terms
  if (first === undefined) return undefined
  const { leaves, mayHave } = words.shortlist
  const isInFootprint = (leaf: number): boolean => terms.every((term) => words.inFootprints(term).has(leaf))
  return {
    byDialog: leaves.filter((leaf) => terms.every((term) => mayHave(leaf, term)) && isAllowed(leaf)),
    byFootprint: [...words.inFootprints(first)]
      .filter((leaf) => isInFootprint(leaf) && isAllowed(leaf))
      .sort((a, b) => b - a),
  }
}

/** Reads suspects, the best by words first, until there are enough hits. Unless `isThorough`, it reads only so much. */
const readSuspects = Effect.fnUntraced(function* (
  search: Search,
  literal: Literal,
  { byDialog, byFootprint }: Suspects,
  found: Found,
  isThorough: boolean,
) {
  const { db, limit, words } = search
  const { scores, lengths } = words.shortlist
  let termsRead = 0
  for (let read = 0; read < byDialog.length && found.size < limit && (isThorough || termsRead < QUICK_READ_TERMS);) {
    // Each read is as large as all before it, so a text that no suspect has takes few of them.
    const leaves = best(byDialog, scores, Math.max(LEAVES_PER_READ, read * 2)).slice(read)
    yield* readParts(search, literal, yield* partsThatMayHave(db, literal.needle, leaves), found)
    read += leaves.length
    termsRead += leaves.reduce((sum, leaf) => sum + (lengths[leaf] ?? 0), 0)
  }

  const enough = found.size + limit
  const footprints = isThorough ? byFootprint : byFootprint.slice(0, QUICK_READ_FOOTPRINTS)
  for (const leaves of Arr.chunksOf(footprints, QUICK_READ_FOOTPRINTS)) {
    if (found.size >= enough) break
    yield* readFootprints(search, literal, yield* footprintsThatMayHave(db, literal.needle, leaves), found)
  }
})

/** Has the database look through every session. */
const readEverything = Effect.fnUntraced(function* (search: Search, literal: Literal, found: Found) {
  const { db, limit, isAllowed } = search
  const parts = (yield* partsThatMayHave(db, literal.needle)).filter(({ leaf }) => isAllowed(leaf))
  const newestFirst = parts.toSorted((a, b) => b.leaf - a.leaf || a.firstTurn - b.firstTurn)
  for (const some of Arr.chunksOf(newestFirst, LEAVES_PER_READ)) {
    if (found.size < limit) yield* readParts(search, literal, some, found)
  }
  const footprints = (yield* footprintsThatMayHave(db, literal.needle)).filter(isAllowed).sort((a, b) => b - a)
  for (const leaves of Arr.chunksOf(footprints, LEAVES_PER_READ)) {
    if (found.size < limit) yield* readFootprints(search, literal, leaves, found)
  }
})

const find = Effect.fnUntraced(function* (search: Search, literal: Literal, isThorough: boolean) {
  const found: Found = new Map()
  const asWholeWords = havingAll(search, literal.terms)
  if (asWholeWords !== undefined) yield* readSuspects(search, literal, asWholeWords, found, isThorough)
  if (literal.innerTerms === undefined || found.size >= search.limit) return found

  // Within longer words it is slow to find. So in a large memory, that is left for when nothing else was found.
  const isNeeded = found.size === 0
  const withinWords = havingAll(search, literal.innerTerms)
  if (withinWords !== undefined) yield* readSuspects(search, literal, withinWords, found, isNeeded)
  else if (isNeeded || search.words.shortlist.totalLength <= QUICK_READ_TERMS)
    yield* readEverything(search, literal, found)
  return found
})

const rankerOf = (literals: ReadonlyArray<Literal>, isThorough: boolean): Ranker => {
  /** For each leaf, the largest share of the query that it has as it is written. */
  const matches = new Map<number, { readonly share: number; readonly quote: Quote }>()
  return {
    candidates: Effect.fnUntraced(function* (search) {
      for (const literal of literals) {
        const share = isThorough ? 1 : search.words.shareOf(literal.terms)
        for (const [leaf, quote] of yield* find(search, literal, isThorough)) {
          if (share > (matches.get(leaf)?.share ?? 0)) matches.set(leaf, { share, quote })
        }
      }
      return [...matches.keys()]
    }),
    scores: ({ words }): Query<ReadonlyMap<number, number>> =>
      Effect.sync(() => {
        const distinctive = [...matches].filter(([leaf]) => isThorough || !words.isUnanswered(leaf))
        return new Map(distinctive.map(([leaf, { share }]) => [leaf, WEIGHT * share]))
      }),
    quotes: () => Effect.sync(() => new Map([...matches].map(([leaf, { quote }]) => [leaf, quote]))),
  }
}

/** Favours the sessions that have the query, or a name or a hash in it, as it is written. */
export const byLiterals: ReadRanker = (query) =>
  Effect.sync(() => {
    const literals = literalsOf(query)
    return literals.length === 0 ? undefined : rankerOf(literals, false)
  })

/** The rankers of an exact search: only the text itself finds sessions, and its words put them in order. */
export const onlyExactly = (text: string): ReadonlyArray<Ranker> =>
  text.trim() === "" ? [] : [rankerOf([anywhere(text)], true), { scores: ({ words }, leaves) => words.scores(leaves) }]
