import type * as DateTime from "effect/DateTime"

// The page's words are English. Its dates follow the reader's own kind of English, if they have one.
const LOCALE = navigator.languages.find((language) => /^en(?:-[A-Z]{2})?$/.test(language)) ?? "en-GB"

/** The reader's, which need not be the server's. */
export const timeZone: string = new Intl.DateTimeFormat().resolvedOptions().timeZone

const numbers = new Intl.NumberFormat(LOCALE)
const days = new Intl.DateTimeFormat(LOCALE, { dateStyle: "medium" })
const daysInUtc = new Intl.DateTimeFormat(LOCALE, { dateStyle: "medium", timeZone: "UTC" })
const longDays = new Intl.DateTimeFormat(LOCALE, { dateStyle: "full" })
const times = new Intl.DateTimeFormat(LOCALE, { timeStyle: "short" })
const months = new Intl.DateTimeFormat(LOCALE, { month: "short", timeZone: "UTC" })

/** `1,200`. */
export const numberOf = (count: number): string => numbers.format(count)

/** `1 turn`, `1,200 turns`. */
export const plural = (count: number, noun: string, nouns = `${noun}s`): string =>
  `${numberOf(count)} ${count === 1 ? noun : nouns}`

/** `3 Mar 2025`. */
export const dayOf = (time: DateTime.Utc): string => days.format(time.epochMilliseconds)

/** `Monday, 3 March 2025`. */
export const longDayOf = (time: DateTime.Utc): string => longDays.format(time.epochMilliseconds)

/** `14:05`. */
export const timeOf = (time: DateTime.Utc): string => times.format(time.epochMilliseconds)

/** The time if it is today's, else the day. */
export const momentOf = (time: DateTime.Utc): string =>
  dayOf(time) === days.format(Date.now()) ? timeOf(time) : dayOf(time)

/** `3–9 Mar 2025`. */
export const periodOf = (from: DateTime.Utc, to: DateTime.Utc): string =>
  days.formatRange(from.epochMilliseconds, to.epochMilliseconds)

/** A week's Monday. It is a date with no zone, which parses as UTC. */
export const mondayOf = (week: string): string => daysInUtc.format(Date.parse(week))

/** The month of a week's Monday. */
export const monthOf = (week: string): string => months.format(Date.parse(week))

/** The end of a project's path or URL: its last name, or more where that is a number or one of `others` ends alike. */
export const shortProject = (project: string, others: ReadonlyArray<string> = []): string => {
  const ends = Array.from(project.matchAll(/[/\\](?=.)/g), ({ index }) => project.slice(index)).reverse()
  const isTelling = (end: string): boolean =>
    /^.\p{L}/u.test(end) && !others.some((other) => other !== project && other.endsWith(end))
  return ends.find(isTelling)?.slice(1) ?? project
}
