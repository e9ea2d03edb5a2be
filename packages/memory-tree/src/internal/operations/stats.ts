import * as Effect from "effect/Effect"
import { Options } from "#core/input/decode"
import type { SessionFilter } from "../../domain/nodes.ts"
import type { Stats } from "../../domain/reports.ts"
import { countSessions, countSummaries, endTimes, type SessionCount } from "../sql/countRows.ts"
import type { Namespace, Query } from "../sql/Namespace.ts"
import { filterFields } from "./list.ts"

/** The earliest time that a `Date` can hold. Its week starts before it. */
const DAWN_OF_TIME = -8.64e15

const WEEK_MS = 7 * 24 * 60 * 60 * 1000
const FIRST_MONDAY = Date.UTC(1970, 0, 5)

/** The Monday of a time's local week, as the start of that date in UTC. */
const mondayOf = (time: number): number => {
  const onTheClock = time - new Date(time).getTimezoneOffset() * 60_000
  return FIRST_MONDAY + Math.floor((onTheClock - FIRST_MONDAY) / WEEK_MS) * WEEK_MS
}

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

const byWeek = (times: ReadonlyArray<number>): Stats["weeks"] => {
  const counts = new Map<number, number>()
  for (const monday of times.map(mondayOf)) counts.set(monday, (counts.get(monday) ?? 0) + 1)
  return [...counts].sort(([a], [b]) => a - b).map(([monday, sessions]) => ({ week: dayOf(monday), sessions }))
}

export const WeeksInput = Options(filterFields)

/** Counts the sessions that pass a filter by the local week in which they ended. */
export const weeks = (db: Namespace, filter: SessionFilter): Query<Stats["weeks"]> =>
  Effect.map(endTimes(db, filter), byWeek)

/** Counts a namespace's sessions by project, source and week. */
export const stats = Effect.fnUntraced(function* (db: Namespace) {
  const counts = yield* countSessions(db)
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
    weeks: yield* weeks(db, {}),
  }
  return report
})
