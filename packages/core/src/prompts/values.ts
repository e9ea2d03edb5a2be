import * as Base64 from "effect/encoding/Base64"
import * as Formatter from "effect/Formatter"
import * as Result from "effect/Result"
import type * as Schema from "effect/Schema"
import { isJsonObject, MAX_NESTING, nestsDeeperThan } from "../input/json.ts"

/** What lies at a path of keys, if anything does. */
export const at = (json: Schema.Json | undefined, ...path: ReadonlyArray<string>): Schema.Json | undefined =>
  path.reduce((value, key) => (isJsonObject(value) ? value[key] : undefined), json)

/** The string at a path of keys, if there is one. */
export const stringAt = (json: Schema.Json | undefined, ...path: ReadonlyArray<string>): string | undefined => {
  const value = at(json, ...path)
  return typeof value === "string" ? value : undefined
}

/** The object at a path of keys, if there is one and it is not empty. */
export const objectAt = (
  json: Schema.Json | undefined,
  ...path: ReadonlyArray<string>
): Schema.JsonObject | undefined => {
  const value = at(json, ...path)
  return isJsonObject(value) && Object.keys(value).length > 0 ? value : undefined
}

type Defined<A> = { [K in keyof A as undefined extends A[K] ? never : K]: A[K] } & {
  [K in keyof A as undefined extends A[K] ? K : never]?: Exclude<A[K], undefined>
}

/** An object without its undefined fields, which neither JSON nor the SDKs' types allow. */
export const defined = <const A extends object>(object: A): Defined<A> =>
  Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as Defined<A>

/** An object without these fields. */
export const without = (object: Schema.JsonObject, ...fields: ReadonlyArray<string>): Schema.JsonObject =>
  Object.fromEntries(Object.entries(object).filter(([field]) => !fields.includes(field)))

/** Keeps what `JSON.stringify` would drop, garble or throw at. */
function keepingAll(this: Record<string, unknown>, key: string, value: unknown): unknown {
  // By now a Buffer has made a list of numbers of itself.
  const original = this[key]
  if (original instanceof Uint8Array) return Base64.encode(original)
  if (value instanceof ArrayBuffer) return Base64.encode(new Uint8Array(value))
  if (value instanceof Map || value instanceof Set) return [...value]
  if (value instanceof Error) return Object.assign({ name: value.name, message: value.message }, value)
  return typeof value === "bigint" ? String(value) : value
}

/** Any value as JSON that an entry can hold. Bytes become base64, and what JSON cannot say is described in text. */
export const toJson = (value: unknown): Schema.Json => {
  const written = Result.try(() => JSON.stringify(value, keepingAll) ?? "null")
  if (Result.isFailure(written))
    return Result.getOrElse(
      Result.try(() => Formatter.format(value)),
      () => "[too deep]",
    )
  const json: Schema.Json = JSON.parse(written.success)
  // The entry and its block take a few levels themselves.
  return nestsDeeperThan(MAX_NESTING - 10, json) ? written.success : json
}
