import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { MemoryTree } from "forkleaf/memory-tree"
import { resumeLine } from "../../memory/render.ts"
import { printResult } from "../../output.ts"
import { memoryLayer } from "../../store.ts"

export const command = Command.make(
  "resume",
  { id: Argument.String("id").pipe(Argument.withDescription("The session's id, or its start")) },
  Effect.fnUntraced(function* ({ id }) {
    const memory = yield* MemoryTree
    const resumption = yield* memory.resume(yield* memory.resolveId(id))
    yield* printResult(resumption, () => [resumeLine(resumption)])
  }, Effect.provide(memoryLayer)),
).pipe(Command.withDescription("Print the command that reopens a session in its app"))

export const json = "{ cwd, command }"
