import type { TreeNode } from "forkleaf/memory-tree"
import type { VNode } from "preact"
import { useState } from "preact/hooks"
import { api } from "../../lib/client.ts"
import { dayOf, numberOf, periodOf, plural } from "../../lib/format.ts"
import { setParams, type Visit } from "../../lib/navigation.ts"
import { useQuery } from "../../lib/useQuery.ts"
import { Folded } from "../../parts/Folded.tsx"
import { Answer } from "../../parts/Problem.tsx"
import { SessionLink } from "../../parts/SessionList.tsx"
import { Name } from "../../text/Name.tsx"
import { LONG, Prose } from "../../text/Prose.tsx"

/** A node that is no session. */
export type Summary = Extract<TreeNode, { kind: "summary" }>

/** A memory that is never sealed has all its sessions side by side. */
const AT_A_TIME = 100

/** Adds an id to a list in the link, or takes it out. */
export const toggleIn = (visit: Visit, list: string, id: string): void => {
  const ids = visit.params.getAll(list)
  setParams({ [list]: ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id] }, "replace")
}

/** A summary's period and size. */
export const SummaryFacts = ({ summary }: { readonly summary: Summary }): VNode => {
  const { startedAt, timestamp, level, childCount, stale } = summary
  return (
    <span class="facts">
      <span>{periodOf(startedAt ?? timestamp, timestamp)}</span>
      <span>{level === 1 ? plural(childCount, "session") : plural(childCount, "summary", "summaries")}</span>
      {stale && <span title='Something below it has changed. "forkleaf seal" writes it again.'>stale</span>}
    </span>
  )
}

interface InsideProps {
  readonly visit: Visit
  readonly id: string
  readonly showsText?: boolean
}

/** A summary's text, and the nodes below it. */
export const Inside = ({ visit, id, showsText = false }: InsideProps): VNode => (
  <Answer to={useQuery(api.memory.unfold, { id })}>
    {({ text, children }) => (
      <div class="inside">
        <Folded class="summary-text" summary="What the summary says" isOpen={showsText}>
          {() => <Prose text={text} fold={LONG} form="source" />}
        </Folded>
        <Branches visit={visit} nodes={children} />
      </div>
    )}
  </Answer>
)

const Branch = ({ visit, node }: { readonly visit: Visit; readonly node: TreeNode }): VNode =>
  node.kind === "leaf" ? (
    <li class="leaf">
      <SessionLink session={node} />
      <span class="facts">
        <span>{dayOf(node.timestamp)}</span>
        <span>{plural(node.turnCount, "turn")}</span>
      </span>
    </li>
  ) : (
    <li>
      <Folded
        class="branch"
        summary={
          <>
            <span class="title">
              <Name>{node.title || "Untitled"}</Name>
            </span>
            <SummaryFacts summary={node} />
          </>
        }
        isOpen={visit.params.getAll("open").includes(node.id)}
        onToggle={() => toggleIn(visit, "open", node.id)}
        isItem
      >
        {() => <Inside visit={visit} id={node.id} />}
      </Folded>
    </li>
  )

/** Sessions, and summaries that unfold. The link lists those that are open. */
export const Branches = ({
  visit,
  nodes,
}: {
  readonly visit: Visit
  readonly nodes: ReadonlyArray<TreeNode>
}): VNode => {
  const [limit, setLimit] = useState(AT_A_TIME)
  return (
    <>
      <ul class="branches">
        {nodes.slice(0, limit).map((node) => (
          <Branch key={node.kind === "leaf" ? node.sessionId : node.id} visit={visit} node={node} />
        ))}
      </ul>
      {nodes.length > limit && (
        <button type="button" class="more" onClick={() => setLimit(limit + AT_A_TIME)}>
          Show more of the {numberOf(nodes.length)}
        </button>
      )}
    </>
  )
}
