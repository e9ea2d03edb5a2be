import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import { UsageError } from "../failure.ts"

const CALENDAR = /^(\d{4})(?:-(\d\d)(?:-(\d\d))?)?$/

/** The first and last millisecond of a year, a month or a day, in the user's time zone. */
const calendarSpan = (year: number, month?: number, day?: number): readonly [number, number] | undefined => {
  const start = new Date(year, (month ?? 1) - 1, day ?? 1)
  const next = day ? new Date(year, start.getMonth(), day + 1) : new Date(year, month ?? 12, 1)
  const exists = start.getMonth() === (month ?? 1) - 1 && start.getDate() === (day ?? 1)
  return exists ? [start.getTime(), next.getTime() - 1] : undefined
}

const spanOf = async (text: string): Promise<readonly [number, number] | undefined> => {
  const [, year, month, day] = CALENDAR.exec(text) ?? []
  if (year !== undefined)
    return calendarSpan(Number(year), month ? Number(month) : undefined, day ? Number(day) : undefined)
  // 01/02/2025 is a different day on each side of the Atlantic.
  if (/^\d\d?[./-]\d\d?\b/.test(text)) return undefined
  const { parse } = await import("chrono-node/en")
  const date = parse(text).find((found) => found.text === text)?.start
  if (date === undefined) return undefined
  const at = date.date()
  if (date.isCertain("hour")) return [at.getTime(), at.getTime()]
  const isMonth = date.isCertain("month") && !date.isCertain("day")
  return calendarSpan(at.getFullYear(), at.getMonth() + 1, isMonth ? undefined : at.getDate())
}

/** `--since` takes the start of the day or month that it names, and `--until` the end. */
export const boundOf = Effect.fnUntraced(function* (flag: "since" | "until", text: string | undefined) {
  if (text === undefined) return undefined
  const span = yield* Effect.promise(() => spanOf(text.trim()))
  return yield* Effect.fromOption(
    DateTime.make(span?.[flag === "since" ? 0 : 1] ?? NaN),
    () =>
      new UsageError({
        message: `--${flag} cannot read ${JSON.stringify(text)}. Write a date such as 2025-03-31, 2025-03 or "2 weeks ago".`,
      }),
  )
})
