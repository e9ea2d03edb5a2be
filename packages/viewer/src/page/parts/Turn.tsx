import type * as DateTime from "effect/DateTime"
import type { ComponentChildren, VNode } from "preact"
import { longDayOf, timeOf } from "../lib/format.ts"
import { Name } from "../text/Name.tsx"

interface TurnProps {
  readonly number: number
  readonly role: string
  readonly speaker: string
  readonly timestamp?: DateTime.Utc | undefined
  /** Where its number leads. */
  readonly href?: string
  /** The turn before it has the same speaker, who is then not named again. */
  readonly isSequel: boolean
  readonly isTarget?: boolean
  /** Stands after the time. */
  readonly remark?: string | undefined
  readonly children: ComponentChildren
}

type Timed = { readonly timestamp?: DateTime.Utc | undefined }

/** For each turn, the day that begins with it. A dialog of one day has none, unless `namesFirst`. */
export const daysBegun = (turns: ReadonlyArray<Timed>, namesFirst = false): ReadonlyArray<string | undefined> => {
  const days = turns.map(({ timestamp }) => timestamp && longDayOf(timestamp))
  if (!namesFirst && new Set(days.filter(Boolean)).size < 2) return []
  return days.map((day, at) => (day === days.slice(0, at).findLast(Boolean) ? undefined : day))
}

export const Day = ({ day }: { readonly day: string | undefined }): VNode | null =>
  day === undefined ? null : <p class="divider">{day}</p>

/** One turn of a dialog: its number, who spoke, and what. */
export const Turn = ({
  number,
  role,
  speaker,
  timestamp,
  href,
  isSequel,
  isTarget,
  remark,
  children,
}: TurnProps): VNode => (
  <article
    class={["turn", role === "user" && "prompt", isSequel && "sequel"].filter(Boolean).join(" ")}
    aria-label={`Turn ${number}`}
    aria-current={isTarget ? "true" : undefined}
    data-item="turn"
    data-turn={number}
    tabIndex={-1}
  >
    <span class="number" title={timestamp && `${longDayOf(timestamp)}, ${timeOf(timestamp)}`}>
      {href === undefined ? number : <a href={href}>{number}</a>}
    </span>
    <div class="said">
      {!isSequel && (
        <p class="facts speaker">
          <Name>{speaker}</Name>
          {timestamp !== undefined && <span title={longDayOf(timestamp)}>{timeOf(timestamp)}</span>}
          {remark !== undefined && <span>{remark}</span>}
        </p>
      )}
      {children}
    </div>
  </article>
)
