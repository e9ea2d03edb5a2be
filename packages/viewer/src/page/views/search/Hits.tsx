import type { VNode } from "preact"
import { hrefTo } from "../../../api/links.ts"
import type { Filter, Hit as Found } from "../../../api/memory.ts"
import { api } from "../../lib/client.ts"
import { dayOf, plural } from "../../lib/format.ts"
import { countIn, type Visit } from "../../lib/navigation.ts"
import { useQuery } from "../../lib/useQuery.ts"
import { Answer } from "../../parts/Problem.tsx"
import { Project } from "../../parts/Project.tsx"
import { Matched, ShowMore } from "../../parts/SessionList.tsx"
import { withRanges } from "../../text/marks.tsx"
import { Name } from "../../text/Name.tsx"

const AT_A_TIME = 20

/** The roles of a hit whose passage comes from no turn. */
const BESIDE_THE_DIALOG = new Set(["title", "file", "command", "error", "commit", "branch"])

/** The link takes the words that matched along, so that they are marked there too. */
const hrefOf = ({ sessionId, turn, role, passage, highlights }: Found): string => {
  const words = new Set(highlights.map(([start, end]) => passage.slice(start, end)))
  return hrefTo("session", sessionId, { turn: BESIDE_THE_DIALOG.has(role) ? undefined : turn, mark: [...words] })
}

const Hit = ({ hit }: { readonly hit: Found }): VNode => (
  <li class="row">
    <a class="title" href={hrefOf(hit)} data-item>
      <Name>{hit.title || "Untitled"}</Name>
    </a>
    <p class="passage" dir="auto">
      {withRanges(hit.passage, hit.highlights)}
    </p>
    <Matched entries={hit.matched} />
    <p class="facts">
      <span>{dayOf(hit.timestamp)}</span>
      {hit.project !== undefined && <Project name={hit.project} />}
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
  const result = useQuery(api.memory.search, { ...filter, ...how, q, limit })
  return (
    <Answer to={result}>
      {({ hits, hasMore, corrected, meaning }) => (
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
            {verdictOn(hits.length, hasMore)}
            {meaning && " Ranked by words and meaning."}
          </p>
          <ol class="rows hits">
            {hits.map((hit) => (
              <Hit key={hit.sessionId} hit={hit} />
            ))}
          </ol>
          {hasMore && <ShowMore limit={limit} by={AT_A_TIME} />}
        </div>
      )}
    </Answer>
  )
}
