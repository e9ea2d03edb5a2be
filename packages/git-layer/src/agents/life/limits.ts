import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { ForkLimits } from "forkleaf/core"
import { isKeeper } from "#core/dialog"
import { ancestorsOf } from "#core/family/agentId"
import { forkRefusal, ForkRefusal } from "#core/family/forkLimits"
import type { Agent } from "../../repo/branches.ts"
import { findDispatch } from "../../repo/commits.ts"
import type { Repository } from "../../repo/repository.ts"
import { isKeeperChild } from "../record/keepers.ts"

/** A limit on forking was reached. The limits stop a model that spawns without end. */
export class ForkRefused extends Schema.TaggedError<ForkRefused>()("ForkRefused", {
  parent: Schema.String,
  reason: ForkRefusal,
}) {
  override get message(): string {
    const { parent, reason } = this
    switch (reason._tag) {
      case "TooDeep":
        return `A child of ${parent} would pass the depth limit of ${reason.limit}. Fork from an agent nearer the root.`
      case "TooMany":
        return `The root of ${parent} has reached the limit of ${reason.limit} live agents. Retire some of them.`
      case "KeeperOfKeeper":
        return `${parent} keeps its parent's dialog, so it cannot fork another keeper. Fork a worker instead.`
    }
  }
}

/** Fails unless `parent` may have another child of that role. */
export const requireWithinLimits = Effect.fnUntraced(function* (
  repo: Repository,
  parent: Agent,
  role: string,
  live: ReadonlyArray<Agent>,
  limits: ForkLimits,
) {
  // Finding a dispatch commit walks the parent's history, so it is done only where the answer matters.
  const matters = isKeeper(role, limits) && ancestorsOf(parent.id).length > 0
  const dispatch = matters ? yield* findDispatch(repo, parent) : undefined
  const parentIsKeeper = dispatch !== undefined && isKeeperChild(dispatch, limits)
  const reason = forkRefusal({ parent: parent.id, parentIsKeeper, role, live: live.map(({ id }) => id) }, limits)
  if (reason !== undefined) yield* new ForkRefused({ parent: parent.id, reason })
})
