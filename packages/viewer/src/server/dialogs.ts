// Entries, put in the one form that the page shows.
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import type { AgentContext, Block, Entry } from "forkleaf/core"
import type { Timeline, Withheld } from "forkleaf/git-layer"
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
const decodeTextBlocks = Schema.decodeUnknownOption(TextBlocks)

/** A result is often a list of text blocks. Their words are what one wants to read. */
const resultOf = (content: unknown): string => {
  const blocks = Option.getOrElse(decodeTextBlocks(content), () => [])
  return blocks.length === 0 ? asText(content) : blocks.map(({ text }) => text).join("\n\n")
}

const partOf = (block: Block): Part => {
  if (block.type === "text") return { text: block.text }
  if (block.type === "tool_use") return { label: `Calls ${block.name}`, text: argumentsOf(block.input) }
  if (block.type === "tool_result")
    return { label: block.is_error ? "Error" : "Result", text: resultOf(block.content), isError: block.is_error }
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

/** The `last` entries of a history. They are numbered afresh, since a compaction frees an entry's own number. */
export const dialogOfTimeline = ({ entries, compactions }: Timeline, last: number): Dialog => {
  const skipped = Math.max(0, entries.length - last)
  const compacted = new Set(compactions.flatMap(({ replaced }) => replaced))
  const messages = entries.slice(skipped).map(({ entry, timestamp }, index): Message => {
    const number = skipped + index + 1
    const message = messageOfEntry(entry)
    return {
      ...message,
      number,
      timestamp: message.timestamp ?? timestamp,
      isCompacted: compacted.has(number - 1),
      compactions: compactions
        .filter(({ after }) => Math.max(1, after) === number)
        .map(({ summaries, replaced }) => ({
          summaries: labelled("Summary", summaries),
          replaced: replaced.map((at) => at + 1),
        })),
    }
  })
  return { documents: [], messages, total: entries.length }
}
