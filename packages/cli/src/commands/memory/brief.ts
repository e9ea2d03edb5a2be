import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { MemoryTree } from "forkleaf/memory-tree"
import { optionalFlag } from "../../flags.ts"
import { countFlag, projectOf } from "../../memory/filter.ts"
import { printable, printResult } from "../../output.ts"
import { projectNamed } from "../../project.ts"
import { memoryLayer } from "../../store.ts"

export const command = Command.make(
  "brief",
  {
    project: optionalFlag("project", "P", "The project (default: the one that you are in)"),
    maxTokens: countFlag("max-tokens", 1, "The most that it may take of a model's context (default: 500)"),
  },
  Effect.fnUntraced(function* ({ project: flag = ".", maxTokens }) {
    // A hook runs in new projects too, and must not tell their models the names of all the others.
    const project = yield* flag === "." ? projectNamed(flag) : projectOf(flag)
    const { ancestorsHere } = yield* Effect.promise(() => import("../../agents/ancestors.ts"))
    const withoutAgents = yield* ancestorsHere
    const text = yield* MemoryTree.use((memory) => memory.brief({ project, maxTokens, withoutAgents }))
    yield* printResult({ text }, () => (text === "" ? [] : [printable(text)]))
  }, Effect.provide(memoryLayer)),
).pipe(Command.withDescription("Print a few lines on the project's recent sessions, for a SessionStart hook"))

export const json = "{ text }"
