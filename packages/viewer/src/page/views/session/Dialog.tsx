import * as Arr from "effect/Array"
import type { NodeContent } from "forkleaf/memory-tree"
import { Fragment, type VNode } from "preact"
import { useLayoutEffect } from "preact/hooks"
import { dayOf } from "../../lib/format.ts"
import { useKeptPlace } from "../../lib/keepPlace.ts"
import { countIn, hrefWith, type Visit } from "../../lib/navigation.ts"
import { Day, daysBegun, Turn } from "../../parts/Turn.tsx"
import type { Marks } from "../../text/marks.tsx"
import { formOf, LONG, Prose, SHORT } from "../../text/Prose.tsx"

/** A session, with the turns of one page. */
export type Session = Extract<NodeContent, { kind: "leaf" }>

/** The marks within an element, grouped by their word. */
const marksIn = (element: Element): ReadonlyArray<ReadonlyArray<Element>> =>
  Object.values(Arr.groupBy(element.querySelectorAll("mark"), ({ textContent }) => ` ${textContent.toLowerCase()}`))

/** In the paragraph, row or piece of a turn that has the most of the words, the first mark of the rarest. */
const bestMarkIn = (turn: Element): Element | undefined => {
  const blocks = Array.from(turn.querySelectorAll("p, h3, tr, pre, .piece, .typed, .source:not(:has(.piece))"), marksIn)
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
  readonly session: Session
  readonly marks: Marks
}

/** The turns of one page. It scrolls to the one that the link names, and a hit's words are marked in that one alone. */
export const Dialog = ({ visit, session: { turns, startedAt, timestamp: endedAt }, marks }: DialogProps): VNode => {
  const target = countIn(visit, "turn")
  const isOnPage = turns.some(({ number }) => number === target)
  const isSource = visit.params.has("source")
  const keepsPlace = useKeptPlace(isSource)
  useLayoutEffect(() => {
    if (target !== undefined && isOnPage && !visit.isReturn && !keepsPlace) landOn(target)
  }, [visit, isOnPage])
  const days = daysBegun(turns, dayOf(startedAt) !== dayOf(endedAt))

  return (
    <div class="dialog">
      {turns.map(({ number, role, content, timestamp }, index) => (
        <Fragment key={number}>
          <Day day={days[index]} />
          <Turn
            number={number}
            role={role}
            speaker={role}
            timestamp={timestamp}
            href={hrefWith(visit, { turn: number })}
            isSequel={role !== "user" && role === turns[index - 1]?.role && days[index] === undefined}
            isTarget={number === target}
          >
            <Prose
              text={content}
              fold={role === "assistant" ? LONG : SHORT}
              form={formOf(role, isSource)}
              marks={number === target || visit.params.has("find") ? marks : undefined}
              isWanted={number === target}
            />
          </Turn>
        </Fragment>
      ))}
    </div>
  )
}
