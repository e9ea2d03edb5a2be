// Finds the sessions that met a pasted error, also where its paths, line numbers and times were others.
import * as Effect from "effect/Effect"
import { errorTerms, readErrorLine } from "../../text/errorLines.ts"
import type { Term } from "../../text/terms.ts"
import { holdersIn } from "../index/postings.ts"
import { entriesOf } from "../search/inFootprint.ts"
import { passageAround } from "../search/passage.ts"
import { footprintsOf } from "../sql/footprintRows.ts"
import { runsOf } from "../sql/indexRows.ts"
import type { Quote, ReadRanker } from "./Ranker.ts"

/** For the message, and again for its files. Together they outweigh a dialog that only has the error's words. */
const WEIGHT = 7
const LINES_READ = 100
/** A person's "why do I get", or a log's label, may stand before the error. */
const LEADING_WORDS = 6
const SHORTEST_AFTER_LEADING = 3
const CANDIDATES = 20

/** Without any of these marks, there is nothing to vary, and the other rankers find the text as it is. */
const mayBeError = (line: string): boolean => /[\d:/\\]/.test(line)

/** The terms of a pasted line, from each word that the error may begin with. */
const termsIn = (text: string): ReadonlyArray<Term> => {
  const line = readErrorLine(text)
  const starts = Math.max(0, Math.min(LEADING_WORDS, line.words.length - SHORTEST_AFTER_LEADING)) + 1
  return Array.from({ length: starts }, (_, start) => errorTerms({ ...line, words: line.words.slice(start) })).flat()
}

export const byErrors: ReadRanker = (query) =>
  Effect.sync(() => {
    const wanted = new Set(query.split("\n", LINES_READ).filter(mayBeError).flatMap(termsIn))
    if (wanted.size === 0) return undefined
    const scores = new Map<number, number>()
    const matchesIn = (line: string): number =>
      errorTerms(readErrorLine(line)).filter((term) => wanted.has(term)).length
    return {
      candidates: Effect.fnUntraced(function* ({ db, limit, isAllowed }) {
        for (const runs of (yield* runsOf(db, wanted)).values()) {
          for (const leaf of holdersIn(runs).filter(isAllowed)) scores.set(leaf, (scores.get(leaf) ?? 0) + WEIGHT)
        }
        const bestAndLatest = [...scores].sort(([a, ofA], [b, ofB]) => ofB - ofA || b - a)
        return bestAndLatest.slice(0, Math.max(limit, CANDIDATES)).map(([leaf]) => leaf)
      }),
      scores: () => Effect.succeed(scores),
      quotes: Effect.fnUntraced(function* ({ db, passageLength }, hits) {
        const quotes = new Map<number, Quote>()
        for (const [leaf, footprint] of yield* footprintsOf(db, hits)) {
          const lines = entriesOf(footprint).filter(({ role, text }) => role === "error" && matchesIn(text) > 0)
          const [best] = lines.sort((a, b) => matchesIn(b.text) - matchesIn(a.text))
          if (best === undefined) continue
          const whole = { start: 0, end: Math.min(best.text.length, passageLength) }
          quotes.set(leaf, { turn: 1, role: "error", ...passageAround(best.text, whole, passageLength, () => [whole]) })
        }
        return quotes
      }),
    }
  })
