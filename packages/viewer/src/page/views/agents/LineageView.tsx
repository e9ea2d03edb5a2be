import type { VNode } from "preact"
import { useEffect, useState } from "preact/hooks"
import type { Agent } from "../../../api/agents.ts"
import { hrefTo } from "../../../api/links.ts"
import { api } from "../../lib/client.ts"
import { plural } from "../../lib/format.ts"
import type { Visit } from "../../lib/navigation.ts"
import { useQuery } from "../../lib/useQuery.ts"
import { useTitle } from "../../lib/window.ts"
import { SwitchField } from "../../parts/Field.tsx"
import { Answer } from "../../parts/Problem.tsx"
import { Name } from "../../text/Name.tsx"
import { labelOf, Standing, State, useRound } from "./status.tsx"

/** More than two lines hold. The agent's own page has all of it. */
const GOAL_CHARACTERS = 400

const Card = ({ agent }: { readonly agent: Agent }): VNode => {
  const { id, name, role, goal, state, run } = agent
  return (
    <div class="agent">
      <a class="title" href={hrefTo("agent", id)} data-item>
        <Name>{labelOf(name, id)}</Name>
      </a>
      <State agent={agent} />
      <span class="facts">
        {role !== null && role !== "worker" && <Name>{role}</Name>}
        <Standing agent={agent} />
      </span>
      <p class="goal">
        <Name>{goal.slice(0, GOAL_CHARACTERS)}</Name>
      </p>
      {state === "failed" && (
        <p class="goal failure">
          <Name>{run?.failure ?? ""}</Name>
        </p>
      )}
    </div>
  )
}

const Generation = ({ agents, all }: Record<"agents" | "all", ReadonlyArray<Agent>>): VNode | null =>
  agents.length === 0 ? null : (
    <ul>
      {agents.map((agent) => (
        <li key={agent.id}>
          <Card agent={agent} />
          <Generation agents={all.filter(({ parent }) => parent === agent.id)} all={all} />
        </li>
      ))}
    </ul>
  )

interface LineageProps {
  readonly visit: Visit
  readonly repo: string
  readonly agents: ReadonlyArray<Agent>
}

const Lineage = ({ visit, repo, agents }: LineageProps): VNode => {
  useTitle("Agents")
  const ids = new Set<string | null>(agents.map(({ id }) => id))
  // An agent whose parent is gone is drawn as a root. The newest family comes first.
  const roots = agents.filter(({ parent }) => !ids.has(parent)).reverse()
  return (
    <>
      <header class="heading">
        <h1>Agents</h1>
        <div class="spread">
          <p class="facts">
            <span>{plural(agents.filter(({ retired }) => !retired).length, "live agent")}</span>
            <Name>{repo}</Name>
          </p>
          <SwitchField visit={visit} name="retired" label="Show retired agents" />
        </div>
      </header>
      {agents.length === 0 && (
        <p class="empty">
          No agents yet. Make one in this repository with <code>forkleaf run --new "…" --with claude</code> or{" "}
          <code>forkleaf start --goal "…"</code>, and it will appear here.
        </p>
      )}
      <div class="lineage">
        <Generation agents={roots} all={agents} />
      </div>
    </>
  )
}

/** `#/agents`: the repository's agents, each below its parent. */
export const LineageView = ({ visit }: { readonly visit: Visit }): VNode => {
  const [worktrees, setWorktrees] = useState(0)
  const listing = useQuery(api.agents.list, { retired: visit.params.has("retired") }, useRound(worktrees))
  const agents = listing.value?.agents ?? []
  useEffect(() => setWorktrees(agents.filter(({ retired }) => !retired).length), [listing.value])
  return (
    <Answer to={listing} isView>
      {(found) => <Lineage visit={visit} {...found} />}
    </Answer>
  )
}
