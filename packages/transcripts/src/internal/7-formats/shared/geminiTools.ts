// Qwen Code began as a copy of Gemini CLI, and still has its tools and its way of attaching files.
import type { Outcome } from "../../8-dialog/Actions.ts"
import { type Fields, fieldsOf, textOf } from "../../fields.ts"
import { edits, runs, toolsThatAct } from "./tools.ts"

/** What a call to one of their tools does. */
export const actionOf = toolsThatAct({
  write_file: edits("file_path"),
  replace: edits("file_path"),
  edit: edits("file_path"),
  run_shell_command: runs("command"),
})

/** The text in a `functionResponse`. */
export const outputOf = (functionResponse: unknown): string => {
  const { output, error } = fieldsOf(fieldsOf(functionResponse).response)
  return textOf(output) ?? textOf(error) ?? ""
}

/** How a call ended. What a command printed starts on the line of a label, which would hide a commit. */
export const outcomeOf = (status: Fields["status"], output: string): Outcome => {
  const isRefused =
    status === "cancelled" || /^(?:\[Operation Cancelled\]|Tool execution (?:for .*)?denied)/.test(output)
  if (isRefused) return { status: "refused" }
  return { status: status === "error" ? "failed" : "done", output: output.replace(/^(?:Output|Stdout): /m, "") }
}

/** A prompt without the files that it names with `@`, whose contents follow it. */
export const withoutReferencedFiles = (prompt: string): string =>
  prompt
    .split(/^--- Content from referenced files ---/m, 1)
    .join("")
    .trim()
