import * as Effect from "effect/Effect"
import type { Stats } from "../../domain/reports.ts"
import type { Namespace } from "../sql/Namespace.ts"
import { allCounted } from "../sql/sessionRows.ts"

const DAY_MS = 24 * 60 * 60 * 1000
const WEEK_MS = 7 * DAY_MS
/** 5 January 1970. */
const FIRST_MONDAY = 4 * DAY_MS
/** The earliest time that a `Date` can hold. Its week starts before it. */
const DAWN_OF_TIME = -8.64e15

const mondayOf = (time: number): number =>
  Math.max(DAWN_OF_TIME, FIRST_MONDAY + Math.floor((time - FIRST_MONDAY) / WEEK_MS) * WEEK_MS)

const dayOf = (time: number): string => new Date(time).toISOString().replace(/T.*/, "")

const tally = <A>(values: ReadonlyArray<A>): Array<[value: A, count: number]> => {
  const counts = new Map<A, number>()
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1)
  return [...counts]
}

/** Of equals, the first by name, so that both databases give one order. */
const largestFirst = (
  names: ReadonlyArray<string | undefined>,
): ReadonlyArray<[name: string | undefined, count: number]> =>
  tally(names.toSorted((a = "", b = "") => Number(a > b) - Number(a < b))).sort((a, b) => b[1] - a[1])

/** Counts a namespace's sessions by project, source and week. */
export const stats = Effect.fnUntraced(function* (db: Namespace) {
  const nodes = yield* allCounted(db)
  const leaves = nodes.filter((node) => node.level === 0)
  const projects = largestFirst(leaves.map((leaf) => leaf.project))
  const sources = largestFirst(leaves.map((leaf) => leaf.source))
  const weeks = tally(leaves.map((leaf) => mondayOf(leaf.endedAt))).sort((a, b) => a[0] - b[0])
  const report: Stats = {
    store: db.location,
    bytes: yield* db.size,
    sessions: leaves.length,
    turns: leaves.reduce((sum, leaf) => sum + leaf.size, 0),
    summaries: nodes.length - leaves.length,
    projects: projects.map(([project, sessions]) => ({ ...(project !== undefined && { project }), sessions })),
    sources: sources.map(([source, sessions]) => ({ ...(source !== undefined && { source }), sessions })),
    weeks: weeks.map(([monday, sessions]) => ({ week: dayOf(monday), sessions })),
  }
  return report
})
