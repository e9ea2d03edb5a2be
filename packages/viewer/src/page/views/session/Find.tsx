import * as Effect from "effect/Effect"
import type { VNode } from "preact"
import { useLayoutEffect, useRef } from "preact/hooks"
import { marksOf } from "../../../api/finding.ts"
import { api } from "../../lib/client.ts"
import { numberOf, plural } from "../../lib/format.ts"
import { countIn, setParams, textIn, type Visit } from "../../lib/navigation.ts"
import { useQuery } from "../../lib/useQuery.ts"
import { TypingBox } from "../../parts/TypingBox.tsx"
import type { Session } from "./Dialog.tsx"
import { hasMarksInFootprint } from "./Footprint.tsx"

const goTo = (turn: number | undefined): void => {
  if (turn !== undefined) setParams({ turn }, "replace")
}

const verdictOn = (turns: ReadonlyArray<number>, turn: number, isInFootprint: boolean): string => {
  if (turns.length === 0) return isInFootprint ? "Only in what it did" : "No turn has it"
  const place = turns.indexOf(turn) + 1
  return place === 0 ? plural(turns.length, "turn") : `${numberOf(place)} of ${plural(turns.length, "turn")}`
}

/** Finds a text in every turn of a session, folded or on another page, and steps through those that have it. */
export const Find = ({ visit, session }: { readonly visit: Visit; readonly session: Session }): VNode => {
  const { sessionId: id, footprint } = session
  const text = textIn(visit, "find") ?? ""
  const turn = countIn(visit, "turn") ?? 0
  const found = useQuery(text === "" ? () => Effect.undefined : api.memory.grep, { id, text })
  const turns = found.isStale ? undefined : found.value

  const isInFootprint = footprint !== undefined && hasMarksInFootprint(footprint, marksOf([text]))

  // A new text leads to its first turn from here on, once the turns are known.
  const owesJump = useRef(turn === 0 && !visit.isReturn)
  useLayoutEffect(() => {
    if (turns === undefined || !owesJump.current) return
    owesJump.current = false
    goTo(turns.find((other) => other >= turn) ?? turns[0])
  }, [turns])

  const onText = (find: string): void => {
    owesJump.current = true
    setParams({ find, mark: undefined }, "replace")
  }
  const next = (): void => goTo(turns?.find((other) => other > turn) ?? turns?.[0])
  const previous = (): void => goTo(turns?.findLast((other) => other < turn) ?? turns?.at(-1))
  const onKey = ({ key, shiftKey }: KeyboardEvent): boolean => {
    if (key === "Enter" && shiftKey) previous()
    else if (key === "Enter") next()
    return key === "Enter"
  }

  return (
    <div class="find" role="search" aria-label="This session">
      <TypingBox id="find" label="Find in this session" value={text} onText={onText} onKey={onKey} />
      {text !== "" && (
        <>
          <button type="button" aria-label="Previous turn that has it" onClick={previous}>
            ↑
          </button>
          <button type="button" aria-label="Next turn that has it" onClick={next}>
            ↓
          </button>
        </>
      )}
      <span class="muted" role="status">
        {found.value !== undefined && verdictOn(found.value, turn, isInFootprint)}
      </span>
    </div>
  )
}
