import { Fragment, type VNode } from "preact"
import type { Compaction, Dialog, Message, Part } from "../../../api/agents.ts"
import { numberOf } from "../../lib/format.ts"
import { useKeptPlace } from "../../lib/keepPlace.ts"
import { countIn, setParams, type Visit } from "../../lib/navigation.ts"
import { Folded } from "../../parts/Folded.tsx"
import { Day, daysBegun, Turn } from "../../parts/Turn.tsx"
import { Name } from "../../text/Name.tsx"
import { formOf, LONG, Prose, SHORT } from "../../text/Prose.tsx"

const AT_A_TIME = 100
const GLIMPSE_CHARACTERS = 160

/** How many of a dialog's last entries the link asks for. */
export const lastIn = (visit: Visit): number => countIn(visit, "last") ?? AT_A_TIME

/** A part that has a label: one line, which unfolds. */
const Aside = ({ part: { label = "", text, isError } }: { readonly part: Part }): VNode => {
  const summary = (
    <>
      <Name>{label}</Name>{" "}
      <span class="glimpse">
        <Name>{text.slice(0, GLIMPSE_CHARACTERS) || "(empty)"}</Name>
      </span>
    </>
  )
  return (
    <Folded class={isError ? "aside failure" : "aside"} summary={summary}>
      {() => <Prose text={text} fold={LONG} form="source" />}
    </Folded>
  )
}

/** `1–3, 7`. */
const spansOf = (numbers: ReadonlyArray<number>): string => {
  const all = new Set(numbers)
  const lasts = numbers.filter((number) => !all.has(number + 1))
  const firsts = numbers.filter((number) => !all.has(number - 1))
  return firsts.map((first, at) => (first === lasts[at] ? `${first}` : `${first}–${lasts[at]}`)).join(", ")
}

const Compacted = ({ compaction: { summaries, replaced } }: { readonly compaction: Compaction }): VNode => (
  <section class="compaction">
    <p class="divider">
      {replaced.length === 0
        ? "A compaction added this, and replaced no entry"
        : `A compaction put this in the place of ${replaced.length === 1 ? "entry" : "entries"} ${spansOf(replaced)}`}
    </p>
    {summaries.map((part) => (
      <Aside part={part} />
    ))}
  </section>
)

/** Calls and their results read as one stretch of work, until someone else speaks. */
const goesOn = (message: Message, earlier: ReadonlyArray<Message>): boolean => {
  const before = earlier.at(-1)
  if (before === undefined || message.role === "user" || before.compactions?.length) return false
  if (before.isCompacted !== message.isCompacted) return false
  const last = earlier.findLast(({ role }) => role !== "tool")
  return message.role === "tool"
    ? before.role !== "user"
    : last?.role === "assistant" && last.speaker === message.speaker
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
  const isSource = visit.params.has("source")
  useKeptPlace(isSource)
  const days = daysBegun(messages)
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
        const { number, role, speaker, parts, timestamp, isCompacted, compactions = [] } = message
        const isSequel = days[index] === undefined && goesOn(message, messages.slice(0, index))
        return (
          <Fragment key={total - messages.length + index}>
            <Day day={days[index]} />
            <Turn
              number={number}
              role={role}
              speaker={speaker}
              timestamp={timestamp}
              isSequel={isSequel}
              remark={isCompacted ? "compacted" : undefined}
            >
              {parts.map((part) =>
                part.label === undefined ? (
                  <Prose text={part.text} fold={role === "assistant" ? LONG : SHORT} form={formOf(role, isSource)} />
                ) : (
                  <Aside part={part} />
                ),
              )}
            </Turn>
            {compactions.map((compaction) => (
              <Compacted compaction={compaction} />
            ))}
            {message === lastInherited && <p class="divider">All above this line came from its parent</p>}
          </Fragment>
        )
      })}
    </div>
  )
}
