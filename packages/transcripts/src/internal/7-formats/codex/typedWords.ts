import { fieldsOf, listOf, parseJson, textOf } from "../../fields.ts"
import { afterWrappers } from "../shared/tags.ts"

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
]

const appNotices = [
  /^# AGENTS\.md(?: instructions\b|\s*\n\s*<INSTRUCTIONS>)/,
  /^Another language model started to solve this problem and produced a summary/,
  /^Warning: (?:apply_patch was requested via|The maximum number of unified exec processes)/,
]

const imageLabel = /^(?:<image(?: name=[^>]*)?>|<\/image>)$/
const editorPreamble = /^# (?:Context from my IDE setup|Files mentioned by the user):/
const requestHeading = "## My request for Codex:"

/** What a person typed in one part of a `user` message. It is empty if the app wrote all of it. */
export const typedIn = (text: string): string => {
  let rest = afterWrappers(text.trim(), wrappers)
  if (imageLabel.test(rest) || appNotices.some((notice) => notice.test(rest))) return ""
  const request = editorPreamble.test(rest) ? rest.lastIndexOf(requestHeading) : -1
  if (request >= 0) rest = rest.slice(request + requestHeading.length).trim()
  return rest === text.trim() ? text : rest
}

/** The answers in the output of a `request_user_input` call. */
export const answersIn = (output: unknown): string =>
  Object.values(fieldsOf(fieldsOf(parseJson(textOf(output) ?? "")).answers))
    .flatMap((question) => listOf(fieldsOf(question).answers))
    .flatMap((answer) => textOf(answer)?.replace(/^user_note: /, "") ?? [])
    .join("\n")
