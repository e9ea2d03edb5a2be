// Entries and turns, put in the one form that the page shows.
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import type { AgentContext, Block, Entry, Turn } from "forkleaf/core"
import type { Withheld } from "forkleaf/git-layer"
import type { Dialog, Message, Part } from "../api/agents.ts"

const asText = (value: unknown): string => (Predicate.isString(value) ? value : JSON.stringify(value, null, 2))

/** A line for each argument, where JSON would put a script or a file on one line. */
const argumentsOf = (input: unknown): string =>
  Predicate.isObject(input)
    ? Object.entries(input)
        .map(([name, value]) => `${name}: ${asText(value)}`)
        .join("\n")
    : asText(input)

const TextBlocks = Schema.Array(Schema.Struct({ type: Schema.Literal("text"), text: Schema.String }))
const decodeTextBlocks = Schema.decodeUnknownOption(Schema.Union([TextBlocks, Schema.fromJsonString(TextBlocks)]))

/** A result is often a list of text blocks, which a history gives as JSON. Their words are what one wants to read. */
const resultOf = (content: unknown): string => {
  const blocks = Option.getOrElse(decodeTextBlocks(content), () => [])
  return blocks.length === 0 ? asText(content) : blocks.map(({ text }) => text).join("\n\n")
}

const partOf = (block: Block): Part => {
  if (block.type === "text") return { text: block.text }
  if (block.type === "tool_use") return { label: `Calls ${block.name}`, text: argumentsOf(block.input) }
  if (block.type === "tool_result") return { label: block.is_error ? "Error" : "Result", text: resultOf(block.content) }
  const { type, ...fields } = block
  return { label: type === "thinking" ? "Reasoning" : type, text: asText("text" in fields ? fields.text : fields) }
}

const messageOfEntry = (entry: Entry): Message => {
  const number = entry.seq
  if (entry.kind === "message") {
    return { number, role: "user", speaker: entry.sender, parts: [{ text: entry.text }], timestamp: entry.depositedAt }
  }
  const who = entry.kind === "model" ? { role: "assistant", speaker: entry.model } : { role: "tool", speaker: "tool" }
  return { number, ...who, parts: entry.content.map(partOf) }
}

const messageOfTurn = ({ role, content, toolCallsJson = "[]", timestamp }: Turn, number: number): Message => {
  const shared = { number, role, speaker: role, timestamp }
  if (role === "tool") return { ...shared, parts: [{ label: "Result", text: resultOf(content) }] }
  // `history` wrote this from the entry's own blocks.
  const calls: ReadonlyArray<Block> = JSON.parse(toolCallsJson)
  return { ...shared, parts: [...(content === "" ? [] : [{ text: content }]), ...calls.map(partOf)] }
}

const labelled = (kind: string, documents: AgentContext["pins"] = []): ReadonlyArray<Part> =>
  documents.map(({ name, text }) => ({ label: `${kind} ${name}`, text }))

/** The documents of a context, or of a part of one, and its `last` entries. */
export const dialogOfContext = (context: Withheld & Partial<AgentContext>, last: number): Dialog => {
  const { soul, inherited, pins, summaries, skills, transcript } = context
  return {
    documents: [
      ...(soul ? [{ label: "Soul", text: soul }] : []),
      ...(inherited?.goal ? [{ label: "Parent's goal", text: inherited.goal }] : []),
      ...labelled("Pin", pins),
      ...labelled("Summary", summaries),
      ...labelled("Skill", skills),
    ],
    messages: transcript.slice(Math.max(0, transcript.length - last)).map(messageOfEntry),
    total: transcript.length,
  }
}

/** The `last` turns of a history. */
export const dialogOfHistory = (turns: ReadonlyArray<Turn>, last: number): Dialog => {
  const skipped = Math.max(0, turns.length - last)
  const messages = turns.slice(skipped).map((turn, index) => messageOfTurn(turn, skipped + index + 1))
  return { documents: [], messages, total: turns.length }
}
