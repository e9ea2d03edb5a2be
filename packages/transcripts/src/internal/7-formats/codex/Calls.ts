// Older versions show a command or a patch as a call and its output. Newer ones call them from a script, and most of
// those also show each as an event. Some write both, which does no harm, since nothing is listed twice.
import type { Action, Outcome } from "../../8-dialog/Actions.ts"
import type { Dialog } from "../../8-dialog/Dialog.ts"
import { type Fields, fieldsOf, parseJson, textOf, wordOf } from "../../fields.ts"
import { textIn } from "../shared/messages.ts"
import { pathInUri } from "../shared/paths.ts"
import { commandText, filesInPatch, patches, readsOutput, toolsThatAct } from "../shared/tools.ts"
import { callsInScript, outcomeOfScript } from "./script.ts"

/** Models also apply a patch through the shell. */
const shell = ({ cmd, command }: Fields): Action => {
  const text = commandText(cmd ?? command) ?? ""
  const isPatch = /^(?:cd \S+ && )?apply_?patch\b/.test(text)
  return isPatch ? { files: filesInPatch(text.replace("'*** ", "\n*** ")) } : { commands: [text] }
}

const script = ({ input }: Fields): Action => {
  const calls = callsInScript(textOf(input) ?? "")
  const shellCalls = calls.commands.map((command) => shell({ command }))
  return {
    files: [...calls.patches.flatMap(filesInPatch), ...shellCalls.flatMap(({ files = [] }) => files)],
    commands: shellCalls.flatMap(({ commands = [] }) => commands),
  }
}

const actionOf = toolsThatAct({
  exec: script,
  wait: readsOutput,
  shell,
  shell_command: shell,
  exec_command: shell,
  "container.exec": shell,
  write_stdin: readsOutput,
  apply_patch: patches,
})

const refusal = /^(?:[\w ]{0,30}(?:rejected|aborted) by (?:the )?user|aborted$|\w+ failed.{0,2000}Rejected\()/
const failure = /^(?:Exit code: |Process exited with code )[1-9-]|^apply_patch verification failed|^patch rejected/m

/** The output is a text that opens with the exit code, or JSON with the two apart. */
const outcomeOfCall = (given: unknown): Outcome => {
  const text = textIn(given)
  if (text.startsWith("Script ")) return outcomeOfScript(given)
  const json = text.startsWith('{"output"') ? fieldsOf(parseJson(text)) : {}
  if (refusal.test(text)) return { status: "refused" }
  const [heading = ""] = text.split("Output:", 1)
  const hasFailed = Boolean(fieldsOf(json.metadata).exit_code) || failure.test(heading)
  return { status: hasFailed ? "failed" : "done", output: textOf(json.output) ?? text }
}

const outcomeOfEvent = ({ status, success, exit_code, aggregated_output, stdout }: Fields): Outcome => {
  if (status === "declined") return { status: "refused" }
  const hasFailed = status === "failed" || success === false || Boolean(exit_code)
  return { status: hasFailed ? "failed" : "done", output: textOf(aggregated_output) ?? textOf(stdout) }
}

const filesChanged = ({ changes }: Fields): ReadonlyArray<unknown> =>
  Object.entries(fieldsOf(changes)).flatMap(([path, change]) => [path, fieldsOf(change).move_path])

/** Notes the edits and commands of one thread. */
export class Calls {
  private readonly dialog: Dialog
  /** The ids of the scripts that are running. */
  private readonly scripts = new Set<unknown>()

  constructor(dialog: Dialog) {
    this.dialog = dialog
  }

  /** Takes a `response_item`. */
  noteItem(item: Fields): void {
    const { actions } = this.dialog
    const type = wordOf(item.type)
    if (type === "local_shell_call") actions.start(item.call_id, shell(fieldsOf(item.action)))
    else if (type.endsWith("_call")) actions.start(item.call_id, actionOf(item.name, item.arguments ?? item.input))
    else if (type.endsWith("_output")) actions.finish(item.call_id, () => outcomeOfCall(item.output))
    if (item.name === "exec") this.scripts.add(item.call_id)
    else this.scripts.delete(item.call_id)
  }

  /** Takes an `event_msg`. */
  noteEvent(outer: Fields): void {
    const { actions } = this.dialog
    const event = wordOf(outer.type) === "item_completed" ? fieldsOf(outer.item) : outer
    const type = wordOf(event.type)
    const isCommand = type === "exec_command_end" || type === "commandexecution"
    const isPatch = type === "patch_apply_end" || type === "filechange"
    if (!isCommand && !isPatch) return
    // The event knows better than the call's output how it ended, and better than a script's text what ran.
    actions.finish(event.call_id ?? event.id, () => outcomeOfEvent(event))
    actions.add(isCommand ? shell(event) : { files: filesChanged(event) }, outcomeOfEvent(event))
    if (!isCommand) return
    for (const id of this.scripts) actions.start(id, {})
    this.scripts.clear()
    this.dialog.enter(textOf(event.cwd)?.startsWith("file:") ? pathInUri(event.cwd) : event.cwd)
  }
}
