import type { ComponentChildren, VNode } from "preact"
import { useMemo, useState } from "preact/hooks"
import { LONGEST_MARKDOWN, showsInMarkdown } from "../../api/finding.ts"
import { numberOf, plural } from "../lib/format.ts"
import { markdown } from "./markdown.tsx"
import { hasMarks, marked, type Marks, MOST_MARKS } from "./marks.tsx"

/** How much of a text shows while it is folded. */
export interface Fold {
  readonly lines: number
  readonly characters: number
}

/** For what is often pasted: a prompt, a result. */
export const SHORT: Fold = { lines: 14, characters: 1200 }
/** For what is meant to be read through: an answer. */
export const LONG: Fold = { lines: 300, characters: 12_000 }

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

/** `typed` and `source` both keep every character. The first is set as prose, and the second as code. */
type Form = "markdown" | "typed" | "source"

/** Only a model writes Markdown. What a person typed means what it says. */
export const formOf = (role: string, isSource: boolean): Form => {
  if (isSource) return "source"
  return role === "assistant" ? "markdown" : "typed"
}

/** What was found may be in a link's address, or among the marks of the Markdown itself. */
const isHiddenByMarkdown = (text: string, marks: Marks): boolean =>
  marks !== undefined && hasMarks(text, marks) && !showsInMarkdown(text, marks)

interface ProseProps {
  readonly text: string
  readonly fold: Fold
  readonly marks?: Marks
  readonly form: Form
  /** Unfolds it, until the reader says otherwise. */
  readonly isWanted?: boolean
}

/** Stored text of any length. A long one is folded to its beginning. */
export const Prose = ({ text, fold, marks, form: wanted, isWanted = false }: ProseProps): VNode => {
  // What the reader chose holds only until something else is looked for.
  const occasion = `${isWanted} ${isWanted ? marks?.source : ""}`
  const [chosen, setChosen] = useState<{ readonly occasion: string; readonly isOpen: boolean }>()
  const choice = chosen?.occasion === occasion ? chosen.isOpen : undefined
  const head = headOf(text, fold)
  // A fold that hides only a little more is not worth a click.
  const isLong = text.length > head.length + SHORT.characters / 2
  const isFolded = isLong && !(choice ?? isWanted)
  const shown = isFolded ? head : text
  const form = useMemo(() => {
    const needsSource = wanted === "markdown" && isWanted && isHiddenByMarkdown(shown, marks)
    return needsSource || shown.length > LONGEST_MARKDOWN ? "source" : wanted
  }, [shown, wanted, isWanted, marks])
  const content = useMemo(() => (form === "markdown" ? markdown : plain)(shown, marks), [shown, form, marks])
  const size = useMemo(() => (isLong ? sizeOf(text) : ""), [text, isLong])

  return (
    <>
      <div class={form === "markdown" ? "prose" : form}>{content}</div>
      {isLong && (
        <button
          type="button"
          class="unfold"
          aria-expanded={!isFolded}
          onClick={() => setChosen({ occasion, isOpen: isFolded })}
        >
          {isFolded ? `Show all ${size}` : "Fold"}
        </button>
      )}
    </>
  )
}
