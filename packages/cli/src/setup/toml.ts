// TOML, in which a setting is a table of its own. So an edit is whole lines, and the library checks the result. The one
// that edits, toml-patch, deletes the next table's comment with a table.
import * as Result from "effect/Result"
import { parse, stringify, TomlError } from "smol-toml"
import type { Syntax } from "./Setting.ts"

const add: Syntax["add"] = (text, { path, value }) => {
  const table = stringify(path.reduceRight<unknown>((inner, key) => ({ [key]: inner }), value))
  const lines = `${text && "\n"}${table.trimEnd()}\n`
  return text + (text.includes("\r\n") ? lines.replaceAll("\n", "\r\n") : lines)
}

/** The line end before the header goes with the table, unless it is all that parts the lines around it. */
const keepLineEnd = (found: string, next: string, offset: number, text: string): string =>
  next === "" || offset === 0 || text[offset - 1] === "\n" ? "" : (/^\r?\n/.exec(found)?.[0] ?? "")

/** Cuts the table, and those that the app has added within it, each as far as its last line that is no comment. */
const remove: Syntax["remove"] = (text, { path }) => {
  const header = String.raw`[\t ]*\[${path.join(String.raw`\.`)}(?:\.[^\n]*)?\][^\n]*(?:\n|$)`
  const lineWithValue = String.raw`(?:[\t ]*(?:#[^\r\n]*)?\r?\n)*[\t ]*[^\s#[][^\n]*(?:\n|$)`
  return text.replace(
    new RegExp(String.raw`(?:\r?\n|(?<=^|\n))${header}(?:${lineWithValue})*(?=([^]?))`, "g"),
    keepLineEnd,
  )
}

export const toml: Syntax = {
  parse: (text) =>
    Result.try({
      try: () => parse(text, { integersAsBigInt: "asNeeded" }),
      catch: (error) => ({
        _tag: "DoesNotParse",
        detail: `invalid TOML${error instanceof TomlError ? ` on line ${error.line}` : ""}`,
      }),
    }),
  add,
  remove,
}
