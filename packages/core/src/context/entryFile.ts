import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { inLayout, type Layout } from "../dialog.ts"
import { MAX_NESTING, nestsDeeperThan, parseJson } from "../input/json.ts"
import { Block } from "./Block.ts"
import { type Entry, type EntryName, MalformedEntry, type ToolEntry } from "./Entry.ts"
import { parseMessage, printMessage } from "./frontMatter.ts"
import { fromLitany, toLitany } from "./litanySpelling.ts"
import { percentDecode, percentEncode } from "./percent.ts"

/** A file of an agent's tree. */
export interface TextFile {
  readonly path: string
  readonly text: string
}

/** `messages/NNN-<sender>.md`, `messages/NNN-<model>.json` or `messages/NNN-tool.json`. */
export const entryPath = (name: EntryName, layout?: Layout): string => {
  const origin = name.kind === "message" ? name.sender : name.kind === "model" ? name.model : "tool"
  const file = `${String(name.seq).padStart(3, "0")}-${percentEncode(origin)}.${name.kind === "message" ? "md" : "json"}`
  return inLayout(`messages/${file}`, layout)
}

/** Nothing, for a path that is no entry's. */
export const parseEntryPath = (path: string, layout?: Layout): EntryName | undefined => {
  const folder = inLayout("messages/", layout)
  const match = /^(\d{3,15})-([^/]+)\.(md|json)$/.exec(path.slice(folder.length))
  if (match === null || !path.startsWith(folder)) return undefined
  const seq = Number(match[1])
  const origin = percentDecode(`${match[2]}`)
  if (match[3] === "md") return { kind: "message", seq, sender: origin }
  return origin === "tool" ? { kind: "tool", seq } : { kind: "model", seq, model: origin }
}

/** The content of an entry's file. */
export const printEntry = (entry: Entry): string => {
  if (entry.kind === "message") return printMessage(entry)
  const content = entry.content.map(toLitany)
  return `${JSON.stringify(entry.usage === undefined ? content : { content, usage: entry.usage })}\n`
}

// Guards and not decoders, so that the fields that a provider adds to a block are carried too.
const isBlock = Schema.is(Block)
const isBody = Schema.is(Schema.Struct({ content: Schema.Array(Schema.Unknown), usage: Schema.optional(Schema.Json) }))

const parseBlocks = (text: string): Result.Result<Pick<ToolEntry, "content" | "usage">, string> => {
  const json = parseJson(text)
  if (json === undefined) return Result.fail("it is not JSON")
  if (nestsDeeperThan(MAX_NESTING, json)) return Result.fail(`it nests more than ${MAX_NESTING} levels deep`)
  const body: unknown = Array.isArray(json) ? { content: json } : json
  if (!isBody(body)) return Result.fail('it is neither an array of blocks nor { "content": [blocks] }')
  const { usage } = body
  const content = body.content.map(fromLitany)
  if (content.every(isBlock)) return Result.succeed(usage === undefined ? { content } : { content, usage })
  return Result.fail(`block ${content.findIndex((block) => !isBlock(block)) + 1} lacks a field that its type needs`)
}

/** An entry, from its file. The path says who wrote it, and when in the order. */
export const parseEntry = ({ path, text }: TextFile, layout?: Layout): Result.Result<Entry, MalformedEntry> => {
  const name = parseEntryPath(path, layout)
  if (name === undefined) return Result.fail(new MalformedEntry({ path, problem: "its name is not an entry's" }))
  if (name.kind === "message") return Result.succeed({ ...name, ...parseMessage(text) })
  return Result.mapBoth(parseBlocks(text), {
    onSuccess: (body) => ({ ...name, ...body }),
    onFailure: (problem) => new MalformedEntry({ path, problem }),
  })
}
