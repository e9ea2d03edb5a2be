// Plain JavaScript can pass anything, so arguments are decoded where they come in, and trusted from there on.
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import { Footprint, Place, MemoryRules } from "forkleaf/core"
import type { EmbedOptions } from "../domain/embedding.ts"
import { StoreError } from "../domain/errors.ts"
import { Pooling, Threads } from "../models/Model.ts"

/** JSON has no `undefined`, so `null` also says that an option is left out. */
export const withoutNulls = (options: unknown): unknown =>
  Predicate.isObject(options) ? Record.filter(options, Predicate.isNotNull) : (options ?? {})

/** Says what is wrong and where, on one line. It never quotes the input, which may hold a secret. */
export const adviceFor = (callee: string, { message }: Schema.SchemaError): string =>
  `Correct the arguments of ${callee}. ${message.replace(/\s+/g, " ")}`

/** Decodes the arguments of `callee`. No reason of a `StoreError` means bad input, so a refusal borrows the nearest. */
export const decodeArguments = <A>(
  schema: Schema.Decoder<A>,
  given: unknown,
  refusal: { readonly callee: string; readonly store: string; readonly reason: "AccessDenied" | "CannotOpen" },
): Effect.Effect<A, StoreError> =>
  Effect.mapError(Schema.decodeUnknownEffect(schema)(given), (cause) => {
    const reason = { _tag: refusal.reason, detail: adviceFor(refusal.callee, cause) }
    return new StoreError({ store: refusal.store, reason, isInvalidInput: true, cause })
  })

/** Decodes the options of a Layer. */
export const decodeLayerOptions = <A>(
  callee: string,
  schema: Schema.Decoder<A>,
  options: unknown,
): Effect.Effect<A, StoreError> =>
  decodeArguments(schema, withoutNulls(options), { callee, store: "", reason: "CannotOpen" })

const optionalText = Schema.optional(Schema.String)
const optionalNumber = Schema.optional(Schema.Number)
const optionalSwitch = Schema.optional(Schema.Boolean)

/** Only its instant is ever read, so a `DateTime` in any zone will do. */
const Time = Schema.declare((value): value is DateTime.Utc => DateTime.isDateTime(value), {
  expected: "a DateTime, such as DateTime.makeUnsafe(date) gives",
})

/** `Infinity` is a fair way to ask for everything. */
const Limit = Schema.Number.check(Schema.makeFilter((limit) => !Number.isNaN(limit), { expected: "a number, not NaN" }))

const filter = {
  project: optionalText,
  since: Schema.optional(Time),
  until: Schema.optional(Time),
  source: optionalText,
  parent: optionalText,
}

const CommitHash = Schema.String.check(
  Schema.makeFilter((hash) => /^[\da-f]{4,64}$/i.test(hash), { expected: "a commit's hash, of 4 to 64 hex digits" }),
)

const selection = { ...filter, file: optionalText, commit: Schema.optional(CommitHash), limit: Schema.optional(Limit) }

/** A shorter one is sure to be a part of ordinary words too, and what is redacted cannot be brought back. */
const SHORTEST_SECRET = 4

const Secret = Schema.Union([Schema.String, Schema.Redacted(Schema.String)]).check(
  Schema.makeFilter((secret) => revealed(secret).trim().length >= SHORTEST_SECRET, {
    expected: `a secret of ${SHORTEST_SECRET} characters or more`,
  }),
)

/** The text of a secret, whether or not it was wrapped. */
export const revealed = (secret: string | Redacted.Redacted): string =>
  Redacted.isRedacted(secret) ? Redacted.value(secret) : secret

const OnProgress = Schema.declare(
  (value): value is NonNullable<EmbedOptions["onProgress"]> => Predicate.isFunction(value),
  { expected: "a function that gives an Effect" },
)

const HasRecordAt = Schema.declare((value): value is (time: number) => boolean => Predicate.isFunction(value), {
  expected: "a function",
})

/** The options that every Layer takes. */
export const layerOptions = { namespace: optionalText, autoSeal: optionalSwitch }

/** The arguments of each method, by name. */
export const argumentsOf = {
  inNamespace: Schema.Struct({ name: Schema.String }),
  search: Schema.Struct({
    query: Schema.String,
    options: Schema.Struct({
      ...selection,
      excludeSession: optionalText,
      exact: optionalSwitch,
      words: optionalSwitch,
      passageLength: Schema.optional(Schema.Finite.check(Schema.isGreaterThan(0))),
    }),
  }),
  list: Schema.Struct(selection),
  embed: Schema.Struct({
    model: Schema.optional(Schema.NonEmptyString),
    pooling: Schema.optional(Pooling),
    queryPrefix: optionalText,
    passagePrefix: optionalText,
    threads: Schema.optional(Threads),
    only: Schema.optional(Schema.Array(Schema.String)),
    onProgress: Schema.optional(OnProgress),
  }),
  read: Schema.Struct({
    id: Schema.String,
    options: Schema.Struct({
      from: optionalNumber,
      to: optionalNumber,
      offset: optionalNumber,
      maxTokens: optionalNumber,
      grep: optionalText,
    }),
  }),
  weeks: Schema.Struct(filter),
  frontier: Schema.Struct({ project: optionalText }),
  children: Schema.Struct({ id: Schema.String }),
  resolveId: Schema.Struct({ id: Schema.String }),
  resolveProject: Schema.Struct({ name: Schema.String }),
  resume: Schema.Struct({ id: Schema.String }),
  brief: Schema.Struct({
    project: optionalText,
    maxTokens: Schema.optional(Limit),
    withoutAgents: Schema.optional(Schema.Array(Schema.String)),
  }),
  seal: Schema.Struct({ force: optionalSwitch, rebuild: optionalSwitch }),
  forgetProject: Schema.Struct({ project: Schema.String, options: Schema.Struct({ dryRun: optionalSwitch }) }),
  redact: Schema.Struct({ secret: Secret }),
  exclude: Schema.Struct({ rule: Schema.NonEmptyString }),
  unexclude: Schema.Struct({ rule: Schema.String }),
  forget: Schema.Struct({ sessionId: Schema.String }),
  unforget: Schema.Struct({ sessionId: Schema.String }),
  keepFootprints: Schema.Struct({ isKept: Schema.Boolean }),
  projectAt: Schema.Struct({ ...Place.fields, project: Schema.String }),
  importTombstone: Schema.Struct({
    sessionId: Schema.String,
    parentSessionId: optionalText,
    fingerprint: optionalText,
  }),
  bookmarks: Schema.Struct({ prefix: Schema.String }),
  setBookmarks: Schema.Union([
    Schema.ReadonlyMap(Schema.String, Schema.String),
    Schema.Array(Schema.Tuple([Schema.String, Schema.String])),
  ]),
  appendLeaf: Schema.Struct({
    chunkId: Schema.String,
    sessionId: Schema.String,
    timestamp: Time,
    turns: Schema.Array(
      Schema.Struct({ role: Schema.String, content: Schema.String, timestamp: Schema.optional(Time) }),
    ),
    project: optionalText,
    title: optionalText,
    source: optionalText,
    parentSessionId: optionalText,
    footprint: Schema.optional(Footprint),
    replaces: Schema.optional(Schema.Struct({ from: Limit, to: Limit })),
    places: Schema.optional(Schema.Array(Place)),
    log: Schema.optional(
      Schema.Struct({
        hasRecordAt: HasRecordAt,
        hasRewinds: Schema.Boolean,
        formerSessionId: optionalText,
      }),
    ),
    forgotten: optionalSwitch,
    fingerprint: optionalText,
    rules: Schema.optional(MemoryRules),
  }),
}
