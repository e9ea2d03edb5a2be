import type { Outcome } from "../../8-dialog/Actions.ts"
import type { Dialog } from "../../8-dialog/Dialog.ts"
import { millisOf } from "../../8-dialog/time.ts"
import type { Draft } from "../../8-dialog/transcripts.ts"
import { type Fields, fieldsOf, listOf, textOf, wordOf } from "../../fields.ts"
import type { Place } from "../../Place.ts"
import type { ConversationFormat } from "../Format.ts"
import { asParagraphs, kindOf, partsOf, replyIn, speakerOf, textIn, wordsOf } from "../shared/messages.ts"
import { asLines, questionsIn } from "../shared/questions.ts"
import { cutElements, cutSpans } from "../shared/tags.ts"
import { commandText, edits, patches, toolsThatAct } from "../shared/tools.ts"

/** A command is a text, or a program with its `args`. */
const commandOf = (given: unknown): unknown =>
  textOf(given) ?? commandText([fieldsOf(given).command, ...listOf(fieldsOf(given).args)])

const actionOf = toolsThatAct({
  editor: edits("path"),
  apply_patch: patches,
  run_commands: ({ commands }) => ({ commands: [commands].flat().map(commandOf) }),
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

/** `openQuestions` holds the ids of the calls that asked the person something, and have no answer yet. */
const readReply = ({ content, ts }: Fields, openQuestions: Set<unknown>, dialog: Dialog): void => {
  dialog.say("assistant", replyIn(content, dialog).trim(), ts)
  for (const { id, name, input } of partsOf(content)) {
    dialog.actions.start(id, actionOf(name, input))
    if (name === "submit_and_exit") dialog.sayUnlessJustSaid(textOf(fieldsOf(input).summary) ?? "", ts)
    if (name === "ask_question") {
      dialog.say("assistant", questionsIn(fieldsOf(input)), ts)
      openQuestions.add(id)
    }
  }
}

const readUserMessage = ({ content, ts }: Fields, openQuestions: Set<unknown>, dialog: Dialog): void => {
  const typed = partsOf(content).map((part) => {
    const text = wordsOf(part)
    if (text !== undefined) return typedIn(text)
    dialog.drop(kindOf(wordOf(part.type)))
    dialog.actions.finish(part.tool_use_id, () => outcomeOf(part))
    const isAnswer = openQuestions.delete(part.tool_use_id) && !part.is_error
    return isAnswer ? textIn(part.content) : ""
  })
  dialog.say("user", asParagraphs(typed), ts)
}

const isAppsOwn = ({ metadata }: Fields): boolean =>
  fieldsOf(metadata).displayRole === "system" || fieldsOf(metadata).kind === "compaction_summary"

const readMessages = (messages: ReadonlyArray<Fields>, forkedAt: unknown, dialog: Dialog): void => {
  const openQuestions = new Set<unknown>()
  for (const message of messages) {
    const speaker = isAppsOwn(message) ? undefined : speakerOf(message.role)
    if (speaker === "assistant") readReply(message, openQuestions, dialog)
    else if (speaker === "user") readUserMessage(message, openQuestions, dialog)
    else dialog.drop("injected")
    // A fork's copies keep their times.
    if (millisOf(message.ts) < millisOf(forkedAt)) dialog.markInherited()
  }
}

const readSession = (file: Fields, dialog: Dialog, place: Place): Draft => {
  const name = place.stem.replace(/\.messages$/, "")
  // A sub-agent's file is in its parent's folder, with the parent's manifest.
  const manifest = fieldsOf(place.json(`${place.folderNames[0]}.json`) ?? place.json(`${name}.json`))
  const metadata = fieldsOf(manifest.metadata)
  const isLead = file.agent === "lead"
  const fork = fieldsOf(isLead && metadata.fork)
  readMessages(listOf(file.messages).map(fieldsOf), fork.forkedAt, dialog)

  const timestamp = dialog.timeOf(manifest.started_at ?? file.updated_at)
  const session = { dialog, timestamp, sessionId: textOf(file.sessionId), cwd: textOf(manifest.cwd) }
  if (!isLead) {
    const lead = textOf(manifest.session_id) ?? session.sessionId
    return { ...session, sessionId: `${lead}/${name}`, parentSessionId: lead }
  }
  const parent = textOf(fork.forkedFromSessionId)
  const isParentAtHand = parent !== undefined && place.has(`../${parent}/${parent}.messages.json`)
  return { ...session, title: textOf(metadata.title), parentSessionId: parent, isParentAtHand }
}

/** The `<id>.messages.json` of newer versions of Cline. Its manifest, `<id>.json`, is beside it. */
export const clineSession: ConversationFormat<"cline"> = {
  name: "cline",
  kind: "conversation",
  recognises: (file) =>
    "version" in file && typeof file.agent === "string" && "sessionId" in file && Array.isArray(file.messages),
  read: readSession,
}
