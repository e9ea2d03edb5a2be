import type { VNode } from "preact"
import { useEffect, useState } from "preact/hooks"
import type { Agent } from "../../../api/agents.ts"
import { momentOf, numberOf, plural } from "../../lib/format.ts"

const MEANINGS: Record<Agent["state"] | "retired", string> = {
  running: "A program or a harness is running it",
  failed: "Its last program gave no answer",
  new: "It has no entry yet",
  waiting: "A message or a result is unanswered",
  pending: "Calls of tools are open",
  answered: "Its last entry is an answer",
  retired: "Its branch and worktree are gone",
}

/** An agent's state, as a word and a colour. */
export const State = ({ agent }: { readonly agent: Agent }): VNode => {
  const state = agent.retired ? "retired" : agent.state
  return (
    <span class={`state ${state}`} title={MEANINGS[state]}>
      {state}
    </span>
  )
}

/** What has not come home, what its model has spent, and when it last changed. */
export const Standing = ({
  agent: { uncommitted, untransferred, usage, updatedAt },
}: {
  readonly agent: Agent
}): VNode => (
  <>
    {uncommitted.length > 0 && <span>{numberOf(uncommitted.length)} uncommitted</span>}
    {untransferred.length > 0 && <span>{numberOf(untransferred.length)} untransferred</span>}
    {usage.totalTokens > 0 && (
      <span title={`${numberOf(usage.inputTokens)} in, ${numberOf(usage.outputTokens)} out`}>
        {plural(usage.totalTokens, "token")}
      </span>
    )}
    <span>{momentOf(updatedAt)}</span>
  </>
)

/** What to call an agent. With no name, the last digits of its id tell it from the others. */
export const labelOf = (name: string | null, id: string): string => name ?? id.slice(id.lastIndexOf("-") + 1)

const SHORTEST_WAIT_MS = 8000
const WAIT_PER_WORKTREE_MS = 1500

/** A number that goes up at intervals while the page can be seen, for what no revision tells of. */
export const useTicks = (intervalMs: number | undefined): number => {
  const [ticks, setTicks] = useState(0)
  useEffect(() => {
    if (intervalMs === undefined) return undefined
    const timer = setInterval(() => setTicks((last) => (document.hidden ? last : last + 1)), intervalMs)
    return () => clearInterval(timer)
  }, [intervalMs])
  return ticks
}

/** When to look for uncommitted files again. That takes a process for each worktree, so more of them wait longer. */
export const useRound = (worktrees: number): number => useTicks(SHORTEST_WAIT_MS + worktrees * WAIT_PER_WORKTREE_MS)
