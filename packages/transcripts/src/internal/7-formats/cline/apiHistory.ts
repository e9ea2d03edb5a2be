import { Dialog, type Warn } from "../../8-dialog/Dialog.ts"
import type { Draft } from "../../8-dialog/transcripts.ts"
import { type Fields, fieldsOf, parseJson, textOf, wordOf } from "../../fields.ts"
import type { Place } from "../../Place.ts"
import type { Log, LogFormat } from "../Format.ts"
import { partsOf, replyIn, speakerOf, textIn, wordsOf } from "../shared/messages.ts"
import { wordsAfter } from "../shared/questions.ts"
import { inside } from "../shared/tags.ts"
import { edits, patches, runs, toolsThatAct } from "../shared/tools.ts"
import { isDenial, isFailure, taskAt } from "./task.ts"

interface Call {
  readonly id?: unknown
  readonly name: unknown
  readonly input: Fields
}

const editors = ["write_to_file", "replace_in_file", "apply_diff", "insert_content", "search_and_replace", "edit_file"]
const actionOf = toolsThatAct({
  ...Object.fromEntries(editors.map((name) => [name, edits("path", "file_path", "absolutePath")])),
  apply_patch: patches,
  execute_command: runs("command"),
})

/** The tools through which the model speaks, and the argument that has its words. */
const speakingTools = new Map<unknown, string>([
  ["attempt_completion", "result"],
  ["ask_followup_question", "question"],
  ["plan_mode_respond", "response"],
])

/** Without native tool calls, a call is an element such as `<read_file>` at the start of a line, and ends the reply. */
const xmlCall = /^<([a-z]+(?:_[a-z]+)+)>\s*<[a-z_]+>/m

const splitReply = (reply: string): { readonly words: string; readonly call?: Call } => {
  const found = xmlCall.exec(reply)
  if (found === null) return { words: reply }
  const xml = reply.slice(found.index)
  const keys = ["path", "command", ...speakingTools.values()]
  const input = Object.fromEntries(keys.map((key) => [key, inside(xml, key)?.trim()]))
  // What is written to a file may have a `</path>` of its own.
  const path = /<path>([^<]*)/.exec(xml)?.[1]?.trim()
  return { words: reply.slice(0, found.index), call: { name: found[1], input: { ...input, path } } }
}

const resultHeading = /^\[(\w+)(?: for .*?)?\] Result:\s*/s
const environment = /^<environment_details>/m

/** The app's own sentences before words of the person's. */
const introduction =
  /^(?:The user denied this operation\.?\s*)?(?:(?:The user (?:provided|has provided|denied|approved)|New (?:instructions|message)|\[TASK RESUMPTION\])[^<]{0,5000})?<(task|feedback|answer|user_message)>/

/**
 * What a person typed in a text. Files hold these tags too, so they count only at its start, or after the app's
 * introduction. The contents of files that the person names follow the closing tag.
 */
const typedIn = (text: string): string => {
  if (text.startsWith('{"status"')) return textOf(fieldsOf(parseJson(text)).feedback) ?? ""
  const [opening, tag] = introduction.exec(text) ?? []
  if (opening === undefined) return ""
  const [typed = ""] = text.slice(opening.length).split(`</${tag}>`, 1)
  return typed.replaceAll(/ \(see below for (?:file|folder|site) content\)/g, "").trim()
}

class ApiHistory implements Log {
  readonly dialog: Dialog
  private readonly place: Place
  /** The calls of the last reply that have no result yet. */
  private calls: Array<Call> = []

  constructor(warn: Warn, place: Place) {
    this.dialog = new Dialog(warn)
    this.place = place
  }

  push(message: Fields): void {
    const speaker = speakerOf(message.role)
    if (message.isSummary || message.isTruncationMarker) this.dialog.drop("injected")
    else if (speaker === "assistant") this.readReply(message)
    else if (speaker === "user") this.readResultsAndPrompts(message)
    else this.dialog.drop("other")
  }

  end(): Draft {
    return taskAt(this.place, this.dialog)
  }

  private readReply({ content, ts }: Fields): void {
    const { dialog } = this
    const { words, call } = splitReply(replyIn(content, dialog))
    const native = partsOf(content).filter(({ type }) => wordOf(type) === "tool_use")
    this.calls = [
      ...native.map(({ id, name, input }) => ({ id, name, input: fieldsOf(input) })),
      ...(call ? [call] : []),
    ]
    dialog.say("assistant", words.trim(), ts)
    for (const { name, input } of this.calls) {
      const key = speakingTools.get(name)
      if (key !== undefined) dialog.sayUnlessJustSaid(textOf(input[key])?.trim() ?? "", ts)
    }
  }

  private readResultsAndPrompts({ content, ts }: Fields): void {
    /** The call whose heading was the whole of the last block. */
    let announced: Call | undefined
    for (const part of partsOf(content)) {
      const isResult = wordOf(part.type) === "tool_result"
      const text = isResult ? textIn(part.content) : (wordsOf(part) ?? "")
      const [heading = "", name] = resultHeading.exec(text) ?? []
      const body = text.slice(heading.length)
      const isItsCall = (call: Call): boolean => (isResult ? call.id === part.tool_use_id : call.name === name)
      const call = announced ?? (isResult || heading ? this.takeCall(isItsCall) : undefined)
      announced = heading && !body ? call : undefined
      if (announced === undefined) this.dialog.say("user", call ? this.readResult(call, body) : typedIn(body), ts)
      this.dialog.drop(call ? "toolResults" : "injected")
    }
  }

  private takeCall(isWanted: (call: Call) => boolean): Call {
    const place = this.calls.findIndex(isWanted)
    const [call] = place < 0 ? [] : this.calls.splice(place, 1)
    return call ?? { name: undefined, input: {} }
  }

  /** Gives the person's words in a result. That of most tools is a file or an output, unless the app says otherwise. */
  private readResult({ name, input }: Call, result: string): string {
    const opening = result.slice(0, 40)
    const status = isDenial(opening) ? "refused" : isFailure(opening) ? "failed" : "done"
    this.dialog.actions.add(actionOf(name, input), { status, output: result })
    if (speakingTools.has(name) || /^(?:The user |\{"status")/.test(result)) return typedIn(result)
    return result.startsWith("Command is still running")
      ? typedIn(wordsAfter(/^(?=The user provided the following feedback:$)/m, result))
      : ""
  }
}

/** A task's `api_conversation_history.json`: Anthropic's messages, in which the person's words are the rare part. */
export const clineApiHistory: LogFormat<"cline"> = {
  name: "cline",
  kind: "log",
  recognises: ({ role, content }) =>
    speakerOf(role) === "user" &&
    partsOf(content).some((part) => /^<(?:task|user_message)>/.test(wordsOf(part) ?? "")) &&
    environment.test(textIn(content)),
  open: (warn, place) => new ApiHistory(warn, place),
}
