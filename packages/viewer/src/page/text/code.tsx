import type { ComponentChildren } from "preact"
import { parse, type TokenType } from "sugar-high/core"
import { lang, languages } from "sugar-high/lang"
import { visible } from "../lib/visible.ts"
import { hasMarks, marked, type Marks } from "./marks.tsx"

const COLOURED: ReadonlySet<TokenType> = new Set(["keyword", "string", "class", "entity", "comment"])

/** On some text the highlighter takes quadratic time: seconds, at five times this length. */
const LONGEST_COLOURED = 10_000

const LINE_OF_DIFF: Readonly<Record<string, string>> = { "+": "added", "-": "removed", "@": "comment" }

const colouredDiff = (code: string): ComponentChildren =>
  code.split(/(?<=\n)/).map((line) => <span class={LINE_OF_DIFF[line.charAt(0)]}>{visible(line)}</span>)

/** Code in the colours of its language. A mark may span several tokens, so code that has one goes without colours. */
export const highlighted = (code: string, language: string, marks: Marks): ComponentChildren => {
  const id = lang(language)
  if (id === undefined || id === "plaintext" || code.length > LONGEST_COLOURED || hasMarks(code, marks))
    return marked(code, marks)
  if (id === "diff") return colouredDiff(code)
  const { lines } = parse(code, languages.find((known) => known.id === id)?.config)
  // Colours are not worth a character that is lost.
  const texts = lines.map(({ tokens }) => tokens.map(({ value }) => value).join(""))
  if (texts.join("\n") !== code) return visible(code)
  return lines.flatMap(({ tokens }, index) => [
    index === 0 ? "" : "\n",
    ...tokens.map(({ type, value }) =>
      COLOURED.has(type) ? <span class={type}>{visible(value)}</span> : visible(value),
    ),
  ])
}
