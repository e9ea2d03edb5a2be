import type { Action } from "../../8-dialog/Actions.ts"
import { type Fields, fieldsOf, listOf, parseJson, textOf } from "../../fields.ts"

/** Tells what a tool does from its arguments. */
type Tool = (input: Fields) => Action

/** A tool that edits the file named by the first of these arguments that it has. */
export const edits =
  (...keys: ReadonlyArray<string>): Tool =>
  (input) => ({ files: [keys.map((key) => input[key]).find(textOf)] })

/** A command is a text, or a program with its arguments, which is most often a shell with the text. */
export const commandText = (command: unknown): string | undefined => {
  if (!Array.isArray(command)) return textOf(command)
  const words = listOf(command).filter((word) => typeof word === "string")
  const isShellCall = words.length > 2 && /^(?:-[a-z]*c|-command|\/c)$/i.test(words.at(-2) ?? "")
  const isShell = /(?:sh|powershell|cmd)(?:\.exe)?$/i.test(words[0] ?? "")
  if (isShell && isShellCall) return words.at(-1)
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(" ")
}

/** A tool that runs the command in this argument. */
export const runs =
  (key: string): Tool =>
  (input) => ({ commands: [commandText(input[key])] })

/** A tool that fetches the output of a command that runs in the background. */
export const readsOutput: Tool = () => ({ commands: [""] })

/** The files that a patch in OpenAI's `apply_patch` form adds, changes, moves or deletes. */
export const filesInPatch = (patch: unknown): ReadonlyArray<string> =>
  Array.from(
    (textOf(patch) ?? "").matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/gm),
    ([, path = ""]) => path.trim(),
  )

/** A tool that applies such a patch. Apps name its one argument differently. */
export const patches: Tool = (input) => ({ files: Object.values(input).flatMap(filesInPatch) })

/** A call's arguments, which may be JSON in a string. Free text is given as the argument `input`. */
export const argumentsOf = (given: unknown): Fields => {
  if (typeof given !== "string") return fieldsOf(given)
  return given.trimStart().startsWith("{") ? fieldsOf(parseJson(given)) : { input: given }
}

/** From an app's tools that act, by name, gives what tells a call's action. Any other tool has none. */
export const toolsThatAct = (
  tools: Readonly<Record<string, Tool>>,
): ((name: unknown, input: unknown) => Action | undefined) => {
  const byName = new Map<unknown, Tool>(Object.entries(tools))
  return (name, input) => byName.get(name)?.(argumentsOf(input))
}
