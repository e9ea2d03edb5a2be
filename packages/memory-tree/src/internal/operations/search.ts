// query → rankers → their candidates → the sum of their scores → the best few, each quoted by its strongest ranker
import * as Context from "effect/Context"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Options, optionalSwitch, optionalText } from "#core/input/decode"
import type { SearchHit, SearchOptions, SearchResult } from "../../domain/nodes.ts"
import { byDate } from "../rankers/dates.ts"
import { byErrors } from "../rankers/errors.ts"
import { byLiterals, onlyExactly } from "../rankers/exact.ts"
import { byFootprint } from "../rankers/footprints.ts"
import type { ReadMeaning } from "../rankers/meaning.ts"
import type { Ranker, Quote, ReadRanker, Search } from "../rankers/Ranker.ts"
import { withoutTypos } from "../rankers/typos.ts"
import { byWords, lookUpWords } from "../rankers/words.ts"
import { PASSAGE_CHARACTERS } from "../search/passage.ts"
import { type Namespace, snapshot } from "../sql/Namespace.ts"
import { leavesOfSessions, nodesWithKeys } from "../sql/nodeRows.ts"
import { modelOf } from "../sql/vectorRows.ts"
import type { Node } from "../tree/Node.ts"
import { keysPassingAll, listFields } from "./list.ts"
import { onePerTask } from "./tasks.ts"

/** The rankers that a search follows, in order. A part that not everyone uses can provide a longer list. */
export const Rankers: Context.Reference<ReadonlyArray<ReadRanker>> = Context.Reference("forkleaf/memory-tree/Rankers", {
  defaultValue: (): ReadonlyArray<ReadRanker> => [byWords, byLiterals, byFootprint, byErrors, byDate],
})

export const SearchInput = Schema.Struct({
  query: Schema.String,
  options: Options({
    ...listFields,
    excludeSession: optionalText,
    exact: optionalSwitch,
    words: optionalSwitch,
    passageLength: Schema.optional(Schema.Finite.check(Schema.isGreaterThan(0))),
  }),
})

const DEFAULT_LIMIT = 10
const MAX_LIMIT = 2 ** 31

const rankersFor = Effect.fnUntraced(function* (query: string) {
  const maybeRankers = yield* Effect.forEach(yield* Rankers, (readRanker) => readRanker(query))
  return maybeRankers.filter((ranker) => ranker !== undefined)
})

/** Until someone has run `embed`, this costs one query, and none of its code is loaded. */
const meaningReader = Effect.fnUntraced(function* (db: Namespace, { exact, words }: SearchOptions) {
  const model = exact || words ? undefined : yield* modelOf(db)
  if (model === undefined) return (): Effect.Effect<undefined> => Effect.undefined
  const { readMeaningWith } = yield* Effect.promise(() => import("../rankers/meaning.ts"))
  return readMeaningWith(model)
})

/** One search. If it is to correct typos and finds any, it stops there and gives the corrected query. */
const attempt = Effect.fnUntraced(function* (
  db: Namespace,
  query: string,
  options: SearchOptions,
  { readMeaning, correctsTypos }: { readonly readMeaning: ReadMeaning; readonly correctsTypos: boolean },
) {
  const limit = Math.floor(Math.min(options.limit ?? DEFAULT_LIMIT, MAX_LIMIT))
  if (limit <= 0) return { hits: [], meaning: false }
  const passageLength = Math.ceil(options.passageLength ?? PASSAGE_CHARACTERS)
  const byText = options.exact ? onlyExactly(query) : yield* rankersFor(query)
  const byMeaning = yield* readMeaning(query)

  return yield* snapshot(
    db,
    Effect.gen(function* () {
      const filter = yield* filterOf(db, options)
      const words = yield* lookUpWords(db, query)
      const meaning = byMeaning && (yield* byMeaning(db))
      const rankers = meaning === undefined ? byText : [...byText, meaning]
      const search = { db, limit, passageLength, words, ...filter }
      const corrected = correctsTypos ? yield* withoutTypos(search, rankers, query) : undefined
      if (corrected !== undefined) return { hits: [], meaning: false, corrected }

      const candidates = yield* gather(search, rankers)
      const ranked = yield* rank(search, rankers, candidates)
      const best = yield* onePerTask(db, ranked, limit)
      return { hits: yield* toHits(search, rankers, best), meaning: meaning !== undefined }
    }),
  )
})

/** The sessions that a query is about, best first. */
export const search = Effect.fnUntraced(function* (db: Namespace, query: string, options: SearchOptions) {
  const readMeaning = yield* meaningReader(db, options)
  const first: SearchResult = yield* attempt(db, query, options, { readMeaning, correctsTypos: !options.exact })
  const { corrected } = first
  if (corrected === undefined) return first
  // Every ranker reads the corrected query afresh, outside the snapshot.
  return { ...(yield* attempt(db, corrected, options, { readMeaning, correctsTypos: false })), corrected }
})

const filterOf = Effect.fnUntraced(function* (db: Namespace, { excludeSession, ...filter }: SearchOptions) {
  const within = yield* keysPassingAll(db, filter)
  const [excluded] = excludeSession === undefined ? [] : yield* leavesOfSessions(db, [excludeSession])
  const isAllowed = (leaf: number): boolean => leaf !== excluded?.key && (within === undefined || within.has(leaf))
  return { within, isAllowed }
})

const gather = Effect.fnUntraced(function* (search: Search, rankers: ReadonlyArray<Ranker>) {
  const found = new Set<number>()
  for (const { candidates } of rankers) {
    if (candidates === undefined) continue
    for (const leaf of yield* candidates(search, found)) if (search.isAllowed(leaf)) found.add(leaf)
  }
  return [...found]
})

interface Ranked {
  readonly leaf: number
  score: number
  /** Of the rankers that can quote, the one that added the most to the score. */
  quoter?: { readonly ranker: Ranker; readonly added: number }
}

/** Best first. Of equals, the one that was stored later. */
const rank = Effect.fnUntraced(function* (
  search: Search,
  rankers: ReadonlyArray<Ranker>,
  leaves: ReadonlyArray<number>,
) {
  const ranked = leaves.map((leaf): Ranked => ({ leaf, score: 0 }))
  for (const ranker of rankers) {
    if (ranker.scores === undefined) continue
    const scores = yield* ranker.scores(search, leaves, new Map(ranked.map(({ leaf, score }) => [leaf, score])))
    for (const candidate of ranked) {
      const added = scores.get(candidate.leaf) ?? 0
      candidate.score += added
      if (ranker.quotes !== undefined && added > (candidate.quoter?.added ?? 0)) candidate.quoter = { ranker, added }
    }
  }
  return ranked.sort((a, b) => b.score - a.score || b.leaf - a.leaf)
})

const toHits = Effect.fnUntraced(function* (
  search: Search,
  rankers: ReadonlyArray<Ranker>,
  ranked: ReadonlyArray<Ranked>,
) {
  const quotes = new Map<number, Quote | undefined>()
  for (const ranker of rankers) {
    const leaves = ranked.filter(({ quoter }) => quoter?.ranker === ranker).map(({ leaf }) => leaf)
    if (ranker.quotes === undefined || leaves.length === 0) continue
    const quoted = yield* ranker.quotes(search, leaves)
    for (const leaf of leaves) quotes.set(leaf, quoted.get(leaf))
  }

  const keys = ranked.map(({ leaf }) => leaf)
  for (const { quotesInPlaceOfWeak } of rankers) {
    if (quotesInPlaceOfWeak === undefined) continue
    const weak = keys.filter((leaf) => quotes.get(leaf) === undefined || quotes.get(leaf)?.weak)
    for (const [leaf, quote] of yield* quotesInPlaceOfWeak(search, weak)) quotes.set(leaf, quote)
  }

  const nodes = new Map((yield* nodesWithKeys(search.db, keys)).map((node) => [node.key, node]))
  return ranked.flatMap(({ leaf, score }) => toHit(nodes.get(leaf), score, quotes.get(leaf)) ?? [])
})

/** Nothing, unless the node is a leaf. One that no ranker could quote shows its title. */
const toHit = (node: Node | undefined, score: number, quote: Quote | undefined): SearchHit | undefined => {
  if (node?.sessionId === undefined) return undefined
  const { sessionId, id, project, title, endedAt } = node
  return {
    sessionId,
    leafId: id,
    score,
    ...(project !== undefined && { project }),
    title,
    timestamp: DateTime.makeUnsafe(endedAt),
    ...(quote ?? { turn: 1, role: "title", passage: title, highlights: [] }),
  }
}
