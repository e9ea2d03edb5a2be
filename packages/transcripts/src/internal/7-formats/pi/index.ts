import type { Outcome } from "../../8-dialog/Actions.ts"
import type { Dialog } from "../../8-dialog/Dialog.ts"
import { millisOf } from "../../8-dialog/time.ts"
import type { Draft } from "../../8-dialog/transcripts.ts"
import { type Fields, fieldsOf, textOf, wordOf } from "../../fields.ts"
import type { LogFormat } from "../Format.ts"
import { Log } from "../Log.ts"
import { joinWords, partsOf, replyIn, textIn } from "../shared/messages.ts"
import { cutElements } from "../shared/tags.ts"
import { edits, runs, toolsThatAct } from "../shared/tools.ts"
import { Entries } from "./Entries.ts"

const actionOf = toolsThatAct({ write: edits("path"), edit: edits("path"), bash: runs("command") })

const otherEntries = /^(?:\w+_change|session_info|label|compaction|branch_summary|custom|custom_message)$/

const isHeader = ({ type, id, cwd }: Fields): boolean =>
  wordOf(type) === "session" && typeof id === "string" && typeof cwd === "string"

/** Attached files, and the text of a skill that the person called, stand before the person's words. */
const typedIn = (prompt: string): string => {
  const words = cutElements(cutElements(prompt, "file", "name"), "skill", "name")
  const skill = /^<skill name="([^"]+)"/.exec(prompt)?.[1]
  return words === "" && skill !== undefined ? `/skill:${skill}` : words
}

const outcomeOf = ({ isError, content }: Fields): Outcome => ({
  status: isError === true ? "failed" : "done",
  output: textIn(content),
})

const readMessage = (message: Fields, time: unknown, dialog: Dialog): void => {
  switch (wordOf(message.role)) {
    case "user": {
      const words = joinWords("user", message.content, dialog)
      const typed = typedIn(words)
      if (typed !== words) dialog.drop("injected")
      return dialog.say("user", typed, time)
    }
    case "assistant":
      for (const part of partsOf(message.content)) dialog.actions.start(part.id, actionOf(part.name, part.arguments))
      return dialog.say("assistant", replyIn(message.content, dialog).trim(), time)
    case "toolresult":
      dialog.actions.finish(message.toolCallId, () => outcomeOf(message))
      return dialog.drop("toolResults")
    case "bashexecution":
      dialog.actions.add(
        { commands: [message.command] },
        { status: message.exitCode ? "failed" : "done", output: textOf(message.output) },
      )
      return dialog.drop("toolResults")
    default:
      return dialog.drop("injected")
  }
}

class SessionLog extends Log {
  private readonly entries = new Entries()
  private header: Fields | undefined
  private title: string | undefined
  /** Other apps open their logs with the same header. */
  private hasMessage = false
  private hasUnknownEntry = false

  override endsBefore(record: Fields): boolean {
    return isHeader(record)
  }

  push(entry: Fields): void {
    const { dialog, header } = this
    if (header === undefined) {
      this.header = entry
      return
    }
    const type = wordOf(entry.type)
    const message = fieldsOf(entry.message)
    const isMessage = type === "message" && "role" in message
    this.hasMessage ||= isMessage
    this.hasUnknownEntry ||= !isMessage && !otherEntries.test(type)

    if (isMessage) readMessage(message, entry.timestamp, dialog)
    else dialog.drop(type === "compaction" || type === "branch_summary" ? "injected" : "other")
    if (type === "session_info") this.title = textOf(entry.name)
    this.entries.add(entry.id, entry.parentId, dialog)
    // A fork's copies keep their times.
    if (this.parentPath && millisOf(entry.timestamp) < millisOf(header.timestamp)) dialog.markInherited()
  }

  end(): Draft | undefined {
    if (this.hasUnknownEntry && !this.hasMessage) return undefined
    const { dialog, title, header = {} } = this
    this.entries.dropAbandoned(dialog)
    const timestamp = dialog.timeOf(header.timestamp)
    const session = { dialog, title, timestamp, sessionId: textOf(header.id), cwd: textOf(header.cwd) }
    return dialog.inheritedTurns > 0 ? { ...session, ...this.parent() } : session
  }

  private get parentPath(): string | undefined {
    return textOf(this.header?.parentSession ?? this.header?.branchedFrom)
  }

  /** The parent is named by its path, which is out of date if the home folder has moved. */
  private parent(): Pick<Draft, "parentSessionId" | "isParentAtHand"> {
    const path = this.parentPath ?? ""
    const [file = "", folder = ""] = path.split(/[/\\]/).reverse()
    return {
      parentSessionId: /([^_]+)\.jsonl$/.exec(file)?.[1],
      isParentAtHand: [file, `../${folder}/${file}`, path].some((each) => this.place.has(each)),
    }
  }
}

/** pi's session files. */
export const pi: LogFormat<"pi"> = {
  name: "pi",
  kind: "log",
  recognises: isHeader,
  open: (warn, place) => new SessionLog(warn, place),
}
