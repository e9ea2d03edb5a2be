// An agent's task may be stored twice: as the agent's own conversation, and as the session of the app that worked for it.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { parseAgentId } from "#core/family/agentId"
import type { Namespace } from "../sql/Namespace.ts"
import { leavesOfSessions, nodesWithKeys } from "../sql/nodeRows.ts"
import type { Node } from "../tree/Node.ts"

const isAgent = (id: string): boolean => parseAgentId(id).length > 0

/** The agent that an app's session worked for. Any other session is a task of its own. */
const taskOf = ({ sessionId = "", parentSessionId = "" }: Node): string =>
  isAgent(parentSessionId) && !isAgent(sessionId) ? parentSessionId : sessionId

/** The best `limit` of `ranked`, one for each task. The agent stands for it if it matches too: to forget that forgets both. */
export const onePerTask = Effect.fnUntraced(function* <A extends { readonly leaf: number; readonly score: number }>(
  db: Namespace,
  ranked: ReadonlyArray<A>,
  limit: number,
) {
  const best = new Map<string, A>()
  for (const batch of Arr.chunksOf(ranked, limit)) {
    if (best.size >= limit) break
    const keys = batch.map(({ leaf }) => leaf)
    const tasks = new Map((yield* nodesWithKeys(db, keys)).map((node) => [node.key, taskOf(node)]))
    for (const one of batch) {
      const task = tasks.get(one.leaf)
      if (task !== undefined && !best.has(task)) best.set(task, one)
    }
  }
  const agentIds = [...best.keys()].filter(isAgent)
  const agents = agentIds.length === 0 ? [] : yield* leavesOfSessions(db, agentIds)
  return [...best].slice(0, limit).map(([task, one]): A => {
    const key = agents.find(({ sessionId }) => sessionId === task)?.key
    return { ...(key === undefined ? one : (ranked.find(({ leaf }) => leaf === key) ?? one)), score: one.score }
  })
})
