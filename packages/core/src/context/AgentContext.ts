import * as Arr from "effect/Array"
import * as Order from "effect/Order"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { inLayout, type Layout } from "../dialog.ts"
import { type Block, isToolResult, isToolUse, ToolUseBlock } from "./Block.ts"
import { Entry, type MalformedEntry } from "./Entry.ts"
import { parseEntry, parseEntryPath, type TextFile } from "./entryFile.ts"
import { pairToolCalls, type ToolCall } from "./pairing.ts"

const Documents = Schema.Array(Schema.Struct({ name: Schema.String, text: Schema.String }))

/** What an agent's next model call sees, in order. */
export const AgentContext = Schema.Struct({
  goal: Schema.String,
  soul: Schema.String,
  pins: Documents,
  summaries: Documents,
  skills: Documents,
  /** Each result follows its call directly. A result without a call is left out. */
  transcript: Schema.Array(Entry),
  /** The calls that have no result. */
  pending: Schema.Array(ToolUseBlock),
  /** A keeper has it: its parent's goal, and the number of the last entry that it was born with. */
  inherited: Schema.optional(Schema.Struct({ goal: Schema.optional(Schema.String), through: Schema.Int })),
  /**
   * The entries up to this number answered a prompt that has changed since, as by a compaction or a new skill. Their
   * signed thinking would be refused, so no prompt shows it. Raise it when you change the model's tools.
   */
  staleThrough: Schema.optional(Schema.Int),
})
/** What an agent's next model call sees. `contextToPrompt` and `contextToMessages` put it in an SDK's form. */
export type AgentContext = typeof AgentContext.Type

// Numbers are padded for the comparison, so that 1000 follows 999.
const sortKey = (path: string): string => path.replace(/\d+/g, (digits) => digits.padStart(20, "0"))

/** The files in the order in which an agent reads them. */
export const inReadingOrder = <F extends { readonly path: string }>(files: ReadonlyArray<F>): ReadonlyArray<F> =>
  Arr.sortWith(files, ({ path }) => sortKey(path), Order.String)

const isUninterpreted = (block: Block): boolean => !isToolResult(block) && !isToolUse(block)

/** Moves each result up to its call. Whatever else a tool entry holds stays where it was. */
const arrange = (entries: ReadonlyArray<Entry>, calls: ReadonlyArray<ToolCall>): ReadonlyArray<Entry> => {
  const byCaller = Arr.groupBy(calls, ({ call }) => `${call.at}`)
  return entries.flatMap((entry, at): ReadonlyArray<Entry> => {
    if (entry.kind === "message") return [entry]
    if (entry.kind === "tool") {
      const content = entry.content.filter(isUninterpreted)
      return content.length === 0 ? [] : [{ ...entry, content }]
    }
    const results = (byCaller[`${at}`] ?? []).flatMap(({ result }) => result ?? [])
    const answers = Object.values(Arr.groupBy(results, (result) => `${result.at}`)).flatMap((group) =>
      Arr.fromNullishOr(entries[group[0].at]).map(({ seq }): Entry => ({
        kind: "tool",
        seq,
        content: group.map(({ block }) => block),
      })),
    )
    return [{ ...entry, content: entry.content.filter((block) => !isToolResult(block)) }, ...answers]
  })
}

/** A context, from entries that are parsed already, in any order, and the agent's other files. */
export const contextFromEntries = (
  entries: ReadonlyArray<Entry>,
  files: ReadonlyArray<TextFile>,
  layout?: Layout,
): AgentContext => {
  const sorted = inReadingOrder(files)
  const textOf = (name: string) => sorted.find(({ path }) => path === inLayout(name, layout))?.text ?? ""
  const documentsIn = (name: string) => {
    const folder = inLayout(`${name}/`, layout)
    return sorted
      .filter(({ path }) => path.startsWith(folder))
      .map(({ path, text }) => ({ name: path.slice(folder.length), text }))
  }
  const ordered = entries.toSorted((a, b) => a.seq - b.seq)
  const { calls } = pairToolCalls(ordered)
  return {
    goal: textOf("goal.md"),
    soul: textOf("soul.md"),
    pins: documentsIn(".pins"),
    summaries: documentsIn("summary"),
    skills: documentsIn("skills"),
    transcript: arrange(ordered, calls),
    pending: calls.filter(({ result }) => result === undefined).map(({ call }) => call.block),
  }
}

/** An agent's context, from the files of its committed tree. Files that are no part of it are ignored. */
export const assembleContext = (
  files: ReadonlyArray<TextFile>,
  layout?: Layout,
): Result.Result<AgentContext, MalformedEntry> => {
  const isEntry = ({ path }: TextFile) => parseEntryPath(path, layout) !== undefined
  const others = files.filter((file) => !isEntry(file))
  const parsed = inReadingOrder(files.filter(isEntry)).map((file) => parseEntry(file, layout))
  return Result.map(Result.all(parsed), (entries) => contextFromEntries(entries, others, layout))
}
