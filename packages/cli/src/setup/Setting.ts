import * as Predicate from "effect/Predicate"
import type * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import type { SetupFailure } from "./SetupError.ts"

/** One thing that an app needs in a settings file: the value at a path, or an item of the list there. */
export const Setting = Schema.Struct({
  /** For people, such as "the Stop hook". */
  label: Schema.String,
  path: Schema.Array(Schema.String),
  value: Schema.Json,
  isItem: Schema.Boolean,
})
export type Setting = typeof Setting.Type

/** Reads and edits one kind of settings file. An edit keeps every other character. */
export interface Syntax {
  readonly parse: (text: string) => Result.Result<unknown, SetupFailure>
  /** The text parses, and lacks the setting. */
  readonly add: (text: string, setting: Setting) => string
  /** Whatever this leaves empty goes too, but for the first `keep` steps of the path. */
  readonly remove: (text: string, setting: Setting, keep: number) => string
}

export const valueAt = (settings: unknown, path: ReadonlyArray<string>): unknown =>
  path.reduce((value, key) => (Predicate.isObject(value) ? value[key] : undefined), settings)

/** A hook of ours, however the user spelt its command. */
const runsOurHook = (item: unknown): boolean => /forkleaf[^"]*(?:\\"[^"]*)? hook\b/.test(JSON.stringify(item))

/** Whether the settings have it, or the user's own version of it. */
export const isSetIn = (settings: unknown, { path, value, isItem }: Setting): boolean => {
  const found = valueAt(settings, path)
  if (!isItem) return found !== undefined
  return Array.isArray(found) && found.some((item) => item === value || (runsOurHook(value) && runsOurHook(item)))
}
