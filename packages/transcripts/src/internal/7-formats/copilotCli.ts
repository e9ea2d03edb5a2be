import type { Outcome } from "../8-dialog/Actions.ts"
import type { Draft } from "../8-dialog/transcripts.ts"
import { type Fields, fieldsOf, listOf, parseJson, textOf, wordOf } from "../fields.ts"
import type { LogFormat } from "./Format.ts"
import { Log } from "./Log.ts"
import { replyIn } from "./shared/messages.ts"
import { questionsIn, wordsAfter } from "./shared/questions.ts"
import { edits, patches, readsOutput, runs, toolsThatAct } from "./shared/tools.ts"

const actionOf = toolsThatAct({
  create: edits("path"),
  edit: edits("path"),
  apply_patch: patches,
  bash: runs("command"),
  powershell: runs("command"),
  read_bash: readsOutput,
  read_powershell: readsOutput,
})

const isStart = ({ type, data }: Fields): boolean => wordOf(type) === "session.start" && "sessionId" in fieldsOf(data)

const outcomeOf = ({ success, result, error, shellExecution }: Fields): Outcome => {
  const { code } = fieldsOf(error)
  if (code === "rejected" || code === "denied") return { status: "refused" }
  const hasFailed = success === false || Boolean(fieldsOf(shellExecution).exitCode)
  return { status: hasFailed ? "failed" : "done", output: textOf(fieldsOf(result).content) }
}

/** The session's name in `workspace.yaml`, if it stands on one line. */
const titleIn = (yaml: string): string | undefined => {
  const [, value = ""] = /^name: (.*)/m.exec(yaml) ?? /^summary: (.*)/m.exec(yaml) ?? []
  if (value.startsWith('"')) return textOf(parseJson(value))
  if (value.startsWith("'")) return textOf(value.trim().slice(1, -1).replaceAll("''", "'"))
  return /^[|>]/.test(value) ? undefined : textOf(value.trim())
}

class EventLog extends Log {
  private start: Fields = {}
  private branch: string | undefined
  /** The ids of the calls that asked the person something, and have no answer yet. */
  private readonly openQuestions = new Set<unknown>()

  override endsBefore(event: Fields): boolean {
    return isStart(event) && fieldsOf(event.data).sessionId !== this.start.sessionId
  }

  push(event: Fields): void {
    const type = wordOf(event.type)
    const data = fieldsOf(event.data)
    const { actions } = this.dialog
    if (isStart(event)) this.start = data
    const context = type === "session.context_changed" ? data : fieldsOf(data.context)
    this.dialog.enter(context.cwd)
    this.branch = textOf(context.branch) ?? this.branch
    if (type === "tool.execution_start") actions.start(data.toolCallId, actionOf(data.toolName, data.arguments))
    if (type === "tool.execution_complete") actions.finish(data.toolCallId, () => outcomeOf(data))
    if (type === "session.shutdown") actions.add({ files: listOf(fieldsOf(data.codeChanges).filesModified) })

    // What a sub-agent does counts as the session's, but what it says does not.
    if (event.agentId || data.parentToolCallId) this.dialog.drop("other")
    else this.readWords(type, data, event.timestamp)
  }

  end(): Draft {
    const { dialog, place, start, branch } = this
    const { cwd, repository, repositoryHost = "github.com" } = fieldsOf(start.context)
    const sessionId = textOf(start.sessionId)
    // VS Code writes each of its chats a second time in this format.
    const hasTwin =
      "vscodeVersion" in start && place.list("../../chatSessions").some((name) => name.startsWith(`${sessionId}.`))
    if (hasTwin) dialog.truncate(0, "other")
    return {
      dialog,
      sessionId,
      branch,
      title: place.stem === "events" ? titleIn(place.text("workspace.yaml") ?? "") : undefined,
      timestamp: dialog.timeOf(start.startTime),
      cwd: textOf(cwd),
      remote: textOf(repository) && `https://${textOf(repositoryHost)}/${textOf(repository)}`,
    }
  }

  private readWords(type: string, data: Fields, time: unknown): void {
    const { dialog } = this
    const result = fieldsOf(data.result)
    switch (type) {
      case "user.message": {
        const isTyped = !data.isAutopilotContinuation && (!data.source || data.source === "user")
        return isTyped ? dialog.say("user", textOf(data.content) ?? "", time) : dialog.drop("injected")
      }
      case "assistant.message":
        if (data.reasoningText) dialog.drop("reasoning")
        return dialog.say("assistant", replyIn(data.content, dialog).trim(), time)
      case "tool.execution_start":
        if (data.toolName === "ask_user") this.ask(data, time)
        return dialog.drop("toolCalls")
      case "tool.execution_complete": {
        const answer = this.openQuestions.delete(data.toolCallId) ? textOf(result.content) : undefined
        dialog.say("user", wordsAfter(/^User (?:responded|selected): ?/, answer ?? ""), time)
        return dialog.drop("toolResults")
      }
      case "permission.completed":
        return dialog.say("user", textOf(result.feedback) ?? "", time)
      case "session.task_complete":
        return dialog.sayUnlessJustSaid(textOf(data.summary) ?? "", time)
      default:
        return dialog.drop(type.startsWith("system.") ? "injected" : "other")
    }
  }

  private ask(call: Fields, time: unknown): void {
    const input = fieldsOf(call.arguments)
    this.openQuestions.add(call.toolCallId)
    this.dialog.say("assistant", questionsIn(input) || (textOf(input.message) ?? ""), time)
  }
}

/** The `events.jsonl` of GitHub Copilot CLI. */
export const copilotCli: LogFormat<"copilot-cli"> = {
  name: "copilot-cli",
  kind: "log",
  recognises: isStart,
  open: (warn, place) => new EventLog(warn, place),
}
