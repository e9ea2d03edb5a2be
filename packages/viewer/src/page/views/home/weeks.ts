import type { Filter, Weeks } from "../../../api/memory.ts"

const WEEK_MS = 7 * 24 * 60 * 60 * 1000
const FEWEST = 12
const MOST = 104

const nameOf = (monday: number): string => new Date(monday).toISOString().slice(0, 10)

/** The Mondays to plot: those that lead up to the latest session. A clock that was far off must not flatten the rest. */
export const mondaysOf = (weeks: Weeks): ReadonlyArray<string> => {
  const todayOnTheClock = Date.now() - new Date().getTimezoneOffset() * 60_000
  const past = weeks.map(({ week }) => Date.parse(week)).filter((monday) => monday >= 0 && monday <= todayOnTheClock)
  const last = past.at(-1)
  if (last === undefined) return []
  const first = past.find((monday) => last - monday < MOST * WEEK_MS) ?? last
  const length = Math.max(FEWEST, (last - first) / WEEK_MS + 1)
  return Array.from({ length }, (_, index) => nameOf(last - (length - 1 - index) * WEEK_MS))
}

/** Whether a text from a link names a day. */
export const isWeek = (text: string | undefined): text is string =>
  /^\d{4}-\d\d-\d\d$/.test(text ?? "") && !Number.isNaN(Date.parse(text ?? ""))

/** A date with a time and no zone is the reader's. */
const startOf = (day: number): number => Date.parse(`${nameOf(day)}T00:00`)

/** The filter for the seven days from a Monday, in the reader's time zone. */
export const filterOfWeek = (week: string): Filter => ({
  since: new Date(startOf(Date.parse(week))).toISOString(),
  until: new Date(startOf(Date.parse(week) + WEEK_MS) - 1).toISOString(),
})
