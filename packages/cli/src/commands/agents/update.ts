import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { Agents } from "forkleaf/git-layer"
import { agentArgument, agentsLayer, indented, shortCommit } from "../../agents/shared.ts"
import { optionalFlag } from "../../flags.ts"
import { printResult } from "../../output.ts"

export const command = Command.make(
  "update",
  {
    agent: agentArgument,
    from: optionalFlag(
      "from",
      "BRANCH",
      "The branch or agent whose work it gets (default: the parent, or the branch that a root started from)",
    ),
  },
  Effect.fn(function* ({ agent, from }) {
    const updated = yield* Agents.use((agents) => agents.update(agent, { from }))
    const { commit, conflicts } = updated
    yield* printResult(updated, () => [
      commit === null ? "Already up to date." : `Updated in ${shortCommit(commit)}.`,
      ...(conflicts.length === 0
        ? []
        : ["Settle these conflicts, and commit, before a transfer:", ...indented(conflicts)]),
    ])
  }, Effect.provide(agentsLayer)),
).pipe(Command.withDescription("Bring another branch's work to an agent, committing any conflict markers"))

export const json = "{ commit, conflicts }"
