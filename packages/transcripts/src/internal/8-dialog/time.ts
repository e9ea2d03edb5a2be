import * as DateTime from "effect/DateTime"
import * as Option from "effect/Option"

// `Date.parse` finds a date in nearly anything ("build 7"), so it is given only spellings with one meaning.
const clock = String.raw`(?:(?:T|,? +(?:at )?)(\d\d?):?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)? ?([ap]m)?)?`
const zone = String.raw` ?(?:Z|UTC?|GMT)?(?:([+-]\d\d):?(\d\d)?)?(?: UTC| ?[[(][\w /+-]+[\])])?`
const days = [
  String.raw`[+-]\d{6}-\d\d-\d\d`,
  String.raw`\d{4}[-/.]\d\d?[-/.]\d\d?`,
  String.raw`\d{8}(?=T)`,
  String.raw`\d\d?[-/.]\d\d?[-/.]\d{4}`,
  String.raw`\d\d?[ -][a-z]{3,9}[ -]\d{4}`,
  String.raw`[a-z]{3,9}\.? \d\d?,? \d{4}`,
]
const spelling = new RegExp(`^(?:[a-z]{3,9},? )??(${days.join("|")})${clock}${zone}$`, "i")
const months = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]

type Day = readonly [year: number, month: number, day: number]

/** Gives `undefined` for a day such as 01/02/2026, which has two meanings. */
const dayOf = (text: string): Day | undefined => {
  const numbers = /^(\d{4})(\d\d)(\d\d)$/.exec(text)?.slice(1) ?? text.match(/^[+-]\d+|\d+/g) ?? []
  const [first = 0, second = 0, third = 0] = numbers.map(Number)
  // With the month as a name, the two numbers are the day and the year.
  const monthName = /[a-z]{3}/i.exec(text)?.[0].toLowerCase()
  if (monthName !== undefined) return [second, months.indexOf(monthName) + 1, first]
  const isYearFirst = /^[+-]?\d{4}/.test(text)
  if (isYearFirst) return [first, second, third]
  const isDayFirst = first > 12 || first === second || text.includes(".")
  if (isDayFirst) return [third, second, first]
  const isMonthFirst = second > 12
  return isMonthFirst ? [third, first, second] : undefined
}

const millisOfText = (text: string): number => {
  const [, date, hour = "0", minute = "0", second = "0", fraction = "", half, zoneHours = "+00", zoneMinutes = "00"] =
    spelling.exec(text) ?? []
  const parts = date === undefined ? undefined : dayOf(date)
  if (parts === undefined) return NaN
  const [year, month, day] = parts
  const midnight = new Date(new Date(0).setUTCFullYear(year, month - 1, day))
  if (midnight.getUTCMonth() !== month - 1) return NaN
  const hours = half === undefined ? Number(hour) : (Number(hour) % 12) + (half.toLowerCase() === "pm" ? 12 : 0)
  const time = [String(hours), minute, second].map((field) => field.padStart(2, "0")).join(":")
  const millis = fraction.padEnd(3, "0").slice(0, 3)
  return midnight.getTime() + Date.parse(`1970-01-01T${time}.${millis}${zoneHours}:${zoneMinutes}`)
}

/** Seconds, milliseconds, microseconds or nanoseconds: only one of them puts it between 1973 and 5138. */
const millisOfNumber = (count: number): number => {
  const size = Math.abs(count)
  if (size < 1e11) return Math.round(count * 1e3)
  if (size < 1e14) return Math.round(count)
  return Math.round(count / (size < 1e17 ? 1e3 : 1e6))
}

// What nearly every file has. Days past the 28th take the long way, which checks them against the month.
const plainIso = /^\d{4}-\d\d-(?:[01]\d|2[0-8])T\d\d:\d\d:\d\d\.\d{3}Z$/

/** `parseTime` as milliseconds since 1970, or NaN. */
export const millisOf = (value: unknown): number => {
  if (typeof value === "number") return millisOfNumber(value)
  if (value instanceof Date) return value.getTime()
  if (DateTime.isDateTime(value)) return DateTime.toEpochMillis(value)
  if (typeof value !== "string" || value.length > 100) return NaN
  if (plainIso.test(value)) return Date.parse(value)
  const text = value.replace(/\s+/g, " ").trim()
  return /^\d{9,}(?:\.\d+)?$/.test(text) ? millisOfNumber(Number(text)) : millisOfText(text)
}

/** A time in any spelling that has just one meaning. Without a zone it is UTC. */
export const parseTime = (value: unknown): DateTime.Utc | undefined => {
  const millis = millisOf(value)
  return Number.isNaN(millis) ? undefined : Option.getOrUndefined(DateTime.make(millis))
}
