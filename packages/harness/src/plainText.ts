// A dialog as plain text, for a program or a compactor, which has no tools of the agent's.
import type { Block, Entry } from "forkleaf/core"
import { isText, isToolResult, isToolUse } from "#core/context/Block"
import { asText } from "#core/input/json"
import { describe, resultPart } from "#core/prompts/parts"

export type Section = readonly [title: string, text: string]

const textOf = (block: Block): string => {
  if (isText(block)) return block.text
  if (isToolUse(block)) return `(calls ${block.name} with ${JSON.stringify(block.input)})`
  if (!isToolResult(block)) return ""
  // An image is named, and its bytes are left out.
  const text = resultPart(block, "", "").output?.map(describe).join("\n") ?? asText(block.content)
  return block.is_error === true ? `(failed) ${text}` : text
}

export const sectionOf = (entry: Entry): Section => {
  if (entry.kind === "message") return [entry.sender === "user" ? "User" : `Message from ${entry.sender}`, entry.text]
  return [entry.kind === "model" ? "Assistant" : "Tool results", entry.content.map(textOf).join("\n").trim()]
}

/** Each under its title. Those that are empty are left out. */
export const printSections = (sections: ReadonlyArray<Section>): string =>
  sections
    .filter(([, text]) => text.trim() !== "")
    .map(([title, text]) => `# ${title}\n\n${text.trimEnd()}\n`)
    .join("\n")
