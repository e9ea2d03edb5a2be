import { Fragment, type VNode } from "preact"
import type { Dialog, Part } from "../../../api/agents.ts"
import { numberOf } from "../../lib/format.ts"
import { countIn, setParams, type Visit } from "../../lib/navigation.ts"
import { Folded } from "../../parts/Folded.tsx"
import { Turn } from "../../parts/Turn.tsx"
import { Name } from "../../text/Name.tsx"
import { LONG, Prose, SHORT } from "../../text/Prose.tsx"

const AT_A_TIME = 100
const GLIMPSE_CHARACTERS = 160

/** How many of a dialog's last entries the link asks for. */
export const lastIn = (visit: Visit): number => countIn(visit, "last") ?? AT_A_TIME

/** A part that has a label: one line, which unfolds. */
const Aside = ({ part: { label = "", text } }: { readonly part: Part }): VNode => {
  const summary = (
    <>
      <Name>{label}</Name>{" "}
      <span class="glimpse">
        <Name>{text.slice(0, GLIMPSE_CHARACTERS) || "(empty)"}</Name>
      </span>
    </>
  )
  return (
    <Folded class="aside" summary={summary}>
      {() => <Prose text={text} fold={LONG} isSource />}
    </Folded>
  )
}

interface MessagesProps {
  readonly visit: Visit
  readonly dialog: Dialog
  /** For a keeper, the last entry that was its parent's. */
  readonly inheritedThrough?: number | undefined
}

/** The documents of an agent's dialog, and its latest entries. */
export const Messages = ({ visit, dialog: { documents, messages, total }, inheritedThrough }: MessagesProps): VNode => {
  const lastInherited = messages.findLast(({ number }) => number <= (inheritedThrough ?? -1))
  const showEarlier = (): void => setParams({ last: lastIn(visit) + AT_A_TIME }, "replace")
  return (
    <div class="dialog">
      <div class="documents">
        {documents.map((part) => (
          <Aside part={part} />
        ))}
      </div>
      {total > messages.length && (
        <button type="button" class="more" onClick={showEarlier}>
          Show earlier entries ({numberOf(total - messages.length)} more)
        </button>
      )}
      {messages.map((message, index) => {
        const { number, role, speaker, parts, timestamp } = message
        const before = messages[index - 1]
        // Calls and their results read as one stretch of work.
        const isSequel = role !== "user" && before !== undefined && before.role !== "user"
        return (
          <Fragment key={total - messages.length + index}>
            <Turn number={number} role={role} speaker={speaker} timestamp={timestamp} isSequel={isSequel}>
              {parts.map((part) =>
                part.label === undefined ? (
                  <Prose
                    text={part.text}
                    fold={role === "assistant" ? LONG : SHORT}
                    isSource={visit.params.has("source")}
                  />
                ) : (
                  <Aside part={part} />
                ),
              )}
            </Turn>
            {message === lastInherited && <p class="divider">All above this line came from its parent</p>}
          </Fragment>
        )
      })}
    </div>
  )
}
