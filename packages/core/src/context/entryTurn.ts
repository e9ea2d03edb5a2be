import type * as DateTime from "effect/DateTime"
import type { Turn } from "../Conversation.ts"
import { asText } from "../input/json.ts"
import { isText, isToolResult, isToolUse } from "./Block.ts"
import type { Entry } from "./Entry.ts"

/** An entry as a turn of a conversation. `committedAt` is its time, unless it is a message that states its own. */
export const entryToTurn = (entry: Entry, committedAt: DateTime.Utc): Turn => {
  if (entry.kind === "message")
    return { role: "user", content: entry.text, timestamp: entry.depositedAt ?? committedAt }
  if (entry.kind === "tool") {
    const results = entry.content.filter(isToolResult).map(({ content }) => asText(content))
    return { role: "tool", content: results.join("\n\n"), timestamp: committedAt }
  }
  const calls = entry.content.filter(isToolUse)
  const texts = entry.content.filter(isText).map(({ text }) => text)
  return {
    role: "assistant",
    content: texts.join("\n\n"),
    ...(calls.length > 0 && { toolCallsJson: JSON.stringify(calls) }),
    timestamp: committedAt,
  }
}
