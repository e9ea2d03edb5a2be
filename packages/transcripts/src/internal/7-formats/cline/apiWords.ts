// In Cline's messages to the model, what the person and the model said is wrapped in tags, among much else.
import { type Fields, fieldsOf, parseJson, textOf } from "../../fields.ts"
import { afterWrappers, inside, isInCodeBlock } from "../shared/tags.ts"

/** A tool call, native or written as XML. */
export interface Call {
  readonly id?: unknown
  readonly name: unknown
  readonly input: Fields
}

/** The tools through which the model speaks, and the argument that has its words. */
const speakingTools = new Map<unknown, string>([
  ["attempt_completion", "result"],
  ["ask_followup_question", "question"],
  ["plan_mode_respond", "response"],
])

/** What the model says in a call. It is empty for most tools. */
export const spokenIn = ({ name, input }: Call): string => textOf(input[speakingTools.get(name) ?? ""])?.trim() ?? ""

/** An element such as `<read_file>` at the start of a line, and the first of its arguments. */
const xmlCall = /^<([a-z]+_[a-z_]+)>\s*<[a-z_]+>/gm

/** For a model without native calls, a reply is its words and then at most one call. */
export const splitReply = (reply: string): { readonly words: string; readonly calls: ReadonlyArray<Call> } => {
  const found = Array.from(reply.matchAll(xmlCall))
    .slice(0, 100)
    .find(({ index }) => !isInCodeBlock(reply, index))
  if (found === undefined) return { words: reply, calls: [] }
  const xml = reply.slice(found.index)
  const input = Object.fromEntries(["command", ...speakingTools.values()].map((key) => [key, inside(xml, key)?.trim()]))
  // What is written to a file may have a `</path>` of its own.
  const path = /<path>([^<]*)/.exec(xml)?.[1]?.trim()
  return { words: reply.slice(0, found.index), calls: [{ name: found[1], input: { ...input, path } }] }
}

const introductions = [
  /The user (?:provided|has provided|denied|approved)/,
  /\[The user has switched/,
  /You seem to be having trouble/,
  /New (?:instructions|message)/,
  /\[TASK RESUMPTION\]/,
]
const introduction = introductions.map(({ source }) => source).join("|")
const openingOfTyped = new RegExp(`^(?:(?:${introduction}).*?)?<(task|feedback|answer|user_message)>`, "s")
/** One line of JSON. If the call was approved, its result follows. */
const rooVerdict = /^\{"status":\s?"(?:approved|denied|guidance)"[^\n]*/

/**
 * What a person typed in a text. Files hold these tags too, so they count only at its start, or after the app's
 * introduction. What a slash command stands for comes before the tag, and the files that the person names follow it.
 */
export const typedIn = (whole: string): string => {
  const verdict = rooVerdict.exec(whole)?.[0]
  if (verdict !== undefined) return textOf(fieldsOf(parseJson(verdict)).feedback) ?? ""
  const text = afterWrappers(whole, ["explicit_instructions"])
  const [opening, tag] = openingOfTyped.exec(text) ?? []
  if (opening === undefined) return ""
  const [typed = ""] = text.slice(opening.length).split(`</${tag}>`, 1)
  return typed.replaceAll(/ \(see below for (?:file|folder|site) content\)/g, "").trim()
}

/** What a person typed in answer to a call. Most results are a file or an output, unless the app says otherwise. */
export const typedInResult = ({ name }: Call, result: string): string => {
  if (speakingTools.has(name) || result.startsWith("The user ") || rooVerdict.test(result)) return typedIn(result)
  // Words that interrupt a command come after its output.
  const start = result.startsWith("Command is still running")
    ? result.search(/^(?:The user provided the following feedback:|<user_message>)$/m)
    : -1
  return start < 0 ? "" : typedIn(result.slice(start))
}
