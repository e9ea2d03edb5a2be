import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { type AmbiguousId, MemoryTree, type NodeNotFound, type StoreError } from "forkleaf/memory-tree"
import { hrefTo, type Link, linkOf } from "../api/links.ts"
import type { OpenedAgents } from "./agents.ts"

/** The view of whatever has this id: a live agent, else a session or a summary, else a retired agent. */
export const linkTo = Effect.fnUntraced(function* (
  id: string | undefined,
  agents: OpenedAgents,
): Effect.fn.Return<Link, AmbiguousId | NodeNotFound | StoreError, MemoryTree> {
  if (id === undefined) return linkOf(hrefTo(""))
  const lookUp = Effect.flatMap(Effect.fromResult(agents), ({ get }) => get(id))
  const agent = Option.getOrUndefined(yield* Effect.option(lookUp))
  const ofAgent = agent && linkOf(hrefTo("agent", agent.id))
  if (ofAgent !== undefined && !agent?.retired) return ofAgent

  return yield* MemoryTree.use((memory) => memory.resolveId(id)).pipe(
    Effect.map((whole) => linkOf(hrefTo("session", whole))),
    Effect.catchTag("NodeNotFound", (error) => (ofAgent === undefined ? Effect.fail(error) : Effect.succeed(ofAgent))),
  )
})
