// The nearest centres shortlist sessions. Every candidate, whichever ranker found it, is then measured by its own vectors.
import * as Effect from "effect/Effect"
import { safeCut } from "../../text/clip.ts"
import { barAmong, CLOSE, type Likeness, likenessOf, meaningScores } from "../meaning/fusion.ts"
import { textOf } from "../sql/leafRows.ts"
import type { Namespace, Query } from "../sql/Namespace.ts"
import { completeAmong, modelOf, type StoredModel, vectorsOf } from "../sql/vectorRows.ts"
import { type EmbeddedQuery, embedQuery } from "./queryVector.ts"
import type { Ranker, Quote } from "./Ranker.ts"

const MORE_CANDIDATES = 10
/** A long session has several centres, which may all be near. */
const CENTRES_PER_CANDIDATE = 4

const quoteOf = Effect.fnUntraced(function* (db: Namespace, leaf: number, likeness: Likeness, length: number) {
  const { turn, start } = likeness.bestPassage
  const { title, turns } = yield* textOf(db, leaf)
  const { role, content } = turns[turn - 1] ?? { role: "title", content: title }
  const shownEnd = safeCut(content, Math.min(content.length, start + length))
  const passage =
    (start > 0 ? "…" : "") + content.slice(start, shownEnd).trim() + (shownEnd < content.length ? "…" : "")
  const weak = likeness.ofBestPassage < CLOSE
  return { turn: Math.max(1, turn), role, passage, highlights: [], ...(weak && { weak }) } satisfies Quote
})

/** Finds, scores and quotes sessions by their nearness to the query: as it was typed, and as it was corrected. */
const byMeaning = (model: StoredModel, embedded: ReadonlyArray<EmbeddedQuery>): Ranker => {
  const queries = embedded.map(({ vector }) => vector)
  const measured = new Map<number, Likeness | undefined>()
  const measure = Effect.fnUntraced(function* (db: Namespace, leaves: ReadonlyArray<number>) {
    const unmeasured = leaves.filter((leaf) => !measured.has(leaf))
    const stored = yield* vectorsOf(db, unmeasured)
    for (const leaf of unmeasured) measured.set(leaf, likenessOf(queries, stored.get(leaf) ?? [], model.baseline))
  })
  const closenessOf = (leaf: number): number => measured.get(leaf)?.ofBestPassage ?? 0
  const relatedAmong = (leaves: ReadonlyArray<number>): ReadonlyArray<number> => {
    const bar = barAmong([...measured.keys()].map(closenessOf))
    return leaves.filter((leaf) => closenessOf(leaf) >= bar)
  }

  return {
    knowsWord: embedded[0]?.knowsWord,

    candidates: Effect.fnUntraced(function* ({ db, limit, within, isAllowed }) {
      const wanted = Math.max(MORE_CANDIDATES, limit)
      const ask = { namespace: db.name, version: model.version, count: wanted * CENTRES_PER_CANDIDATE, within }
      const leaves: Array<number> = []
      for (const vector of queries) {
        const nearest = new Set(yield* db.vectors.nearest({ ...ask, vector }))
        leaves.push(...[...nearest].filter(isAllowed).slice(0, wanted))
      }
      yield* measure(db, leaves)
      return relatedAmong(leaves)
    }),

    scores: Effect.fnUntraced(function* ({ db, words }, leaves, soFar) {
      // A session that only asks the same question is as near as can be, and no answer.
      const answering = leaves.filter((leaf) => !words.isUnanswered(leaf))
      yield* measure(db, answering)
      const complete = yield* completeAmong(db, answering)
      const byWords = yield* words.scores(leaves)
      return meaningScores(
        answering.map((leaf) => ({
          leaf,
          soFar: soFar.get(leaf) ?? 0,
          byWords: byWords.get(leaf) ?? 0,
          share: words.shareIn(leaf),
          likeness: measured.get(leaf),
          isComplete: complete.has(leaf),
        })),
      )
    }),

    quotesInPlaceOfWeak: Effect.fnUntraced(function* ({ db, passageLength }, hits) {
      const quotes = new Map<number, Quote>()
      for (const leaf of relatedAmong(hits)) {
        const likeness = measured.get(leaf)
        if (likeness !== undefined) quotes.set(leaf, yield* quoteOf(db, leaf, likeness, passageLength))
      }
      return quotes
    }),
  }
}

/** Embeds a query, with no transaction open. What it gives makes the ranker within the search's snapshot. */
export type ReadMeaning = (query: string) => Effect.Effect<((db: Namespace) => Query<Ranker | undefined>) | undefined>

/** For one search. What was taken for a typo may be a real word, so a corrected query joins the first, and does not replace it. */
export const readMeaningWith = (model: StoredModel): ReadMeaning => {
  const queries: Array<EmbeddedQuery> = []
  let hasFailed = false
  const inSnapshot = (db: Namespace): Query<Ranker | undefined> =>
    // Another process may have changed the model since the query was embedded.
    Effect.map(modelOf(db), (current) => (current?.id === model.id ? byMeaning(current, queries) : undefined))

  return Effect.fnUntraced(function* (query) {
    const embedded = hasFailed ? undefined : yield* embedQuery(model, query)
    if (embedded === undefined) hasFailed = true
    else queries.push(embedded)
    return queries.length === 0 ? undefined : inSnapshot
  })
}
