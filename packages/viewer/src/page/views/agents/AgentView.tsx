import type { VNode } from "preact"
import type { Agent } from "../../../api/agents.ts"
import { hrefTo } from "../../../api/links.ts"
import { api } from "../../lib/client.ts"
import { hrefWith, textIn, type Visit } from "../../lib/navigation.ts"
import { useQuery } from "../../lib/useQuery.ts"
import { useTitle } from "../../lib/window.ts"
import { CopyLine } from "../../parts/CopyLine.tsx"
import { SwitchField } from "../../parts/Field.tsx"
import { Folded } from "../../parts/Folded.tsx"
import { Answer } from "../../parts/Problem.tsx"
import { Name } from "../../text/Name.tsx"
import { formOf, Prose, SHORT } from "../../text/Prose.tsx"
import { Changes } from "./Changes.tsx"
import { Context, History, type TabProps, Withheld } from "./dialogs.tsx"
import { Run } from "./Run.tsx"
import { labelOf, Standing, State, useRound } from "./status.tsx"

interface Tab {
  readonly name: string
  readonly label: string
  readonly Content: (props: TabProps) => VNode
  readonly isFor: (agent: Agent) => boolean
}

const TABS: ReadonlyArray<Tab> = [
  { name: "context", label: "What it sees", Content: Context, isFor: ({ retired }) => !retired },
  { name: "history", label: "History", Content: History, isFor: () => true },
  { name: "withheld", label: "Kept from it", Content: Withheld, isFor: ({ parent }) => parent !== null },
  { name: "diff", label: "Diff", Content: Changes, isFor: ({ retired }) => !retired },
]

interface AgentProps extends TabProps {
  readonly parentName: string | null
  readonly retire: string
}

/** An agent's id also starts its children's, so what is read must be checked to be its own. */
const LinkToSession = ({ id }: { readonly id: string }): VNode | null => {
  const node = useQuery(api.memory.read, { id, from: 1, to: 0 }, useRound(0)).value?.node
  return node?.kind === "leaf" && node.sessionId === id ? (
    <span>
      <a href={hrefTo("session", id)}>Its session in the memory</a>
    </span>
  ) : null
}

const Heading = ({ visit, agent, parentName, retire }: AgentProps): VNode => {
  const { id, name, role, parent, goal, worktree, retired } = agent
  return (
    <header class="heading">
      <div class="with-state">
        <h1>
          <Name>{labelOf(name, id)}</Name>
        </h1>
        <State agent={agent} />
        <SwitchField visit={visit} name="source" label="Source" />
      </div>
      <p class="facts">
        <Name>{role ?? "no dispatch commit"}</Name>
        {parent !== null && (
          <span>
            forked from{" "}
            <a href={hrefTo("agent", parent)}>
              <Name>{labelOf(parentName, parent)}</Name>
            </a>
          </span>
        )}
        <Standing agent={agent} />
        <LinkToSession id={id} />
      </p>
      <section class="goal-card">
        <h2>Goal</h2>
        <Prose text={goal} fold={SHORT} form={formOf("user", visit.params.has("source"))} />
      </section>
      <Run agent={agent} />
      <Folded summary={retired ? "Id" : "Id, worktree, and how to retire it"}>
        {() => (
          <>
            <CopyLine label="Id" command={id} />
            {worktree !== null && <CopyLine label="Worktree" command={worktree} />}
            {!retired && <CopyLine label="Retire" command={retire} />}
          </>
        )}
      </Folded>
    </header>
  )
}

const AgentPage = (props: AgentProps): VNode => {
  const { visit, agent } = props
  useTitle(labelOf(agent.name, agent.id))
  const tabs = TABS.filter(({ isFor }) => isFor(agent))
  const chosen = tabs.find(({ name }) => name === textIn(visit, "tab")) ?? tabs[0]
  return (
    <div class="agent-page">
      <Heading {...props} />
      <nav class="tabs" aria-label="About this agent">
        {tabs.map((tab) => (
          <a
            href={hrefWith(visit, { tab: tab.name, last: undefined })}
            aria-current={tab === chosen ? "true" : undefined}
          >
            {tab.label}
          </a>
        ))}
      </nav>
      {chosen !== undefined && <chosen.Content visit={visit} agent={agent} />}
    </div>
  )
}

/** `#/agent/ID`: an agent's goal, its dialogs and its work. Its name will do for its id. */
export const AgentView = ({ visit }: { readonly visit: Visit }): VNode => (
  <Answer to={useQuery(api.agents.status, { id: visit.id }, useRound(1))} isView>
    {(status) => <AgentPage visit={visit} {...status} />}
  </Answer>
)
