import type { SearchHit } from "forkleaf/memory-tree"
import type { VNode } from "preact"
import { hrefTo } from "../../../api/links.ts"
import type { Filter } from "../../../api/memory.ts"
import { api } from "../../lib/client.ts"
import { dayOf, plural, shortProject } from "../../lib/format.ts"
import { countIn, type Visit } from "../../lib/navigation.ts"
import { useQuery } from "../../lib/useQuery.ts"
import { Answer } from "../../parts/Problem.tsx"
import { ShowMore } from "../../parts/SessionList.tsx"
import { withRanges } from "../../text/marks.tsx"
import { Name } from "../../text/Name.tsx"

const AT_A_TIME = 20

/** The roles of a hit whose passage comes from no turn. */
const BESIDE_THE_DIALOG = new Set(["title", "file", "command", "commit", "branch"])

/** The link takes the words that matched along, so that they are marked there too. */
const hrefOf = ({ sessionId, turn, role, passage, highlights }: SearchHit): string => {
  const words = new Set(highlights.map(([start, end]) => passage.slice(start, end)))
  return hrefTo("session", sessionId, { turn: BESIDE_THE_DIALOG.has(role) ? undefined : turn, mark: [...words] })
}

const Hit = ({ hit }: { readonly hit: SearchHit }): VNode => (
  <li class="row">
    <a class="title" href={hrefOf(hit)} data-item>
      <Name>{hit.title || "Untitled"}</Name>
    </a>
    <p class="passage" dir="auto">
      {withRanges(hit.passage, hit.highlights)}
    </p>
    <p class="facts">
      <span>{dayOf(hit.timestamp)}</span>
      {hit.project !== undefined && <Name>{shortProject(hit.project)}</Name>}
      <Name>{BESIDE_THE_DIALOG.has(hit.role) ? hit.role : `turn ${hit.turn}, ${hit.role}`}</Name>
      {hit.weak && <span>weak match</span>}
    </p>
  </li>
)

const verdictOn = (count: number, hasMore: boolean): string => {
  if (count === 0) return "Nothing matches. Try other words, or fewer filters."
  return hasMore ? `The best ${plural(count, "session")}.` : `${plural(count, "session")}.`
}

interface HitsProps {
  readonly visit: Visit
  readonly q: string
  readonly filter: Filter
}

/** The sessions that a query finds, best first. */
export const Hits = ({ visit, q, filter }: HitsProps): VNode => {
  const limit = countIn(visit, "limit") ?? AT_A_TIME
  const how = { exact: visit.params.has("exact"), words: visit.params.has("words") }
  const result = useQuery(api.memory.search, { ...filter, ...how, q, limit: limit + 1 })
  return (
    <Answer to={result}>
      {({ hits, corrected, meaning }) => (
        <div aria-busy={result.isStale}>
          <p class="verdict" role="status">
            {corrected !== undefined && (
              <>
                Searched for{" "}
                <q>
                  <Name>{corrected}</Name>
                </q>
                .{" "}
              </>
            )}
            {verdictOn(Math.min(hits.length, limit), hits.length > limit)}
            {meaning && " Ranked by words and meaning."}
          </p>
          <ol class="rows hits">
            {hits.slice(0, limit).map((hit) => (
              <Hit key={hit.sessionId} hit={hit} />
            ))}
          </ol>
          {(hits.length > limit || (result.isStale && limit > AT_A_TIME)) && <ShowMore limit={limit} by={AT_A_TIME} />}
        </div>
      )}
    </Answer>
  )
}
