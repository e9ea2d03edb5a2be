import * as Schema from "effect/Schema"
import { Block } from "./Block.ts"

const seq = Schema.Int.check(Schema.isBetween({ minimum: 0, maximum: 999_999_999_999_999 }))
const blocks = { content: Schema.Array(Block), usage: Schema.optional(Schema.Json) }

const MessageEntry = Schema.Struct({
  kind: Schema.Literal("message"),
  seq,
  sender: Schema.NonEmptyString,
  text: Schema.String,
  from: Schema.optional(Schema.NonEmptyString),
  depositedAt: Schema.optional(Schema.DateTimeUtcFromString),
})

const ModelEntry = Schema.Struct({
  kind: Schema.Literal("model"),
  seq,
  model: Schema.NonEmptyString.check(Schema.makeFilter((model) => model !== "tool")),
  ...blocks,
})

const ToolEntry = Schema.Struct({ kind: Schema.Literal("tool"), seq, ...blocks })
/** The results of tools, as one file of a transcript. */
export type ToolEntry = typeof ToolEntry.Type

/** One file of a transcript: a message, a model's output, or tool results. `seq` gives the order. */
export const Entry = Schema.Union([MessageEntry, ModelEntry, ToolEntry])
/** One file of a transcript. Test its `kind`: a `message`, a `model`'s output, or `tool` results. */
export type Entry = typeof Entry.Type

/** Who wrote an entry: a message's sender, a model, or the tools. */
export type EntryAuthor =
  | { readonly kind: "message"; readonly sender: string }
  | { readonly kind: "model"; readonly model: string }
  | { readonly kind: "tool" }

/** What an entry's file name says. */
export type EntryName = EntryAuthor & { readonly seq: number }

/** The entry's file at `path` cannot be read, and `problem` says why. */
export class MalformedEntry extends Schema.TaggedError<MalformedEntry>()("MalformedEntry", {
  path: Schema.String,
  problem: Schema.String,
}) {
  override get message(): string {
    return `The entry ${this.path} is malformed: ${this.problem}. Correct it, or remove it.`
  }
}
