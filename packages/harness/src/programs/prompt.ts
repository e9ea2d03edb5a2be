// What a program is told, as plain text.
import * as Schema from "effect/Schema"
import type { AgentContext } from "forkleaf/core"
import { printSections, type Section, sectionOf } from "../plainText.ts"
import { ownEntries } from "../transcript.ts"

/** All that a model would be shown. With nothing but a goal, it is just the goal. */
export const wholePrompt = (context: AgentContext): string => {
  const { soul, pins, summaries, skills, goal, inherited, transcript } = context
  const own = ownEntries(context)
  const titled = (kind: string, documents: AgentContext["pins"]) =>
    documents.map(({ name, text }): Section => [`${kind}: ${name}`, text])
  const all: ReadonlyArray<Section> = [
    ["Soul", soul],
    ...titled("Pin", pins),
    ...titled("Summary", summaries),
    ...titled("Skill", skills),
    ["Your parent's goal", inherited?.goal ?? ""],
    ...transcript.slice(0, transcript.length - own.length).map(sectionOf),
    ["Goal", goal],
    ...own.map(sectionOf),
  ]
  // A document with a NUL is binary, such as a skill's image.
  const sections = all.filter(([, text]) => text.trim() !== "" && !text.includes("\0"))
  return sections.every(([title]) => title === "Goal") ? goal : printSections(sections)
}

/** An answer notes the last entry that its program saw, if a message arrived while it ran. */
const hasSeen = Schema.is(Schema.Struct({ sawThrough: Schema.Number }))

/** The messages that no answer has seen, or else the goal. */
export const unansweredPrompt = (context: AgentContext): string => {
  const entries = ownEntries(context)
  const answer = entries.findLast((entry) => entry.kind === "model")
  const seen = hasSeen(answer?.usage) ? answer.usage.sawThrough : (answer?.seq ?? -1)
  const messages = entries.flatMap((entry) => (entry.kind === "message" && entry.seq > seen ? [entry.text] : []))
  return messages.length === 0 ? context.goal : messages.join("\n\n")
}
