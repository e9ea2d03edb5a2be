import * as Arr from "effect/Array"
import type { SessionNode } from "forkleaf/memory-tree"
import type { VNode } from "preact"
import { hrefTo } from "../../api/links.ts"
import type { Filter, Listed } from "../../api/memory.ts"
import { api } from "../lib/client.ts"
import { longDayOf, plural, timeOf } from "../lib/format.ts"
import { countIn, setParams, type Visit } from "../lib/navigation.ts"
import { useQuery } from "../lib/useQuery.ts"
import { Name } from "../text/Name.tsx"
import { Answer } from "./Problem.tsx"
import { Project } from "./Project.tsx"

const AT_A_TIME = 40

/** A session's title, which leads to it. */
export const SessionLink = ({ session }: { readonly session: SessionNode & Partial<Listed> }): VNode => (
  <a class="title" href={hrefTo("session", session.sessionId, { mark: session.matched })} data-item>
    <Name>{session.title || "Untitled"}</Name>
  </a>
)

/** Lengthens a list that has reached its `limit`. */
export const ShowMore = ({ limit, by }: { readonly limit: number; readonly by: number }): VNode => (
  <button type="button" class="more" onClick={() => setParams({ limit: limit + by }, "replace")}>
    Show more
  </button>
)

/** The files or commits for which a session passed the filter. */
export const Matched = ({ entries }: { readonly entries: ReadonlyArray<string> }): VNode | null =>
  entries.length === 0 ? null : (
    <p class="passage matched">
      {entries.map((entry) => (
        <mark>
          <Name>{entry}</Name>
        </mark>
      ))}
    </p>
  )

const Row = ({ session }: { readonly session: Listed }): VNode => (
  <li class="row">
    <SessionLink session={session} />
    <Matched entries={session.matched} />
    <p class="facts">
      <span>{timeOf(session.timestamp)}</span>
      {session.project !== undefined && <Project name={session.project} />}
      {session.source !== undefined && <Name>{session.source}</Name>}
      <span>{plural(session.turnCount, "turn")}</span>
      {session.parentSessionId !== undefined && <span>{session.sessionId.includes("/") ? "sub-agent" : "fork"}</span>}
    </p>
  </li>
)

/** The newest sessions that pass a filter, under their days. */
export const SessionList = ({ visit, filter }: { readonly visit: Visit; readonly filter: Filter }): VNode => {
  const limit = countIn(visit, "limit") ?? AT_A_TIME
  const sessions = useQuery(api.memory.list, { ...filter, limit: limit + 1 })
  return (
    <Answer to={sessions}>
      {(found) => (
        <div aria-busy={sessions.isStale}>
          {Object.entries(Arr.groupBy(found.slice(0, limit), ({ timestamp }) => longDayOf(timestamp))).map(
            ([day, ofDay]) => (
              <section key={day} class="day">
                <h2>{day}</h2>
                <ul class="rows">
                  {ofDay.map((session) => (
                    <Row key={session.sessionId} session={session} />
                  ))}
                </ul>
              </section>
            ),
          )}
          {found.length === 0 && <p class="empty">No session passes these filters. Take one away.</p>}
          {(found.length > limit || (sessions.isStale && limit > AT_A_TIME)) && (
            <ShowMore limit={limit} by={AT_A_TIME} />
          )}
        </div>
      )}
    </Answer>
  )
}
