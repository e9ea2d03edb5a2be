import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { birthFlags, printDispatched, readBirthFiles } from "../../agents/birth.ts"
import { withAgents } from "../../agents/shared.ts"
import { UsageError } from "../../failure.ts"
import { optionalFlag, switchFlag } from "../../flags.ts"

export const command = Command.make(
  "start",
  {
    goal: optionalFlag("goal", "TEXT", "What the agent is for; optional when it resumes a conversation"),
    from: optionalFlag(
      "from",
      "REF",
      "An agent or a commit of its record to resume, or a commit to take files from (default: HEAD)",
    ),
    ...birthFlags,
    nested: switchFlag("nested", "In a litany workspace, keep the agent's files under .forkleaf/"),
  },
  Effect.fn(function* ({ soul, pins, ...options }) {
    if (options.goal === undefined && options.from === undefined) {
      return yield* new UsageError({ message: "Give --goal, or resume an agent with --from." })
    }
    const files = yield* readBirthFiles(soul, pins)
    const root = yield* withAgents((agents) => agents.start({ ...options, ...files }))
    yield* printDispatched(root)
  }),
).pipe(Command.withDescription("Start a root agent on a branch of its own, and print its id"))

export const json = "{ id, branch, record, commit, worktree }"
