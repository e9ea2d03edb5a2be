// How a text is found. The server says which turns have it and the page marks it, so they must agree.
import { escape } from "effect/RegExp"
import type { Block, Inline } from "effect/ui/html/Markdown"
import { parseMarkdownLenient } from "effect/ui/html/MarkdownParser"

/** Finds any of these texts, in any letter case, and across the end of a line. */
export const marksOf = (texts: ReadonlyArray<string>): RegExp | undefined => {
  const literals = texts
    .filter((text) => text !== "")
    .toSorted((a, b) => b.length - a.length)
    .map((text) => escape(text).replace(/(?<=\S)\s+(?=\S)/g, "\\s+"))
  return literals.length === 0 ? undefined : new RegExp(literals.join("|"), "giu")
}

/** What is longer than this is a log or a dump, and parsing it would hold up the page. */
export const LONGEST_MARKDOWN = 50_000

/** The parser drops HTML comments. With this non-character after their `<` they are text, and it is taken out again. */
const BREAKER = "\ufdd0"

export const restored = (text: string): string => text.replaceAll(BREAKER, "")

/** With no islands declared, what looks like one stays text. */
export const parseMarkdown = (text: string): ReadonlyArray<Block> =>
  parseMarkdownLenient(text.replaceAll("<!--", `<${BREAKER}!--`), { islands: {}, inlineIslands: {} }).document.blocks

/** The words of a node that holds no others. */
export const wordsOf = (node: Extract<Inline, { _tag: "Text" | "InlineCode" | "Image" | "HardBreak" }>): string => {
  if (node._tag === "HardBreak") return "\n"
  return node._tag === "Image" ? `Image: ${restored(node.alt) || "untitled"}` : restored(node.value)
}

/** A paragraph as it reads, without its marks. */
export const textOfInlines = (content: ReadonlyArray<Inline>): string =>
  content.map((node) => ("content" in node ? textOfInlines(node.content) : wordsOf(node))).join("")

const paragraphsOf = (blocks: ReadonlyArray<Block>): ReadonlyArray<string> =>
  blocks.flatMap((node) => {
    if ("content" in node) return textOfInlines(node.content)
    if ("blocks" in node) return paragraphsOf(node.blocks)
    if (node._tag === "CodeBlock") return restored(node.value)
    if (node._tag === "List") return paragraphsOf(node.items.flatMap(({ blocks }) => blocks))
    const rows = node._tag === "Table" ? [node.headerRow, ...node.bodyRows] : []
    return rows.flatMap(({ cells }) => cells.map(({ content }) => textOfInlines(content)))
  })

/** Whether a reader of this Markdown sees what `marks` finds. */
export const showsInMarkdown = (text: string, marks: RegExp): boolean =>
  text.length <= LONGEST_MARKDOWN && paragraphsOf(parseMarkdown(text)).some((paragraph) => paragraph.search(marks) >= 0)
