// Markdown becomes elements, and never HTML, so stored text has no way to be anything but text.
import * as Option from "effect/Option"
import type { Block, Inline, List, Table, TableRow } from "effect/ui/html/Markdown"
import { parseMarkdownLenient } from "effect/ui/html/MarkdownParser"
import type { ComponentChildren } from "preact"
import { visible } from "../lib/visible.ts"
import { highlighted } from "./code.tsx"
import { marked, type Marks } from "./marks.tsx"

/** The parser drops HTML comments. With this non-character after their `<` they are text, and it is taken out again. */
const BREAKER = "\ufdd0"

const restored = (text: string): string => text.replaceAll(BREAKER, "")

/** Only a link to the web is live. Any other shows where it would have led. */
const link = (target: string, title: Option.Option<string>, label: ComponentChildren): ComponentChildren => {
  const url = restored(target)
  const said = Option.match(title, { onNone: () => "", onSome: (text) => ` “${visible(restored(text))}”` })
  if (!/^https?:\/\//i.test(url)) return [label, <span class="muted">{` (${visible(url)})${said}`}</span>]
  return [
    <a href={url} title={visible(url)} target="_blank" rel="noopener noreferrer">
      {label}
    </a>,
    said,
  ]
}

const inlines = (content: ReadonlyArray<Inline>, marks: Marks): ComponentChildren =>
  content.map((node) => {
    switch (node._tag) {
      case "Text":
        return marked(restored(node.value), marks)
      case "InlineCode":
        return <code>{marked(restored(node.value), marks)}</code>
      case "HardBreak":
        return <br />
      case "Emphasis":
        return <em>{inlines(node.content, marks)}</em>
      case "Strong":
        return <strong>{inlines(node.content, marks)}</strong>
      case "Strikethrough":
        return <s>{inlines(node.content, marks)}</s>
      case "Link":
        return link(node.url, node.title, node.content.length === 0 ? "link" : inlines(node.content, marks))
      case "Image":
        return link(node.url, node.title, marked(`Image: ${restored(node.alt) || "untitled"}`, marks))
      case "InlineIsland":
        return inlines(node.content, marks)
    }
  })

const list = ({ isOrdered, startNumber, items }: List, marks: Marks): ComponentChildren => {
  const rows = items.map(({ checked, blocks: content }) => (
    <li class={Option.match(checked, { onNone: () => undefined, onSome: (isDone) => (isDone ? "done" : "to-do") })}>
      {blocks(content, marks)}
    </li>
  ))
  return isOrdered ? <ol start={Option.getOrUndefined(startNumber)}>{rows}</ol> : <ul>{rows}</ul>
}

const table = ({ alignments, headerRow, bodyRows }: Table, marks: Marks): ComponentChildren => {
  const row = (Cell: "th" | "td", { cells }: TableRow): ComponentChildren => (
    <tr>
      {cells.map(({ content }, column) => (
        <Cell data-align={alignments[column]}>{inlines(content, marks)}</Cell>
      ))}
    </tr>
  )
  return (
    <div class="scrolls" tabIndex={0}>
      <table>
        <thead>{row("th", headerRow)}</thead>
        <tbody>{bodyRows.map((cells) => row("td", cells))}</tbody>
      </table>
    </div>
  )
}

const blocks = (content: ReadonlyArray<Block>, marks: Marks): ComponentChildren =>
  content.map((node) => {
    switch (node._tag) {
      case "Paragraph":
        return <p dir="auto">{inlines(node.content, marks)}</p>
      case "Heading":
        // A turn's headings all rank below the page's own.
        return (
          <h3 dir="auto" data-level={node.level}>
            {inlines(node.content, marks)}
          </h3>
        )
      case "CodeBlock":
        return (
          <pre class="scrolls" tabIndex={0}>
            <code>
              {highlighted(
                restored(node.value),
                Option.getOrElse(node.language, () => ""),
                marks,
              )}
            </code>
          </pre>
        )
      case "List":
        return list(node, marks)
      case "Blockquote":
        return <blockquote>{blocks(node.blocks, marks)}</blockquote>
      case "ThematicBreak":
        return <hr />
      case "Table":
        return table(node, marks)
      case "Island":
        return blocks(node.blocks, marks)
    }
  })

/** Stored text, read as Markdown. */
export const markdown = (text: string, marks: Marks): ComponentChildren => {
  const source = text.replaceAll("<!--", `<${BREAKER}!--`)
  // With no islands declared, what looks like one stays text.
  return blocks(parseMarkdownLenient(source, { islands: {}, inlineIslands: {} }).document.blocks, marks)
}
