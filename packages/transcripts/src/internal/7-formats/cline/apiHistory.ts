import type { Draft } from "../../8-dialog/transcripts.ts"
import { type Fields, fieldsOf, wordOf } from "../../fields.ts"
import type { LogFormat } from "../Format.ts"
import { Log } from "../Log.ts"
import { partsOf, replyIn, speakerOf, textIn, wordsOf } from "../shared/messages.ts"
import { edits, patches, runs, toolsThatAct } from "../shared/tools.ts"
import { type Call, splitReply, spokenIn, typedIn, typedInResult } from "./apiWords.ts"
import { statusOf, taskAt } from "./task.ts"

const editors = ["write_to_file", "replace_in_file", "apply_diff", "insert_content", "search_and_replace", "edit_file"]
const actionOf = toolsThatAct({
  ...Object.fromEntries(editors.map((name) => [name, edits("path", "file_path", "absolutePath")])),
  apply_patch: patches,
  execute_command: runs("command"),
})

/** Such as `[read_file for 'a.ts'] Result:`. The result follows in the same block, or in the next. */
const resultHeading = /^\[(\w+)(?: for .*?)?\] Result:\s*/s

class ApiHistory extends Log {
  /** The calls of the last reply that have no result yet. */
  private calls: Array<Call> = []

  push(message: Fields): void {
    const speaker = speakerOf(message.role)
    if (message.isSummary || message.isTruncationMarker) this.dialog.drop("injected")
    else if (speaker === "assistant") this.readReply(message)
    else if (speaker === "user") this.readUserMessage(message)
    else this.dialog.drop("other")
  }

  end(): Draft {
    return taskAt(this.place, this.dialog)
  }

  private readReply({ content, ts }: Fields): void {
    const { words, calls } = splitReply(replyIn(content, this.dialog))
    const nativeCalls = partsOf(content)
      .filter(({ type }) => wordOf(type) === "tool_use")
      .map(({ id, name, input }) => ({ id, name, input: fieldsOf(input) }))
    this.calls = [...nativeCalls, ...calls]
    this.dialog.say("assistant", words.trim(), ts)
    for (const call of this.calls) this.dialog.sayUnlessJustSaid(spokenIn(call), ts)
  }

  private readUserMessage({ content, ts }: Fields): void {
    const blocks = [...partsOf(content)].reverse()
    for (let block = blocks.pop(); block !== undefined; block = blocks.pop()) {
      const isNativeResult = wordOf(block.type) === "tool_result"
      const text = textIn(isNativeResult ? block.content : block).trimStart()
      const [heading = "", name] = resultHeading.exec(text) ?? []
      const result = text.slice(heading.length)
      if (isNativeResult) this.readResult(this.takeCall("id", block.tool_use_id), result, ts)
      else if (name !== undefined) this.readResult(this.takeCall("name", name), result || textIn(blocks.pop()), ts)
      else this.readText(text, ts)
    }
  }

  private takeCall(key: "id" | "name", value: unknown): Call {
    const place = this.calls.findIndex((call) => call[key] === value)
    const [call] = place < 0 ? [] : this.calls.splice(place, 1)
    return call ?? { name: value, input: {} }
  }

  private readResult(call: Call, result: string, time: unknown): void {
    const [firstLine = ""] = result.split("\n", 1)
    this.dialog.actions.add(actionOf(call.name, call.input), { status: statusOf(firstLine), output: result })
    this.dialog.say("user", typedInResult(call, result), time)
    this.dialog.drop("toolResults")
  }

  private readText(text: string, time: unknown): void {
    const typed = typedIn(text)
    if (typed === "") this.dialog.drop("injected")
    else this.dialog.say("user", typed, time)
  }
}

/** A task's `api_conversation_history.json`: Anthropic's messages, in which the person's words are the rare part. */
export const clineApiHistory: LogFormat<"cline"> = {
  name: "cline",
  kind: "log",
  recognises: ({ role, content }) =>
    speakerOf(role) === "user" &&
    partsOf(content).some((part) => /^<(?:task>|user_message>|explicit_instructions )/.test(wordsOf(part) ?? "")) &&
    /^<environment_details>/m.test(textIn(content)),
  open: (warn, place) => new ApiHistory(warn, place),
}
