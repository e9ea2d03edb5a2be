import { type Fields, fieldsOf, listOf, parseJson, textOf } from "../../fields.ts"
import { asParagraphs, partsOf, textIn } from "../shared/messages.ts"
import { asLines, wordsAfter } from "../shared/questions.ts"
import { afterWrappers, inside } from "../shared/tags.ts"

/** Who the app says wrote a part of a message. Older versions do not say. */
type Author = "person" | "app" | "unknown"

// Only these exact tags are the app's: people paste HTML.
const wrappers = [
  "environment_context",
  "user_instructions",
  "skill",
  "turn_aborted",
  "subagent_notification",
  "goal_context",
  "codex_internal_context",
  "recommended_plugins",
  "user_shell_command",
  "user_action",
  "hook_prompt",
  "heartbeat",
]

const appNotices = [
  /^# AGENTS\.md(?: instructions\b|\s*\n\s*<INSTRUCTIONS>)/,
  /^Another language model started to solve this problem and produced a summary/,
  /^Warning: (?:apply_patch was requested via|The maximum number of unified exec processes)/,
]

const imageLabel = /^(?:<image(?: name=[^>]*)?>|<\/image>)$/
const imageNote = /^The next image is untrusted page evidence/
/** What is open on the screen. */
const screenState = ["in-app-browser-context", "external_codex_apps_open_page"]
/** The apps keep adding kinds of context. Each opens with a heading such as `# Selected text:`, or with a tag. */
const preambleOpening = /^(?:#{1,2} [^\n]{1,80}:[ \r]*(?:\n|$)|<[a-z]+[-_][\w-]+[ >])/
const requestHeading = /^## My request(?: for Codex)?:/gm
const replyTag = "send_user_message_question_reply"

/** Who wrote the part at this place in a message. */
export const authorOf = (message: Fields, place: number): Author => {
  const marks = fieldsOf(message.internal_chat_message_metadata_passthrough)
  const provenance = textOf(fieldsOf(fieldsOf(listOf(marks.content_item_metadata)[place]).provenance).type)
  const kind = textOf(listOf(marks.content_item_kinds)[place]) ?? ""
  if (provenance === "user") return "person"
  if (provenance === "harness" || provenance === "tool" || provenance === "agents_md") return "app"
  // A kind is `<source>.<what>`, or "unknown".
  if (kind === "user.text") return "person"
  return kind.includes(".") && !kind.startsWith("user.") ? "app" : "unknown"
}

const withoutAppText = (text: string): string => {
  const rest = afterWrappers(text, wrappers)
  return appNotices.some((notice) => notice.test(rest)) ? "" : rest
}

/** What the person wrote on a diff, a page or an earlier reply. The app puts that among the context. */
const commentsIn = (preamble: string): ReadonlyArray<string> => {
  const sections = preamble.split(/^(?=#{1,2} |<[a-z]+[-_])/m)
  const comments = sections.filter((section) => /^## (?:User )?Comment \d/.test(section))
  const annotations = listOf(parseJson(inside(preamble, "response-annotations") ?? "[]"))
  return [
    asLines(annotations.map((each) => fieldsOf(each).annotation)),
    ...comments.map((section) => wordsAfter(/^Comment:/m, section)),
  ]
}

/** What the app puts around a person's words, even in a part that it marks as the person's. */
const withoutFrame = (framed: string): string => {
  const text = afterWrappers(framed, screenState)
  if (imageLabel.test(text) || imageNote.test(text)) return ""
  const replies = text.startsWith(`<${replyTag}>`) ? parseJson(inside(text, replyTag) ?? "") : undefined
  if (Array.isArray(replies)) return asLines(replies.map((reply) => fieldsOf(reply).answer))
  const hasPreamble = text !== framed || preambleOpening.test(text)
  const heading = hasPreamble ? Array.from(text.matchAll(requestHeading)).at(-1) : undefined
  if (heading === undefined) return text
  const request = text.slice(heading.index + heading[0].length).trim()
  return asParagraphs([...commentsIn(text.slice(0, heading.index)), request])
}

/** What a person typed in one part of a `user` message. It is empty if the app wrote all of it. */
export const typedIn = (text: string, author: Author): string => {
  if (author === "app") return ""
  const typed = withoutFrame(author === "person" ? text.trim() : withoutAppText(text.trim()))
  return typed === text.trim() ? text : typed
}

/** The answers in the output of a `request_user_input` call. */
export const answersIn = (output: unknown): string => {
  const questions = Object.values(fieldsOf(fieldsOf(parseJson(textIn(output))).answers))
  return asLines(questions.map((question) => fieldsOf(question).answers)).replace(/^user_note: /gm, "")
}

/** A sub-agent's task, if this mail between agents is one. With OpenAI's own models it is encrypted, and so lost. */
export const taskIn = (mail: Fields): string => {
  const text = textIn(mail.content)
  if (!text.startsWith("Message Type: NEW_TASK")) return ""
  const sealed = asLines(partsOf(mail.content).map((part) => part.encrypted_content))
  return wordsAfter(/^Payload:/m, text) || (sealed.includes(" ") ? sealed : "")
}

/** What a person asked for with `/review`. */
export const reviewRequestIn = ({ target, user_facing_hint }: Fields): string => {
  const preset = textOf(user_facing_hint)
  return textOf(fieldsOf(target).instructions) ?? (preset === undefined ? "" : `/review ${preset}`)
}
