import { basename } from "node:path"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import type { Entry, EntryAuthor, Layout } from "forkleaf/core"
import { entryPath, parseEntry, parseEntryPath, printEntry } from "#core/context/entryFile"
import { optionalText } from "#core/input/decode"
import { invalid, type InvalidRequest } from "../../repo/InvalidRequest.ts"

type WithoutSeq<E> = E extends Entry ? Omit<E, "seq"> : never

/**
 * An entry before it is numbered. `message` is an assistant's message of Anthropic's, OpenAI's or Vercel's SDK, or one
 * or more tool messages. `raw` is the text of the file, which is stored as given unless it needs converting.
 */
export type NewEntry =
  | WithoutSeq<Entry>
  | (EntryAuthor & { readonly raw: string })
  | { readonly kind: "model"; readonly model: string; readonly message: object; readonly usage?: unknown }
  | { readonly kind: "tool"; readonly message: object }

const raw = Schema.String
// Each block is checked when the entry is read back, which names the one at fault.
const content = Schema.Array(Schema.Unknown)
const message = { kind: Schema.Literal("message"), sender: Schema.String }
const model = { kind: Schema.Literal("model"), model: Schema.String }
const tool = { kind: Schema.Literal("tool") }
const spoken = { text: Schema.String, from: optionalText, depositedAt: Schema.optional(Schema.DateTimeUtc) }

const EntryInput = Schema.Union([
  Schema.Struct({ ...message, ...spoken, raw: Schema.optionalKey(raw) }),
  Schema.Struct({ ...model, content, raw: Schema.optionalKey(raw) }),
  Schema.Struct({ ...tool, content, raw: Schema.optionalKey(raw) }),
  ...[message, model, tool].map((author) => Schema.Struct({ ...author, raw })),
  ...[model, tool].map((author) => Schema.Struct({ ...author, message: Schema.Unknown })),
  ...[model, tool].map((author) => Schema.Struct({ ...author, role: Schema.String })),
])

const isEntry = Schema.is(EntryInput)

const sdkFormats = Effect.promise(() => import("./sdkFormats.ts"))

/** The text of an entry's file, and who wrote it. */
export type Printed = EntryAuthor & { readonly text: string; readonly isRaw: boolean }

/** The SDK's message in an entry, if it has one. Its fields may have been spread into the entry itself. */
const messageIn = (entry: NewEntry): { readonly message: unknown } | undefined => {
  const { kind: _, model: _model, seq: _seq, ...fields }: Record<string, unknown> = entry
  if ("raw" in fields) return undefined
  if (!("message" in fields)) return "role" in fields || "tool_calls" in fields ? { message: fields } : undefined
  const { message, usage } = fields
  return { message: usage !== undefined && Predicate.isObject(message) ? { ...message, usage } : message }
}

const print = (entry: NewEntry) =>
  Effect.try({
    try: () => ("raw" in entry ? entry.raw : printEntry({ ...entry, seq: 0 } as Entry)),
    catch: () => invalid("The entry cannot be written as JSON. Give it plain data."),
  })

/** Checks an entry, and puts an SDK's message into blocks. A message that is not understood in full is refused. */
export const printNewEntry = Effect.fnUntraced(function* (entry: NewEntry): Effect.fn.Return<Printed, InvalidRequest> {
  if (!isEntry(entry as unknown)) {
    return yield* invalid(
      'An entry is { kind: "message", sender, text }, { kind: "model", model, content } or { kind: "tool", content }, ' +
        "where content is an array of blocks, or an SDK's `message` takes its place. Correct it.",
    )
  }
  const isRaw = "raw" in entry
  if (entry.kind === "message") return { kind: "message", sender: entry.sender, text: yield* print(entry), isRaw }
  const { toJson, toStored } = yield* sdkFormats
  const given = messageIn(entry)
  const json = given === undefined ? yield* print(entry) : `${JSON.stringify(toJson(given.message))}\n`
  const stored = toStored(entry.kind, json, given !== undefined)
  if (Result.isFailure(stored)) {
    const wanted = entry.kind === "model" ? "an assistant's message" : "tool messages"
    return yield* invalid(
      `The message was not stored, because ${stored.failure}. Give ${wanted} of Anthropic's Messages API, ` +
        "OpenAI's Chat Completions or Vercel's AI SDK, or a list of blocks.",
    )
  }
  const text = stored.success
  return entry.kind === "model" ? { kind: "model", model: entry.model, text, isRaw } : { kind: "tool", text, isRaw }
})

/** The entry's file, numbered after all of `taken`. It is read back first, so that none is stored that cannot be. */
export const fileFor = Effect.fnUntraced(function* (entry: Printed, layout: Layout, taken: ReadonlyArray<string>) {
  const seq = taken.reduce((last, path) => Math.max(last, parseEntryPath(path, layout)?.seq ?? 0), 0) + 1
  const path = entryPath({ ...entry, seq }, layout)
  if (parseEntryPath(path, layout)?.kind !== entry.kind || basename(path).length > 255) {
    return yield* invalid(
      'A sender or model needs a short name that is not empty, and a model cannot be called "tool".',
    )
  }
  const parsed = parseEntry({ path, text: Buffer.from(entry.text).toString() }, layout)
  if (Result.isSuccess(parsed)) return { path, content: entry.text, parsed: parsed.success }
  return yield* entry.isRaw ? parsed.failure : invalid(`Correct the entry: ${parsed.failure.problem}.`)
})

/** Blocks of any type are stored, so the writer must hear of those that the model will never see again. */
export const warnOfUnshown = Effect.fnUntraced(function* (path: string, entry: Entry) {
  if (entry.kind === "message") return
  const types = (yield* sdkFormats).unshownTypes(entry).map((type) => JSON.stringify(type))
  if (types.length > 0)
    yield* Effect.logWarning(`${path} is stored, but no prompt will show its ${types.join(", ")} blocks.`)
})
