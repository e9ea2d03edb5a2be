import * as Effect from "effect/Effect"
import { isAgent, listBranches, LIVE, RETIRED } from "../../repo/branches.ts"
import { refuse } from "../../repo/InvalidRequest.ts"
import { withHeaders } from "../../repo/lookUp.ts"
import type { Repository } from "../../repo/repository.ts"
import type { StartOptions } from "./options.ts"

const numbered = (name: string, taken: ReadonlySet<string | null>): string => {
  let free = name
  for (let number = 2; taken.has(free); number++) free = `${name}-${number}`
  return free
}

/** The name that a new agent gets. The caller holds the lineage's lock, so two never get the same. */
export const settleName = Effect.fnUntraced(function* (repo: Repository, { name, ifNameTaken }: StartOptions) {
  if (name === undefined || ifNameTaken === undefined) return name
  // A name that is made up is kept from those of retired agents too, so that they can still be looked up.
  const others = yield* listBranches(repo, LIVE, ...(ifNameTaken === "number" ? [RETIRED] : []))
  const taken = new Set((yield* withHeaders(repo, others.filter(isAgent))).map((other) => other.name))
  if (ifNameTaken === "number") return numbered(name.trim(), taken)
  return taken.has(name.trim()) ? yield* refuse({ _tag: "AlreadyExists", kind: "name", name }) : name
})
