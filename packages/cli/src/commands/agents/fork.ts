import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { Agents } from "forkleaf/git-layer"
import { birthFlags, printDispatched, readBirthFiles } from "../../agents/birth.ts"
import { agentsLayer, roleFlags } from "../../agents/shared.ts"
import { optionalFlag, textFlag } from "../../flags.ts"

export const command = Command.make(
  "fork",
  {
    parent: Argument.String("parent").pipe(Argument.withDescription("The parent's id or unique name")),
    goal: textFlag("goal", "TEXT", "What the child is for"),
    ...roleFlags,
    key: optionalFlag("key", "KEY", "The spawning call's id; a retry with the same key gives the same child"),
    from: optionalFlag("from", "REF", "The commit or agent to fork from (default: the parent)"),
    ...birthFlags,
  },
  Effect.fn(function* ({ parent, soul, pins, ...options }) {
    const agents = yield* Agents
    yield* printDispatched(yield* agents.fork(parent, { ...options, ...(yield* readBirthFiles(soul, pins)) }))
  }, Effect.provide(agentsLayer)),
).pipe(Command.withDescription("Fork a child that has its parent's work but not its dialog, and print its id"))

export const json = "{ id, branch, record, commit, worktree, leftOut }"
