import { mkdirSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"

const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("")
const roleAt = (index) => (index % 2 === 0 ? "user" : "assistant")

/** A Claude Code session file in which the user and the assistant take turns. A content is a text, or blocks. */
export const claudeSession = (sessionId, contents, fields = {}) =>
  lines(
    contents.map((content, index) => ({
      type: roleAt(index),
      uuid: `u${index}`,
      parentUuid: index === 0 ? null : `u${index - 1}`,
      sessionId,
      timestamp: new Date(Date.UTC(2025, 2, 4, 10, index)).toISOString(),
      message: {
        id: `m${index}`,
        role: roleAt(index),
        content: typeof content === "string" ? [{ type: "text", text: content }] : content,
      },
      ...fields,
    })),
  )

/** A command and its result, as two contents of a `claudeSession`. Only a command that ran is in a footprint. */
export const ranCommand = (command) => [
  [{ type: "tool_use", id: "call", name: "Bash", input: { command } }],
  [{ type: "tool_result", tool_use_id: "call", content: "Done" }],
]

export const codexSession = (id, text) =>
  lines([
    { type: "session_meta", payload: { id } },
    { type: "response_item", payload: { type: "message", role: "user", content: [{ type: "input_text", text }] } },
  ])

export const save = (path, content) => {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, content)
  return path
}

/** Input for `archive -`. */
export const turnsLine = (sessionId, texts, details = {}) =>
  lines([{ sessionId, turns: texts.map((content, index) => ({ role: roleAt(index), content })), ...details }])

export const sessionsWith = async ({ json }, word) =>
  (await json(["search", word])).hits.map(({ sessionId }) => sessionId).sort()
