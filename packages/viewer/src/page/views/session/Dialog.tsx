import type { NodeContent } from "forkleaf/memory-tree"
import type { VNode } from "preact"
import { useLayoutEffect } from "preact/hooks"
import { countIn, hrefWith, type Visit } from "../../lib/navigation.ts"
import { Turn } from "../../parts/Turn.tsx"
import type { Marks } from "../../text/marks.tsx"
import { LONG, Prose, SHORT } from "../../text/Prose.tsx"

/** A session, with the turns of one page. */
export type Session = Extract<NodeContent, { kind: "leaf" }>

/** Of a long turn's paragraphs and lines of code, the mark that has the most other words marked beside it. */
const bestMarkIn = (turn: Element): Element | undefined => {
  const marks = [...turn.querySelectorAll("mark")]
  const scoreOf = (mark: Element): number => {
    const beside = mark.closest("p, h3, tr, pre, .piece")?.querySelectorAll("mark") ?? []
    return new Set(Array.from(beside, ({ textContent }) => textContent.toLowerCase())).size
  }
  const scores = marks.slice(0, 200).map(scoreOf)
  return marks[scores.indexOf(Math.max(...scores))]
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
