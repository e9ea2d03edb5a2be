// Codex's `exec` tool takes JavaScript that calls the other tools. It is never run here: only what it spells out is read.
import type { Outcome } from "../../8-dialog/Actions.ts"
import { fieldsOf, parseJson, textOf } from "../../fields.ts"
import { partsOf, textIn } from "../shared/messages.ts"

const maxScriptLength = 1_000_000

const quoted = (quote: string, alsoEndsAt = ""): string => {
  const plain = String.raw`[^${quote}\\${alsoEndsAt}]*`
  return String.raw`${quote}${plain}(?:\\[^]${plain})*${quote}?`
}
const stringOrComment = new RegExp(
  [quoted('"', "\n"), quoted("'", "\n"), `(?:String\\.raw)?${quoted("`")}`, "//.*", String.raw`/\*[^]*?(?:\*/|$)`].join(
    "|",
  ),
  "g",
)

const escapes: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", "\n": "" }

const valueOf = (literal: string): string => {
  if (literal.startsWith("String.raw")) return literal.slice("String.raw`".length, -1)
  return literal
    .slice(1, -1)
    .replace(/\\(?:u([\da-f]{4})|([^]))/gi, (_, code: string | undefined, character: string) =>
      code === undefined ? (escapes[character] ?? character) : String.fromCharCode(Number.parseInt(code, 16)),
    )
}

/** A script's strings, and its code with `#0`, `#1` and so on in their places, and with no comments or white space. */
const takeApart = (script: string): { readonly code: string; readonly strings: ReadonlyArray<string> } => {
  const strings: Array<string> = []
  const code = script.replace(stringOrComment, (literal) => {
    if (literal.startsWith("/")) return ""
    const value = valueOf(literal)
    return value === "cmd" || value === "command" ? value : `#${strings.push(value) - 1}`
  })
  return { code: code.replace(/\b(?:const|let|var|of)\s/g, ";").replace(/\s+/g, ""), strings }
}

/** `cmd: "…"` or `cmd: name`. With no value, it is the variable of that name. */
const commandArgument = /[{,](cmd|command)(?::(#\d+|\w+))?(?=[,}])/g
/** `name = "…"` or `name = ["…", "…"]`. */
const constant = /;(\w+)=(#\d+(?![\d+.])|\[[#\d,]+\](?!\.))/g
/** `list.map(name =>` or `for (const name of list)`. */
const loop = /(?:\b(\w+)|(\[[#\d,]+\]))\.(?:map|forEach)\((?:async)?\(?(\w+)|for\(;(\w+);(\w+|\[[#\d,]+\])\)/g

/** What each variable holds, where that is strings. A loop's variable holds all of its list. */
const variablesIn = (code: string): ReadonlyMap<string | undefined, string | undefined> => {
  const values = new Map(Array.from(code.matchAll(constant), ([, name, value]) => [name, value]))
  for (const [, listName, list, name, forName, forList] of code.matchAll(loop)) {
    const source = listName ?? list ?? forList
    values.set(name ?? forName, values.get(source) ?? source)
  }
  return values
}

/** The commands and patches in a script. An empty command stands for reading the output of an earlier one. */
export const callsInScript = (
  script: string,
): { readonly commands: ReadonlyArray<string>; readonly patches: ReadonlyArray<string> } => {
  const { code, strings } = takeApart(script.slice(0, maxScriptLength))
  const variables = variablesIn(code)
  const runsCommands = /tools\.(?:exec_command|shell_command)\(/.test(code)
  const given = Array.from(runsCommands ? code.matchAll(commandArgument) : [], ([, key, value = key]) => value)
  const places = [...new Set(given)].flatMap((value) => (variables.get(value) ?? value)?.match(/(?<=#)\d+/g) ?? [])
  const commands = places.flatMap((place) => strings[Number(place)] ?? [])
  return {
    commands: runsCommands || code.includes("tools.write_stdin(") ? [...commands, ""] : [],
    patches: code.includes("tools.apply_patch(") ? strings : [],
  }
}

/** A script prints either a command's output, or its whole result as JSON. */
const printedIn = (text: string): string => {
  const results = /^[{[]/.test(text) ? [parseJson(text)].flat() : []
  const outputs = results.flatMap((result) => textOf(fieldsOf(result).output) ?? [])
  return outputs.length === 0 ? text : outputs.join("\n")
}

/** How a script ended. Its output opens with a line such as `Script completed`. */
export const outcomeOfScript = (given: unknown): Outcome => {
  const output = partsOf(given)
    .map((part) => printedIn(textIn(part)))
    .join("\n")
  if (!output.startsWith("Script failed")) return { status: "done", output }
  const neverRan = /^Script error:\s+(?:SyntaxError|.{0,2000}(?:Rejected\(|rejected by (?:the )?user))/m.test(output)
  return { status: neverRan ? "refused" : "failed", output }
}
