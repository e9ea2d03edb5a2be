// Markdown becomes elements, and never HTML, so stored text has no way to be anything but text.
import * as Option from "effect/Option"
import type { Block, Inline, List, Table, TableRow } from "effect/ui/html/Markdown"
import type { ComponentChildren } from "preact"
import { parseMarkdown, restored, textOfInlines, wordsOf } from "../../api/finding.ts"
import { visible } from "../lib/visible.ts"
import { highlighted } from "./code.tsx"
import { type Marker, markerFor, type Marks } from "./marks.tsx"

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

const pieces = (content: ReadonlyArray<Inline>, mark: Marker): ComponentChildren =>
  content.map((node) => {
    switch (node._tag) {
      case "Text":
      case "HardBreak":
        return mark(wordsOf(node))
      case "InlineCode":
        return <code>{mark(wordsOf(node))}</code>
      case "Emphasis":
        return <em>{pieces(node.content, mark)}</em>
      case "Strong":
        return <strong>{pieces(node.content, mark)}</strong>
      case "Strikethrough":
        return <s>{pieces(node.content, mark)}</s>
      case "Link":
        return link(node.url, node.title, node.content.length === 0 ? "link" : pieces(node.content, mark))
      case "Image":
        return link(node.url, node.title, mark(wordsOf(node)))
      case "InlineIsland":
        return pieces(node.content, mark)
    }
  })

/** A text is found as it reads, so "is not wrong" is marked in "is **not** wrong". */
const inlines = (content: ReadonlyArray<Inline>, marks: Marks): ComponentChildren =>
  pieces(content, markerFor(marks === undefined ? "" : textOfInlines(content), marks))

/** A list or a quotation takes its direction from its words, unless an element within it has a `dir` of its own. */
type Direction = "auto" | undefined

const list = ({ isOrdered, startNumber, items }: List, marks: Marks, dir: Direction): ComponentChildren => {
  const rows = items.map(({ checked, blocks: content }) => (
    <li class={Option.match(checked, { onNone: () => undefined, onSome: (isDone) => (isDone ? "done" : "to-do") })}>
      {blocks(content, marks)}
    </li>
  ))
  return isOrdered ? (
    <ol dir={dir} start={Option.getOrUndefined(startNumber)}>
      {rows}
    </ol>
  ) : (
    <ul dir={dir}>{rows}</ul>
  )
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
    <div class="scrolls" dir="auto" tabIndex={0}>
      <table>
        <thead>{row("th", headerRow)}</thead>
        <tbody>{bodyRows.map((cells) => row("td", cells))}</tbody>
      </table>
    </div>
  )
}

const blocks = (content: ReadonlyArray<Block>, marks: Marks, dir?: Direction): ComponentChildren =>
  content.map((node) => {
    switch (node._tag) {
      case "Paragraph":
        return <p dir={dir}>{inlines(node.content, marks)}</p>
      case "Heading":
        // A turn's headings all rank below the page's own.
        return (
          <h3 dir={dir} data-level={node.level}>
            {inlines(node.content, marks)}
          </h3>
        )
      case "CodeBlock":
        return (
          <pre class="scrolls" dir="ltr" tabIndex={0}>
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
        return list(node, marks, dir)
      case "Blockquote":
        return <blockquote dir={dir}>{blocks(node.blocks, marks)}</blockquote>
      case "ThematicBreak":
        return <hr />
      case "Table":
        return table(node, marks)
      case "Island":
        return blocks(node.blocks, marks, dir)
    }
  })

/** Stored text, read as Markdown. */
export const markdown = (text: string, marks: Marks): ComponentChildren => blocks(parseMarkdown(text), marks, "auto")
