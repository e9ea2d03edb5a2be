import * as Arr from "effect/Array"
import type { TreeNode } from "forkleaf/memory-tree"
import type { VNode } from "preact"
import { api } from "../../lib/client.ts"
import { dayOf, shortProject } from "../../lib/format.ts"
import type { Visit } from "../../lib/navigation.ts"
import { useQuery } from "../../lib/useQuery.ts"
import { useTitle } from "../../lib/window.ts"
import { EmptyMemory } from "../../parts/EmptyMemory.tsx"
import { Folded } from "../../parts/Folded.tsx"
import { Answer } from "../../parts/Problem.tsx"
import { Name } from "../../text/Name.tsx"
import { Branches, toggleIn } from "./Branches.tsx"

/** The latest projects start out open, and the link lists those that are shut. For the rest it is the other way round. */
const OPEN_AT_FIRST = 3

const Projects = ({
  visit,
  frontier,
}: {
  readonly visit: Visit
  readonly frontier: ReadonlyArray<TreeNode>
}): VNode => {
  useTitle("Tree")
  // The slash keeps a name that is a number in its place, and gives a name to the sessions with no project.
  const trees = Object.entries(Arr.groupBy(frontier, ({ project = "" }) => `/${project}`))
  const projects = trees.flatMap(([, [{ project }]]) => project ?? [])
  return (
    <>
      <header class="heading">
        <h1>Tree</h1>
        <p class="muted">Each project's latest sessions, then the summaries of older ones.</p>
      </header>
      {trees.map(([key, nodes], index) => {
        const { project, timestamp } = nodes[0]
        const list = index < OPEN_AT_FIRST ? "shut" : "open"
        const isListed = visit.params.getAll(list).includes(key)
        const label = project === undefined ? "No project" : shortProject(project, projects)
        const summary = (
          <>
            <h2>
              <Name>{label}</Name>
            </h2>
            <span class="facts">
              {project !== undefined && project !== label && <Name>{project}</Name>}
              <span>{dayOf(timestamp)}</span>
            </span>
          </>
        )
        return (
          <Folded
            key={key}
            class="project"
            summary={summary}
            isOpen={list === "open" ? isListed : !isListed}
            onToggle={() => toggleIn(visit, list, key)}
            isItem
          >
            {() => <Branches visit={visit} nodes={nodes} />}
          </Folded>
        )
      })}
    </>
  )
}

/** `#/tree`: each project's summaries, unfolding to sessions. */
export const TreeView = ({ visit }: { readonly visit: Visit }): VNode => (
  <Answer to={useQuery(() => api.memory.frontier(), {})} isView>
    {(frontier) => (frontier.length === 0 ? <EmptyMemory /> : <Projects visit={visit} frontier={frontier} />)}
  </Answer>
)
