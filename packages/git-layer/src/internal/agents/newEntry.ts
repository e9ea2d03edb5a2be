import { basename } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Entry, type EntryAuthor, entryPath, type Layout, parseEntry, printEntry } from "forkleaf/core"
import { parseEntryPath } from "#core/rules"
import { InvalidRequest } from "../errors.ts"
import { optionalText } from "../input.ts"

type WithoutSeq<E> = E extends Entry ? Omit<E, "seq"> : never

/** An entry before it is numbered. With `raw`, the file's content is checked and then stored exactly as given. */
export type NewEntry = WithoutSeq<Entry> | (EntryAuthor & { readonly raw: string })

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
])

const isEntry = Schema.is(EntryInput)

const invalid = (message: string) => new InvalidRequest({ message })

export const checkEntry = Effect.fnUntraced(function* (entry: NewEntry) {
  if (!isEntry(entry)) {
    return yield* invalid(
      'An entry is { kind: "message", sender, text }, { kind: "model", model, content } or { kind: "tool", content }, ' +
        "where content is an array of blocks. Correct it.",
    )
  }
})

/** The entry's file, numbered after all of `taken`. It is read back first, so that none is stored that cannot be. */
export const fileFor = Effect.fnUntraced(function* (entry: NewEntry, layout: Layout, taken: ReadonlyArray<string>) {
  const seq = taken.reduce((last, path) => Math.max(last, parseEntryPath(path, layout)?.seq ?? 0), 0) + 1
  const path = entryPath({ ...entry, seq }, layout)
  if (parseEntryPath(path, layout)?.kind !== entry.kind || basename(path).length > 255) {
    return yield* invalid(
      'A sender or model needs a short name that is not empty, and a model cannot be called "tool".',
    )
  }
  const text = yield* Effect.try({
    try: () => ("raw" in entry ? entry.raw : printEntry({ ...entry, seq })),
    catch: () => invalid("The entry cannot be written as JSON. Give it plain data."),
  })
  yield* Effect.fromResult(parseEntry({ path, text }, layout))
  return { path, content: text }
})
