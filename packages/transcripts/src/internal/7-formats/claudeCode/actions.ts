import type { Actions, Outcome } from "../../8-dialog/Actions.ts"
import { type Fields, fieldsOf, listOf, textOf, wordOf } from "../../fields.ts"
import { textIn } from "../shared/messages.ts"
import { inside } from "../shared/tags.ts"
import { edits, readsOutput, runs, toolsThatAct } from "../shared/tools.ts"

const actionOf = toolsThatAct({
  Edit: edits("file_path"),
  MultiEdit: edits("file_path"),
  Write: edits("file_path"),
  NotebookEdit: edits("notebook_path"),
  Bash: runs("command"),
  PowerShell: runs("command"),
  BashOutput: readsOutput,
  TaskOutput: readsOutput,
})

// For versions that do not mark a refusal with `toolDenialKind`.
const refusal =
  /^(?:<tool_use_error>|The user doesn't want|Permission |Claude requested permissions|This (?:Bash )?command (?:requires|contains)|PreToolUse:|\[Request interrupted)/

const outcomeOf = (result: Fields, record: Fields): Outcome => {
  const output = textIn(result.content)
  if (result.is_error !== true) return { status: "done", output }
  return { status: record.toolDenialKind || refusal.test(output) ? "refused" : "failed", output }
}

/** Newer versions work out for themselves what a command changed and committed. */
const noteReportedEffects = (report: Fields, actions: Actions): void => {
  actions.addCommit(fieldsOf(fieldsOf(report.gitOperation).commit).sha)
  if (report.bashEditDiff) actions.add({ files: listOf(fieldsOf(report.bashEditDiff).changedFiles) })
}

/** A command that the person typed after `!`. Its output is in the same record, or in the next. */
const noteShellEscape = (text: string, actions: Actions): void => {
  const command = inside(text, "bash-input")
  if (command !== undefined) actions.start("shell escape", { commands: [command] })
  const output = inside(text, "bash-stdout")
  if (output === undefined) return
  actions.finish("shell escape", () => ({ status: "done", output: `${output}\n${inside(text, "bash-stderr") ?? ""}` }))
}

/** Notes the edits and commands in a record. A `progress` record may wrap one of a sub-agent's. */
export const noteActions = (outer: Fields, actions: Actions): void => {
  const record = outer.type === "progress" ? fieldsOf(fieldsOf(outer.data).message) : outer
  const { content } = fieldsOf(record.message)
  const text = textOf(content)
  if (text?.startsWith("<bash-")) noteShellEscape(text, actions)
  for (const block of listOf(content).map(fieldsOf)) {
    const type = wordOf(block.type)
    if (type === "tool_use") actions.start(block.id, actionOf(block.name, block.input))
    if (type !== "tool_result") continue
    const didAct = actions.finish(block.tool_use_id, () => outcomeOf(block, record))
    if (didAct) noteReportedEffects(fieldsOf(record.toolUseResult ?? record.tool_use_result), actions)
  }
}
