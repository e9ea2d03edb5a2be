import * as Effect from "effect/Effect"
import type { SessionFilter } from "../../domain/nodes.ts"
import type { Stats } from "../../domain/reports.ts"
import type { Namespace, Query } from "../sql/Namespace.ts"
import { countSessions, countSummaries, type SessionCount } from "../sql/sessionRows.ts"

/** The earliest time that a `Date` can hold. Its week starts before it. */
const DAWN_OF_TIME = -8.64e15

const dayOf = (time: number): string => new Date(Math.max(DAWN_OF_TIME, time)).toISOString().replace(/T.*/, "")

const sessionsBy = <K extends keyof SessionCount>(
  field: K,
  counts: ReadonlyArray<SessionCount>,
): Array<[value: SessionCount[K], sessions: number]> => {
  const sums = new Map<SessionCount[K], number>()
  for (const count of counts) sums.set(count[field], (sums.get(count[field]) ?? 0) + count.sessions)
  return [...sums]
}

type Named = [name: string | undefined, sessions: number]

/** Of equals, the first by name, so that both databases give one order. */
const largestFirst = ([a = "", ofA]: Named, [b = "", ofB]: Named): number => ofB - ofA || Number(a > b) - Number(a < b)

const byWeek = (counts: ReadonlyArray<SessionCount>): Stats["weeks"] =>
  sessionsBy("monday", counts)
    .sort((a, b) => a[0] - b[0])
    .map(([monday, sessions]) => ({ week: dayOf(monday), sessions }))

/** Counts the sessions that pass a filter by the week in which they ended. */
export const weeks = (db: Namespace, filter: SessionFilter): Query<Stats["weeks"]> =>
  Effect.map(countSessions(db, filter), byWeek)

/** Counts a namespace's sessions by project, source and week. */
export const stats = Effect.fnUntraced(function* (db: Namespace) {
  const counts = yield* countSessions(db, {})
  const projects = sessionsBy("project", counts).sort(largestFirst)
  const sources = sessionsBy("source", counts).sort(largestFirst)
  const report: Stats = {
    store: db.location,
    bytes: yield* db.size,
    sessions: counts.reduce((sum, count) => sum + count.sessions, 0),
    turns: counts.reduce((sum, count) => sum + count.turns, 0),
    summaries: yield* countSummaries(db),
    projects: projects.map(([project, sessions]) => ({ ...(project !== undefined && { project }), sessions })),
    sources: sources.map(([source, sessions]) => ({ ...(source !== undefined && { source }), sessions })),
    weeks: byWeek(counts),
  }
  return report
})
