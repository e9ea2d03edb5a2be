import type { VNode } from "preact"
import { useEffect, useState } from "preact/hooks"
import type { Agent } from "../../../api/agents.ts"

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

/** What to call an agent. With no name, the last digits of its id tell it from the others. */
export const labelOf = (name: string | null, id: string): string => name ?? id.slice(id.lastIndexOf("-") + 1)

const SHORTEST_WAIT_MS = 8000
const WAIT_PER_WORKTREE_MS = 1500

/**
 * A number that goes up when it is time to look for uncommitted files again, since no revision tells of those. Looking
 * takes a process for each worktree, so the more there are, the longer the wait.
 */
export const useRound = (worktrees: number): number => {
  const [round, setRound] = useState(0)
  useEffect(() => {
    const wait = SHORTEST_WAIT_MS + worktrees * WAIT_PER_WORKTREE_MS
    const timer = setInterval(() => setRound((last) => (document.hidden ? last : last + 1)), wait)
    return () => clearInterval(timer)
  }, [worktrees])
  return round
}
