import * as Arr from "effect/Array"
import type { NodeContent } from "forkleaf/memory-tree"
import type { VNode } from "preact"
import { useLayoutEffect } from "preact/hooks"
import { countIn, hrefWith, type Visit } from "../../lib/navigation.ts"
import { Turn } from "../../parts/Turn.tsx"
import type { Marks } from "../../text/marks.tsx"
import { LONG, Prose, SHORT } from "../../text/Prose.tsx"

/** A session, with the turns of one page. */
export type Session = Extract<NodeContent, { kind: "leaf" }>

/** The marks within an element, grouped by their word. */
const marksIn = (element: Element): ReadonlyArray<ReadonlyArray<Element>> =>
  Object.values(Arr.groupBy(element.querySelectorAll("mark"), ({ textContent }) => ` ${textContent.toLowerCase()}`))

/** In the paragraph, row or piece of a turn that has the most of the words, the first mark of the rarest. */
const bestMarkIn = (turn: Element): Element | undefined => {
  const blocks = Array.from(turn.querySelectorAll("p, h3, tr, pre, .piece, .source:not(:has(.piece))"), marksIn)
  const [richest = []] = blocks.sort((a, b) => b.length - a.length)
  const [rarest = []] = richest.toSorted((a, b) => a.length - b.length)
  return rarest[0]
}

const landOn = (number: number): void => {
  const turn = document.querySelector<HTMLElement>(`[data-turn="${number}"]`)
  if (turn === null) return
  turn.scrollIntoView()
  const mark = bestMarkIn(turn)
  if (mark !== undefined && mark.getBoundingClientRect().bottom > innerHeight * 0.85)
    mark.scrollIntoView({ block: "center" })
  const isFinding = document.activeElement?.closest(".toolbar") != null
  if (!isFinding) turn.focus({ preventScroll: true })
}

interface DialogProps {
  readonly visit: Visit
  readonly turns: Session["turns"]
  readonly marks: Marks
}

/** The turns of one page. It scrolls to the one that the link names, and a hit's words are marked in that one alone. */
export const Dialog = ({ visit, turns, marks }: DialogProps): VNode => {
  const target = countIn(visit, "turn")
  const isOnPage = turns.some(({ number }) => number === target)
  useLayoutEffect(() => {
    if (target !== undefined && isOnPage && !visit.isReturn) landOn(target)
  }, [visit, isOnPage])

  return (
    <div class="dialog">
      {turns.map(({ number, role, content, timestamp }, index) => (
        <Turn
          key={number}
          number={number}
          role={role}
          speaker={role}
          timestamp={timestamp}
          href={hrefWith(visit, { turn: number })}
          isSequel={role !== "user" && role === turns[index - 1]?.role}
          isTarget={number === target}
        >
          <Prose
            text={content}
            fold={role === "assistant" ? LONG : SHORT}
            marks={number === target || visit.params.has("find") ? marks : undefined}
            isSource={visit.params.has("source")}
            isWanted={number === target}
          />
        </Turn>
      ))}
    </div>
  )
}
