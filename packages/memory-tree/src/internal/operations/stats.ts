import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Num from "effect/Number"
import * as Schema from "effect/Schema"
import { Options } from "#core/input/decode"
import type { SessionFilter } from "../../domain/nodes.ts"
import type { Counts, Stats } from "../../domain/reports.ts"
import { countSessions, countSummaries, endTimes, type SessionCount } from "../sql/countRows.ts"
import type { Namespace, Query } from "../sql/Namespace.ts"
import { filterFields } from "./list.ts"

/** The earliest time that a `Date` can hold. Its week starts before it. */
const DAWN_OF_TIME = -8.64e15

const WEEK_MS = 7 * 24 * 60 * 60 * 1000
const FIRST_MONDAY = Date.UTC(1970, 0, 5)

const ZONES_KNOWN = { minimum: Date.UTC(1900, 0), maximum: Date.UTC(2200, 0) }

const weekStartOf = (time: number): number => FIRST_MONDAY + Math.floor((time - FIRST_MONDAY) / WEEK_MS) * WEEK_MS

/** Gives the Monday of a time's week in that zone, as the start of that date in UTC. */
const mondaysIn = (zone: DateTime.TimeZone): ((time: number) => number) => {
  // A zone's offset is slow to find, and matters only around the start of a week. So it is found once for each.
  const offsets = new Map<number, number>()
  return (time) => {
    const nearest = Num.clamp(weekStartOf(time + WEEK_MS / 2), ZONES_KNOWN)
    const offset = offsets.get(nearest) ?? DateTime.zonedOffset(DateTime.setZone(DateTime.makeUnsafe(nearest), zone))
    offsets.set(nearest, offset)
    return weekStartOf(time + offset)
  }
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

const byWeek = (times: ReadonlyArray<number>, zone: DateTime.TimeZone): Stats["weeks"] => {
  const counts = new Map<number, number>()
  for (const monday of times.map(mondaysIn(zone))) counts.set(monday, (counts.get(monday) ?? 0) + 1)
  return [...counts].sort(([a], [b]) => a - b).map(([monday, sessions]) => ({ week: dayOf(monday), sessions }))
}

export const WeeksInput = Options({ ...filterFields, timeZone: Schema.optional(Schema.TimeZoneFromString) })

/** Counts the sessions that pass a filter by the week in which they ended. */
export const weeks = (db: Namespace, { timeZone, ...filter }: typeof WeeksInput.Type): Query<Stats["weeks"]> =>
  Effect.map(endTimes(db, filter), (times) => byWeek(times, timeZone ?? DateTime.zoneMakeLocal()))

export const CountInput = Options(filterFields)

/** Counts the sessions that pass a filter, by project and source. */
export const count = Effect.fnUntraced(function* (db: Namespace, filter: SessionFilter) {
  const counts = yield* countSessions(db, filter)
  const projects = sessionsBy("project", counts).sort(largestFirst)
  const sources = sessionsBy("source", counts).sort(largestFirst)
  const report: Counts = {
    sessions: Num.sumAll(counts.map(({ sessions }) => sessions)),
    turns: Num.sumAll(counts.map(({ turns }) => turns)),
    projects: projects.map(([project, sessions]) => ({ ...(project !== undefined && { project }), sessions })),
    sources: sources.map(([source, sessions]) => ({ ...(source !== undefined && { source }), sessions })),
  }
  return report
})

/** Counts a namespace's sessions by project, source and week. */
export const stats = Effect.fnUntraced(function* (db: Namespace) {
  const report: Stats = {
    store: db.location,
    bytes: yield* db.size,
    summaries: yield* countSummaries(db),
    ...(yield* count(db, {})),
    weeks: yield* weeks(db, {}),
  }
  return report
})
