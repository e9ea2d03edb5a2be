import type { ParsedResult } from "chrono-node/en"
import * as Clock from "effect/Clock"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { decodeArguments, type StoreError } from "./errors.ts"

type Zone = "local" | "utc"
type Span = Record<"since" | "until", number>
type Parsed = ParsedResult["start"]

const DAY_MS = 24 * 60 * 60 * 1000
const CALENDAR = /^(\d{4})(?:-(\d\d)(?:-(\d\d))?)?$/

/** The first and last millisecond of a year, a month or a day. Nothing, if there is no such day. */
const calendarSpan = (zone: Zone, year: number, month?: number, day?: number): Span | undefined => {
  const startOf = (month: number, day: number): number =>
    zone === "utc" ? Date.UTC(year, month - 1, day) : new Date(year, month - 1, day).getTime()
  const first = new Date(Date.UTC(year, (month ?? 1) - 1, day ?? 1))
  if (first.getUTCMonth() + 1 !== (month ?? 1) || first.getUTCDate() !== (day ?? 1)) return undefined
  const next = day === undefined ? startOf((month ?? 12) + 1, 1) : startOf(month ?? 1, day + 1)
  return { since: startOf(month ?? 1, day ?? 1), until: next - 1 }
}

const spanOfParsed = (date: Parsed, zone: Zone): Span | undefined => {
  if (date.isCertain("hour")) return { since: date.date().getTime(), until: date.date().getTime() }
  const isMonth = date.isCertain("month") && !date.isCertain("day")
  return calendarSpan(zone, date.get("year") ?? 0, date.get("month") ?? 1, isMonth ? undefined : (date.get("day") ?? 1))
}

/** After how many days a date comes round again, if it is one such as "10 February", "Friday" or "9 pm". */
const cycleOf = (date: Parsed, text: string): number | undefined => {
  if (date.isCertain("year") || /\b(?:this|next|tonight)\b/i.test(text)) return undefined
  if (date.isCertain("month")) return 365
  return date.isCertain("weekday") ? 7 : 1
}

const spanOf = Effect.fnUntraced(function* (text: string, zone: Zone) {
  const [, year, month, day] = CALENDAR.exec(text) ?? []
  if (year !== undefined)
    return calendarSpan(zone, Number(year), month ? Number(month) : undefined, day ? Number(day) : undefined)
  // 01/02/2025 is a different day on each side of the Atlantic.
  if (/^\d\d?[./-]\d\d?\b/.test(text)) return undefined

  const { parse } = yield* Effect.promise(() => import("chrono-node/en"))
  const seenFrom = (time: number): Parsed | undefined => {
    const instant = new Date(time)
    return parse(text, zone === "utc" ? { instant, timezone: 0 } : instant).find((found) => found.text === text)?.start
  }
  const now = yield* Clock.currentTimeMillis
  const nearest = seenFrom(now)
  if (nearest === undefined) return undefined
  const span = spanOfParsed(nearest, zone)
  const cycle = cycleOf(nearest, text)
  if (span === undefined || span.since <= now || cycle === undefined) return span
  // The nearest date of that name is still to come, but a memory has only a past.
  const last = seenFrom(now - cycle * DAY_MS)
  return last && spanOfParsed(last, zone)
})

const TimeBoundInput = Schema.Struct({
  side: Schema.Literals(["since", "until"]),
  text: Schema.String,
  zone: Schema.Literals(["local", "utc"]),
})

/**
 * Reads a date as people type it: `2025-03-31`, `2025-03`, an ISO time or `2 weeks ago`. As `since` it is the start of
 * the day or month that it names, and as `until` the end. `Friday` and `10 Feb` are the last days of those names.
 * It gives nothing for a text that is no date, or is ambiguous.
 */
export const readTimeBound = (
  side: "since" | "until",
  text: string,
  zone: "local" | "utc",
): Effect.Effect<DateTime.Utc | undefined, StoreError> =>
  decodeArguments("readTimeBound", TimeBoundInput, { side, text, zone }).pipe(
    Effect.flatMap(() => spanOf(text.trim(), zone)),
    Effect.map((span) => Option.getOrUndefined(DateTime.make(span?.[side] ?? NaN))),
  )
