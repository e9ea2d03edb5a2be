// Cursor's `.txt` transcripts become the records that its JSON Lines have. Nothing in them is escaped.
import { type Fields, parseJson } from "../../fields.ts"

/** Whether a text opens with a prompt, as against YAML that has the key `user`. */
export const isTextTranscript = (opening: string): boolean =>
  /^\s*user: *[\r\n]+(?:<[a-z_]+>|\[Image\]|\S.*[\r\n]assistant: *[\r\n])/is.test(opening)

interface Message {
  readonly role: string
  readonly lines: Array<string>
}

/** A message opens with its role, after an empty line. Within these elements, such a line is only quoted. */
const element = /^<(user_query|attached_files|think)>/

const messagesIn = (lines: ReadonlyArray<string>): ReadonlyArray<Message> => {
  const messages: Array<Message> = []
  let openTag: string | undefined
  for (const [place, line] of lines.entries()) {
    const mayOpenMessage = openTag === undefined && (lines[place - 1] ?? "").trim() === ""
    const role = mayOpenMessage ? /^(user|assistant): *$/i.exec(line)?.[1]?.toLowerCase() : undefined
    if (role === undefined) messages.at(-1)?.lines.push(line)
    else messages.push({ role, lines: [] })
    openTag ??= element.exec(line)?.[1]
    if (line.includes(`</${openTag}>`)) openTag = undefined
  }
  return messages
}

/**
 * Nothing marks the end of `[Thinking]`. But its paragraphs have empty lines between them, and the reply starts on the
 * very next line: so at the first line of prose, outside code, that directly follows the end of a sentence.
 */
const wordsAfterThinking = (text: string): string => {
  const lines = text.split("\n")
  let isInCode = false
  for (const [place, line] of lines.entries()) {
    const before = lines[place - 1] ?? ""
    if (before.startsWith("```")) isInCode = !isInCode
    const isProse = /^(?![-*+] |\d+[.)] |```)\S/.test(line)
    if (!isInCode && isProse && /[^\s:]\s*$/.test(before)) return lines.slice(place).join("\n")
  }
  return ""
}

/** Each argument is `  name: value`, and a value may go on over further lines. A list is written as JSON. */
const inputOf = (call: string): Fields => {
  const written = call.split(/^ {2}(?=[\w-]+: )/m).slice(1)
  const entries = written.map((each) => {
    const [, name = "", value = ""] = /^([\w-]+): (.*)/s.exec(each.trimEnd()) ?? []
    return [name, name === "questions" ? parseJson(value) : value] as const
  })
  // A later one of the same name is a line of some value, such as the contents of a file.
  return Object.fromEntries(entries.reverse())
}

const partsOfSection = (section: string): ReadonlyArray<Fields> => {
  const name = /^\[Tool call\] (\S+)/.exec(section)?.[1]
  if (name !== undefined) return [{ type: "tool_use", name, input: inputOf(section) }]
  if (section.startsWith("[Tool result]")) return [{ type: "tool_result" }]
  if (!section.startsWith("[Thinking]")) return [{ type: "text", text: section.trimEnd() }]
  return [{ type: "thinking" }, { type: "text", text: wordsAfterThinking(section).trimEnd() }]
}

/** The records for the lines of a transcript. */
export const recordsIn = (lines: ReadonlyArray<string>): ReadonlyArray<Fields> =>
  messagesIn(lines).map(({ role, lines: own }) => {
    const text = own.join("\n").trim()
    const content =
      role === "user" ? text : text.split(/^(?=\[(?:Thinking|Tool call|Tool result)\])/m).flatMap(partsOfSection)
    return { role, message: { content } }
  })
