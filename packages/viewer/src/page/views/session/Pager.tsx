import type { VNode } from "preact"
import { numberOf } from "../../lib/format.ts"
import { hrefWith, type Visit } from "../../lib/navigation.ts"
import { PAGE_TURNS, pageOf } from "./pages.ts"

interface PagerProps {
  readonly visit: Visit
  readonly from: number
  readonly turnCount: number
  readonly label: string
}

/** The way to the other pages of a long session. */
export const Pager = ({ visit, from, turnCount, label }: PagerProps): VNode | null => {
  if (turnCount <= PAGE_TURNS) return null
  const { to } = pageOf(from)
  const step = (text: string, turn: number, isPossible: boolean): VNode =>
    isPossible ? <a href={hrefWith(visit, { turn })}>{text}</a> : <span />
  return (
    <nav class="pager" aria-label={label}>
      {step("First", 1, from > 1)}
      {step("Earlier", from - 1, from > 1)}
      <span class="muted">
        Turns {numberOf(from)}–{numberOf(Math.min(to, turnCount))} of {numberOf(turnCount)}
      </span>
      {step("Later", to + 1, to < turnCount)}
      {step("Last", turnCount, to < turnCount)}
    </nav>
  )
}
