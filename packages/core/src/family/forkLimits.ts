import * as Schema from "effect/Schema"
import { type DialogOptions, isKeeper } from "../dialog.ts"
import { ancestorsOf } from "./agentId.ts"

/** How far a root's family may grow. */
export interface ForkLimits extends Pick<DialogOptions, "keepers"> {
  /** How many generations may lie below a root. The default is 5. */
  readonly maxDepth?: number | undefined
  /** How many live agents may lie below a root. The default is 100. */
  readonly maxAgents?: number | undefined
}

/** Why a fork was not made: a limit was reached, or a keeper would have forked a keeper. */
export const ForkRefusal = Schema.Union([
  Schema.TaggedStruct("TooDeep", { limit: Schema.Finite }),
  Schema.TaggedStruct("TooMany", { limit: Schema.Finite }),
  Schema.TaggedStruct("KeeperOfKeeper", {}),
])
/** Why a fork was not made. */
export type ForkRefusal = typeof ForkRefusal.Type

/** A fork that is asked for, and the family that it would join. */
export interface ForkRequest {
  readonly parent: string
  readonly parentIsKeeper: boolean
  readonly role: string
  /** The ids of all live agents. */
  readonly live: ReadonlyArray<string>
}

/** Why a fork must not be made, if there is a reason. These bound a model that spawns whatever it sees. */
export const forkRefusal = (
  { parent, parentIsKeeper, role, live }: ForkRequest,
  { maxDepth = 5, maxAgents = 100, keepers }: ForkLimits = {},
): ForkRefusal | undefined => {
  const ancestors = ancestorsOf(parent)
  const root = ancestors[0] ?? parent
  if (ancestors.length >= maxDepth) return { _tag: "TooDeep", limit: maxDepth }
  if (live.filter((id) => id.startsWith(`${root}-`)).length >= maxAgents) return { _tag: "TooMany", limit: maxAgents }
  // It would inherit the very dialog that made its parent spawn.
  if (parentIsKeeper && isKeeper(role, { keepers })) return { _tag: "KeeperOfKeeper" }
  return undefined
}
