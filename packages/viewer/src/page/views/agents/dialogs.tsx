// The three tabs that show a dialog: what an agent sees, what it was spared, and all that it has said.
import type { VNode } from "preact"
import type { Agent, Dialog } from "../../../api/agents.ts"
import { api } from "../../lib/client.ts"
import { plural } from "../../lib/format.ts"
import { hrefWith, type Visit } from "../../lib/navigation.ts"
import { useQuery } from "../../lib/useQuery.ts"
import { Answer } from "../../parts/Problem.tsx"
import { Name } from "../../text/Name.tsx"
import { lastIn, Messages } from "./Messages.tsx"

/** What every tab of an agent is given. */
export interface TabProps {
  readonly visit: Visit
  readonly agent: Agent
}

const isEmpty = ({ total, documents }: Dialog): boolean => total === 0 && documents.length === 0

const sizeOf = ({ total, documents }: Dialog): string =>
  [plural(total, "entry", "entries"), ...(documents.length > 0 ? [plural(documents.length, "file")] : [])].join(" and ")

/** What the agent's next model call sees. */
export const Context = ({ visit, agent: { id } }: TabProps): VNode => {
  const withheld = useQuery(api.agents.withheld, { id, last: 0 }).value
  return (
    <Answer to={useQuery(api.agents.context, { id, last: lastIn(visit) })}>
      {(context) => (
        <>
          <p class="verdict">
            Beside its goal, its next model call sees {isEmpty(context) ? "nothing yet" : sizeOf(context)}.{" "}
            {withheld !== undefined && !isEmpty(withheld) && (
              <a href={hrefWith(visit, { tab: "withheld", last: undefined })}>
                The fork kept its parent's {sizeOf(withheld)} from it.
              </a>
            )}{" "}
            {context.documents.some(({ label }) => label?.startsWith("Summary")) && (
              <a href={hrefWith(visit, { tab: "history", last: undefined })}>See what its summaries replaced.</a>
            )}
          </p>
          <Messages visit={visit} dialog={context} inheritedThrough={context.inheritedThrough} />
          {context.pending.length > 0 && (
            <p class="divider">
              Waiting for <Name>{context.pending.join(", ")}</Name>
            </p>
          )}
        </>
      )}
    </Answer>
  )
}

/** The parent's dialog at the fork, which the agent was not given. */
export const Withheld = ({ visit, agent: { id } }: TabProps): VNode => (
  <Answer to={useQuery(api.agents.withheld, { id, last: lastIn(visit) })}>
    {(withheld) =>
      isEmpty(withheld) ? (
        <p class="verdict">The fork kept nothing from it: it is a keeper, or its parent had no dialog yet.</p>
      ) : (
        <>
          <p class="verdict">
            Its parent had {sizeOf(withheld)} at the fork. This agent got its parent's work, and none of this.
          </p>
          <div class="withheld">
            <Messages visit={visit} dialog={withheld} />
          </div>
        </>
      )
    }
  </Answer>
)

/** The agent's own conversation. */
export const History = ({ visit, agent: { id } }: TabProps): VNode => (
  <Answer to={useQuery(api.agents.history, { id, last: lastIn(visit) })}>
    {(history) => (
      <>
        <p class="verdict">
          {isEmpty(history)
            ? "Nothing has been said to it or by it."
            : `Its own conversation, with whatever compaction has removed: ${sizeOf(history)}.`}
        </p>
        <Messages visit={visit} dialog={history} />
      </>
    )}
  </Answer>
)
