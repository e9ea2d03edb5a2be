import type { VNode } from "preact"
import { hrefTo } from "../../../api/links.ts"
import { api } from "../../lib/client.ts"
import { useQuery } from "../../lib/useQuery.ts"
import { visible } from "../../lib/visible.ts"
import { Problem } from "../../parts/Problem.tsx"
import { Name } from "../../text/Name.tsx"

/** Shorter ones are mostly words and numbers. */
export const mayBeCommit = (text: string): boolean => /^[\da-f]{7,64}$/i.test(text)

/** The sessions behind a commit. It shows nothing if there is no such commit. */
export const Why = ({ commit }: { readonly commit: string }): VNode | null => {
  const { value: found, failure, isStale } = useQuery(api.memory.why, { commit })
  if (isStale) return null
  if (!found) return failure === undefined ? null : <Problem failure={failure} />
  return (
    <section class="day why">
      <h2>
        Behind the commit {found.commit?.slice(0, 10)} <Name>{found.subject ?? ""}</Name>
      </h2>
      {found.sessions.length === 0 && <p class="verdict">No archived session is known to be behind it.</p>}
      <ol class="rows hits">
        {found.sessions.map(({ sessionId, title, evidence, turn, passage, isStored }) => (
          <li key={sessionId} class="row">
            <a
              class="title"
              href={isStored ? hrefTo("session", sessionId, { turn }) : hrefTo("agent", sessionId)}
              data-item
            >
              <Name>{title || "Untitled"}</Name>
            </a>
            <p class="passage typed">{visible(passage)}</p>
            <p class="facts">{evidence}</p>
          </li>
        ))}
      </ol>
    </section>
  )
}
