import type { Outcome } from "../../8-dialog/Actions.ts"
import type { Dialog } from "../../8-dialog/Dialog.ts"
import { millisOf } from "../../8-dialog/time.ts"
import { type Fields, fieldsOf, listOf, textOf, wordOf } from "../../fields.ts"
import type { ConversationFormat } from "../Format.ts"
import { kindOf, partsOf, replyIn, speakerOf, textIn, wordsOf } from "../shared/messages.ts"
import { asLines, questionsIn } from "../shared/questions.ts"
import { cutElements, cutSpans } from "../shared/tags.ts"
import { commandText, edits, patches, toolsThatAct } from "../shared/tools.ts"

const actionOf = toolsThatAct({
  editor: edits("path"),
  apply_patch: patches,
  run_commands: ({ commands }) => ({
    commands: [commands]
      .flat()
      .map((each) => textOf(each) ?? commandText([fieldsOf(each).command, ...listOf(fieldsOf(each).args)])),
  }),
})

const typedIn = (text: string): string => {
  const rest = cutSpans(cutElements(text, "file_content", "path"), "mode_notice").trim()
  if (rest.startsWith("[SYSTEM]")) return ""
  return /^<(user_input|user_command)\b[^>]*>(.*)<\/\1>$/s.exec(rest)?.[2]?.trim() ?? rest
}

/** A result is a text, or a list with an entry for each command or file. */
const outcomeOf = ({ content, is_error }: Fields): Outcome => {
  if (is_error === true) return { status: "refused" }
  const entries = partsOf(content)
  const hasFailed = entries.some(({ success }) => success === false)
  return { status: hasFailed ? "failed" : "done", output: asLines(entries.map(({ result, text }) => result ?? text)) }
}

/** `questions` holds the ids of the calls that asked the person something. */
const readMessage = ({ role, content, ts, metadata }: Fields, questions: Set<unknown>, dialog: Dialog): void => {
  const speaker = speakerOf(role)
  const { kind, displayRole } = fieldsOf(metadata)
  if (/compaction|summary/.test(wordOf(kind)) || displayRole === "system") return dialog.drop("injected")
  if (speaker === "assistant") dialog.say("assistant", replyIn(content, dialog).trim(), ts)

  const typed: Array<string> = []
  for (const part of partsOf(content)) {
    const type = wordOf(part.type)
    const input = fieldsOf(part.input)
    if (type === "tool_use") {
      dialog.actions.start(part.id, actionOf(part.name, part.input))
      if (part.name === "submit_and_exit") dialog.sayUnlessJustSaid(textOf(input.summary) ?? "", ts)
      if (part.name === "ask_question") dialog.say("assistant", questionsIn(input), ts)
      if (part.name === "ask_question") questions.add(part.id)
    } else if (type === "tool_result") {
      dialog.actions.finish(part.tool_use_id, () => outcomeOf(part))
      if (questions.delete(part.tool_use_id) && !part.is_error) typed.push(textIn(part.content))
    } else if (speaker === "user") typed.push(typedIn(wordsOf(part) ?? ""))
    if (speaker !== "assistant" && type !== "text") dialog.drop(kindOf(type))
  }
  dialog.say("user", typed.filter((words) => words.trim() !== "").join("\n\n"), ts)
}

/** The `<id>.messages.json` of newer versions of Cline. Its manifest, `<id>.json`, is beside it. */
export const clineSession: ConversationFormat<"cline"> = {
  name: "cline",
  kind: "conversation",
  recognises: ({ version, agent, sessionId, messages }) =>
    typeof version === "number" &&
    typeof agent === "string" &&
    typeof sessionId === "string" &&
    Array.isArray(messages),
  read: (value, dialog, place) => {
    const [folder = ""] = place.folderNames
    const manifest = fieldsOf(
      place.json(`${folder}.json`) ?? place.json(`${place.stem.replace(/\.messages$/, "")}.json`),
    )
    const metadata = fieldsOf(manifest.metadata)
    const id = textOf(value.sessionId)
    const questions = new Set<unknown>()
    const isLead = value.agent === "lead"
    const fork = isLead ? fieldsOf(metadata.fork) : {}
    for (const message of listOf(value.messages).map(fieldsOf)) {
      readMessage(message, questions, dialog)
      // A fork's copies keep their times.
      if (millisOf(message.ts) < millisOf(fork.forkedAt)) dialog.markInherited()
    }
    const session = {
      dialog,
      timestamp: dialog.timeOf(manifest.started_at ?? value.updated_at),
      cwd: textOf(manifest.cwd),
    }
    if (!isLead) {
      // A sub-agent's file is in its parent's folder, and may have its parent's id.
      const parentSessionId = textOf(manifest.session_id) ?? id
      return { ...session, sessionId: `${parentSessionId}/${place.stem.replace(/\.messages$/, "")}`, parentSessionId }
    }
    const parentSessionId = textOf(fork.forkedFromSessionId)
    const isParentAtHand =
      parentSessionId !== undefined && place.has(`../${parentSessionId}/${parentSessionId}.messages.json`)
    return { ...session, sessionId: id, title: textOf(metadata.title), parentSessionId, isParentAtHand }
  },
}
