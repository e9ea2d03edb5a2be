import type { ComponentChildren, VNode } from "preact"
import { useMemo, useState } from "preact/hooks"
import { numberOf, plural } from "../lib/format.ts"
import { markdown } from "./markdown.tsx"
import { marked, type Marks, MOST_MARKS } from "./marks.tsx"

/** How much of a text shows while it is folded. */
export interface Fold {
  readonly lines: number
  readonly characters: number
}

/** For what is often pasted: a prompt, a result. */
export const SHORT: Fold = { lines: 14, characters: 1200 }
/** For what is meant to be read through: an answer. */
export const LONG: Fold = { lines: 300, characters: 12_000 }

/** What is longer than this is a log or a dump, and parsing it would hold up the page. */
const LONGEST_MARKDOWN = 50_000

/** Whole lines of up to 8,000 characters together, or as much of a longer line. */
const PIECE = /[^]{1,8000}$|[^]{1,8000}\n|[^]{1,8000}/gu

/** The browser lays out only those pieces of a long text that are near the screen, and can still find in them all. */
const plain = (text: string, marks: Marks): ComponentChildren => {
  if (text.length <= LONGEST_MARKDOWN) return marked(text, marks)
  const pieces = text.match(PIECE) ?? []
  return pieces.map((piece) => <div class="piece">{marked(piece, marks, MOST_MARKS / pieces.length)}</div>)
}

const headOf = (text: string, { lines, characters }: Fold): string =>
  text.slice(0, characters).split("\n", lines).join("\n")

const sizeOf = (text: string): string => {
  const lines = text.split("\n").length
  return lines > SHORT.lines ? plural(lines, "line") : `${numberOf(text.length)} characters`
}

interface ProseProps {
  readonly text: string
  readonly fold: Fold
  readonly marks?: Marks
  /** Shows it character for character, and not as Markdown. */
  readonly isSource?: boolean
  /** Unfolds it, until the reader says otherwise. */
  readonly isWanted?: boolean
}

/** Stored text of any length. A long one is folded to its beginning. */
export const Prose = ({ text, fold, marks, isSource = false, isWanted = false }: ProseProps): VNode => {
  const [choice, setChoice] = useState<boolean>()
  const head = headOf(text, fold)
  // A fold that hides only a little more is not worth a click.
  const isLong = text.length > head.length + SHORT.characters / 2
  const isFolded = isLong && !(choice ?? isWanted)
  const shown = isFolded ? head : text
  const isPlain = isSource || shown.length > LONGEST_MARKDOWN
  const content = useMemo(() => (isPlain ? plain(shown, marks) : markdown(shown, marks)), [shown, isPlain, marks])
  const size = useMemo(() => (isLong ? sizeOf(text) : ""), [text, isLong])

  return (
    <>
      <div class={isPlain ? "source" : "prose"}>{content}</div>
      {isLong && (
        <button type="button" class="unfold" aria-expanded={!isFolded} onClick={() => setChoice(isFolded)}>
          {isFolded ? `Show all ${size}` : "Fold"}
        </button>
      )}
    </>
  )
}
