import type * as Chrono from "chrono-node/en"

/** A stretch of time that a query names, in epoch milliseconds. */
export interface Period {
  readonly from: number
  readonly to: number
}

const DAY_MS = 24 * 60 * 60 * 1000
/** People tell of an event in the days after it. */
export const FADE_MS = 7 * DAY_MS
/** A date without a year stands for that date in each of these years. */
const YEARS_BACK = 10
/** Only so many dates are read, from only so much of a query, which may be a pasted log. */
const MAX_DATES = 4
const MAX_CHARACTERS = 500

const YEAR = /\b(?:in|of|during|summer|winter|spring|fall|autumn) ((?:19|20)\d\d)\b/i
const CALENDAR =
  /\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)\b|\b\d{4}-\d\d-\d\d/i
const RELATIVE = /\b(?:yesterday|today|ago|(?:last|this) (?:week|month|year|\w+day))\b/i

/** The date parser is slow to load, and most queries name no date. */
export const mayNamePeriod = (query: string): boolean => [CALENDAR, RELATIVE, YEAR].some((cue) => cue.test(query))

/** In local time, as "yesterday" is the user's. */
const startOf = (year: number, month: number, day = 1): number => new Date(year, month, day).getTime()

const wholeYear = (year: number): Period => ({ from: startOf(year, 0), to: startOf(year + 1, 0) })

/** The week, day, month or year around a date: as much as its text leaves open. */
const spanOf = (date: Chrono.ParsedResult["start"], text: string, yearsBack: number): Period => {
  const year = (date.get("year") ?? 0) - yearsBack
  const month = (date.get("month") ?? 1) - 1
  const day = date.get("day") ?? 1
  if (/\bweeks?\b/i.test(text)) return { from: startOf(year, month, day - 3), to: startOf(year, month, day + 4) }
  if (date.isCertain("day") || date.isCertain("weekday"))
    return { from: startOf(year, month, day), to: startOf(year, month, day + 1) }
  return date.isCertain("month") ? { from: startOf(year, month), to: startOf(year, month + 1) } : wholeYear(year)
}

const periodsOf = ({ start, end, text }: Chrono.ParsedResult): ReadonlyArray<Period> => {
  const isYearKnown = start.isCertain("year") || RELATIVE.test(text)
  return Array.from({ length: isYearKnown ? 1 : YEARS_BACK }, (_, yearsBack) => ({
    from: spanOf(start, text, yearsBack).from,
    to: spanOf(end ?? start, text, yearsBack).to,
  }))
}

/** The periods that a query names. A full date wins: what happened "the week before 7 July" was told on 7 July. */
export const periodsIn = (query: string, now: number, chrono: typeof Chrono): ReadonlyArray<Period> => {
  const read = (parser: Chrono.Chrono, cues: ReadonlyArray<RegExp>): ReadonlyArray<Chrono.ParsedResult> =>
    parser.parse(query.slice(0, MAX_CHARACTERS), new Date(now)).filter(({ text }) => cues.some((cue) => cue.test(text)))
  const exact = read(chrono.strict, [CALENDAR])
  const found = exact.length > 0 ? exact : read(chrono.casual, [CALENDAR, RELATIVE])
  if (found.length > 0) {
    const periods = found.slice(0, MAX_DATES).flatMap(periodsOf)
    return periods.filter(({ from, to }) => Number.isFinite(from) && Number.isFinite(to))
  }
  const year = YEAR.exec(query)?.[1]
  return year === undefined ? [] : [wholeYear(Number(year))]
}

/** 1 for a session within a period, falling to 0 over the week after it. */
export const nearness = (
  periods: ReadonlyArray<Period>,
  session: { readonly startedAt: number; readonly endedAt: number },
): number => {
  const begunBeforeItEnded = periods.filter(({ from }) => from <= session.endedAt)
  const delay = Math.min(...begunBeforeItEnded.map(({ to }) => Math.max(0, session.startedAt - to)))
  return Math.max(0, 1 - delay / FADE_MS)
}
