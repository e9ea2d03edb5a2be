import type { Action } from "../../8-dialog/Actions.ts"
import type { Draft } from "../../8-dialog/transcripts.ts"
import { type Fields, fieldsOf, parseJson, textOf, wordOf } from "../../fields.ts"
import type { LogFormat } from "../Format.ts"
import { Log } from "../Log.ts"
import { replyIn } from "../shared/messages.ts"
import { statusOf, taskAt } from "./task.ts"

const editingTools = /^(?:editedExistingFile|newFileCreated|fileDeleted|appliedDiff|insertContent|searchAndReplace)$/

const actionOf = (kind: string, text: string): Action | undefined => {
  // Cline adds this mark to a command that needs approval.
  if (kind === "command") return { commands: [text.replace(/REQ_APP$/, "")] }
  const { tool, path } = fieldsOf(parseJson(text))
  return editingTools.test(textOf(tool) ?? "") ? { files: [path] } : undefined
}

/** A question or a plan is JSON, with the choices beside it. Older versions have only its text. */
const questionIn = (text: string): string => {
  const value = text.startsWith("{") ? parseJson(text) : undefined
  const { question, response } = fieldsOf(value)
  return value === undefined ? text : (textOf(question) ?? textOf(response) ?? "")
}

/** A call stays open until the next one, or the next request to the model, which holds its result. */
interface OpenCall {
  readonly action: Action | undefined
  output: string | undefined
  /** The person typed something in place of pressing a button. */
  wasAnswered: boolean
}

class ScreenLog extends Log {
  private call: OpenCall | undefined
  private isFirst = true
  /** Where the turns of an entry that is still being written start, if it is the last. */
  private partialFrom: number | undefined

  push(entry: Fields): void {
    const kind = wordOf(entry.say ?? entry.ask)
    const text = textOf(entry.text) ?? ""
    this.partialFrom = entry.partial === true ? this.dialog.turns.length : undefined
    this.readWords(this.isFirst && kind === "text" ? "task" : kind, text, entry.ts)
    this.followCall(kind, text)
    this.isFirst = false
  }

  end(): Draft {
    if (this.call?.output !== undefined) this.endCall("")
    if (this.partialFrom !== undefined) this.dialog.truncate(this.partialFrom, "other")
    return taskAt(this.place, this.dialog)
  }

  private readWords(kind: string, text: string, time: unknown): void {
    const { dialog } = this
    switch (kind) {
      case "task":
      case "user_feedback":
        return dialog.say("user", text, time)
      case "text":
        return dialog.say("assistant", replyIn(text, dialog).trim(), time)
      case "completion_result":
        // Cline adds this mark if there are changes to show.
        return dialog.sayUnlessJustSaid(text.replace(/HAS_CHANGES$/, ""), time)
      case "followup":
      case "plan_mode_respond":
        return dialog.say("assistant", questionIn(text), time)
      case "tool":
      case "command":
        return dialog.drop("toolCalls")
      default:
        return dialog.drop(kind === "reasoning" ? "reasoning" : "other")
    }
  }

  private followCall(kind: string, text: string): void {
    const { call } = this
    if (kind === "tool" || kind === "command") {
      this.endCall("")
      this.call = { action: actionOf(kind, text), output: undefined, wasAnswered: false }
    }
    if (call === undefined) return
    if (kind === "command_output") call.output = `${call.output ?? ""}${text}\n`
    else if (kind === "user_feedback") call.wasAnswered = true
    else if (kind === "diff_error" || kind === "resume_task") this.call = undefined
    else if (kind === "api_req_started") this.endCall(textOf(fieldsOf(parseJson(text)).request) ?? "")
  }

  private endCall(request: string): void {
    const { call } = this
    if (call === undefined) return
    // Words may come with an approval too, but the request then has the tool's result.
    const wasTurnedDown = call.wasAnswered && !request.includes("] Result:")
    const reported = wasTurnedDown ? "refused" : statusOf(request)
    const status = call.output === undefined ? reported : "done"
    this.dialog.actions.add(call.action, { status, output: call.output })
    this.call = undefined
  }
}

/** A task's `ui_messages.json`, which is what Cline and Roo Code showed on the screen. */
export const clineScreenLog: LogFormat<"cline"> = {
  name: "cline",
  kind: "log",
  recognises: (entry) =>
    "ts" in entry && ["say", "ask"].some((type) => wordOf(entry.type) === type && textOf(entry[type])),
  open: (warn, place) => new ScreenLog(warn, place),
}
