// opencode 2 has one object for each message, parts included. It becomes the message that version 1 would have had.
import { type Fields, fieldsOf, listOf, textOf, wordOf } from "../../fields.ts"
import { textIn } from "../shared/messages.ts"
import { cutElements } from "../shared/tags.ts"
import type { Message } from "./session.ts"

const subAgentNote = /^You are a subagent spawned by another session\.\n/

/** An error as version 1 words it. If the person refused a call and said why, that is the error's whole message. */
const errorIn = ({ type, message }: Fields): string => {
  const text = textOf(message) ?? ""
  const refusal = "The user rejected permission"
  if (wordOf(type) !== "permission.rejected") return text.startsWith("The user declined") ? refusal : text
  const isRule = /^Permission (?:denied|\S+ needs approval)/.test(text)
  return isRule ? refusal : `${refusal} with the following feedback: ${text}`
}

const partOf = (part: Fields): Fields => {
  if (wordOf(part.type) !== "tool") return part
  const state = fieldsOf(part.state)
  return {
    ...part,
    tool: part.name,
    state: { ...state, output: textIn(state.content), error: errorIn(fieldsOf(state.error)) },
  }
}

/** A command that the person typed after `!`. */
const shellPart = ({ command, status, exit, output }: Fields): Fields => ({
  type: "tool",
  tool: "shell",
  state: {
    status: status === "running" ? status : "completed",
    input: { command },
    output: fieldsOf(output).output,
    metadata: { exit },
  },
})

/** The message that one of version 2 stands for. */
export const fromVersion2 = (message: Fields): Message => {
  const { id, time } = message
  const from = (role: string, parts: ReadonlyArray<Fields>): Message => ({ info: { id, time, role }, parts })
  const text = textOf(message.text) ?? ""
  switch (wordOf(message.type)) {
    case "user":
      return from("user", [{ type: "text", text: cutElements(text, "file", "name").replace(subAgentNote, "") }])
    case "assistant":
      return from("assistant", listOf(message.content).map(fieldsOf).map(partOf))
    case "shell":
      return from("assistant", [shellPart(message)])
    case "location-switched":
      return { info: { id, time, role: "user", path: { cwd: fieldsOf(message.location).directory } }, parts: [] }
    default:
      return from("user", [{ type: text === "" ? message.type : "text", synthetic: true }])
  }
}
