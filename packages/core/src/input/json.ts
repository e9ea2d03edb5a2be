import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import type * as Schema from "effect/Schema"

/** `JSON.parse` accepts nesting that would overflow the stack of whatever reads the value next. */
export const MAX_NESTING = 200

/** Whether arrays and objects lie more than `depth` deep in a value, as they do in one that holds itself. */
export const nestsDeeperThan = (depth: number, value: unknown): boolean =>
  Predicate.isObjectKeyword(value) &&
  (depth === 0 || Object.values(value).some((inner) => nestsDeeperThan(depth - 1, inner)))

/** Nothing, for text that is not JSON. */
export const parseJson = (text: string): Schema.Json | undefined =>
  Result.getOrUndefined(Result.try((): Schema.Json => JSON.parse(text)))

/** Whether a JSON value is an object, and not an array or null. */
export const isJsonObject = (json: unknown): json is Schema.JsonObject => Predicate.isObject(json)

/** Whether a JSON value is an array. */
export const isJsonArray = (json: unknown): json is Schema.JsonArray => Array.isArray(json)

/** A string as it is, and any other value as JSON. */
export const asText = (json: Schema.Json): string => (typeof json === "string" ? json : JSON.stringify(json))

const LONE_SURROGATE = /\p{Surrogate}/gu

const isWellFormed = (value: unknown): boolean => {
  if (Predicate.isString(value)) return value.search(LONE_SURROGATE) === -1
  if (Array.isArray(value)) return value.every(isWellFormed)
  return !Predicate.isObject(value) || Object.keys(value).every((key) => isWellFormed(key) && isWellFormed(value[key]))
}

const mend = (value: unknown): unknown => {
  if (isWellFormed(value)) return value
  if (Array.isArray(value)) return value.map(mend)
  return Predicate.isObject(value)
    ? Object.fromEntries(Object.entries(value).map((field) => field.map(mend)))
    : String(value).replace(LONE_SURROGATE, "\ufffd")
}

/** Plain data, with U+FFFD for each half of a character, such as text that was cut in an emoji ends with. */
export const wellFormed = <A>(value: A): A => mend(value) as A
