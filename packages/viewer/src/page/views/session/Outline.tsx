import * as Arr from "effect/Array"
import type { VNode } from "preact"
import { useEffect, useRef, useState } from "preact/hooks"
import type { Prompt } from "../../../api/memory.ts"
import { api } from "../../lib/client.ts"
import { numberOf } from "../../lib/format.ts"
import { hrefWith, type Visit } from "../../lib/navigation.ts"
import { useQuery } from "../../lib/useQuery.ts"
import { Folded } from "../../parts/Folded.tsx"
import { Answer } from "../../parts/Problem.tsx"
import { Name } from "../../text/Name.tsx"
import { pageOf } from "./pages.ts"

/** Up to this many, every prompt is listed. Beyond it, those of other pages are folded. */
const MOST_UNFOLDED = 150

/** The number of the turn that is being read: the last that starts in the top third of the screen. */
const useTurnInView = (from: number): number => {
  const [turn, setTurn] = useState(from)
  useEffect(() => {
    const look = (): void => {
      const turns = [...document.querySelectorAll<HTMLElement>("[data-turn]")]
      const inView = turns.findLast((element) => element.getBoundingClientRect().top < innerHeight / 3)
      setTurn(Number(inView?.dataset["turn"] ?? from))
    }
    look()
    addEventListener("scroll", look)
    return () => removeEventListener("scroll", look)
  }, [from])
  return turn
}

/** Scrolls the side column alone, where `scrollIntoView` would move the dialog too. */
const keepInSight = (link: Element | null | undefined): void => {
  const column = link?.closest("aside")
  if (!link || !column) return
  const [inner, outer] = [link.getBoundingClientRect(), column.getBoundingClientRect()]
  if (inner.top < outer.top || inner.bottom > outer.bottom) column.scrollTop += inner.top - outer.top - outer.height / 2
}

interface OutlineProps {
  readonly visit: Visit
  readonly id: string
  /** The first turn of the page that is shown. */
  readonly from: number
}

/** The openings of a session's prompts, each a link to its turn. */
export const Outline = ({ visit, id, from }: OutlineProps): VNode => {
  const prompts = useQuery(api.memory.outline, { id })
  const turnInView = useTurnInView(from)
  const current = prompts.value?.findLast(({ turn }) => turn <= turnInView)
  const outline = useRef<HTMLElement>(null)
  useEffect(() => keepInSight(outline.current?.querySelector("[aria-current]")), [current?.turn])

  const listOf = (some: ReadonlyArray<Prompt>): VNode => (
    <ol>
      {some.map(({ turn, opening }) => (
        <li key={turn}>
          <a href={hrefWith(visit, { turn })} aria-current={turn === current?.turn ? "true" : undefined}>
            <span class="count">{turn}</span> <Name>{opening}</Name>
          </a>
        </li>
      ))}
    </ol>
  )

  const byPage = (all: ReadonlyArray<Prompt>): ReadonlyArray<VNode> =>
    Object.values(Arr.groupBy(all, ({ turn }) => String(pageOf(turn).from))).map((some) => {
      const page = pageOf(some[0].turn)
      return (
        <Folded key={page.from} summary={`From turn ${numberOf(page.from)}`} isOpen={page.from === from}>
          {() => listOf(some)}
        </Folded>
      )
    })

  return (
    <nav class="outline" aria-label="Prompts" ref={outline}>
      <Answer to={prompts}>{(all) => (all.length <= MOST_UNFOLDED ? listOf(all) : byPage(all))}</Answer>
    </nav>
  )
}
