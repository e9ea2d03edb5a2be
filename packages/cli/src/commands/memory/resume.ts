import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { MemoryTree } from "forkleaf/memory-tree"
import { shellWord } from "../../memory/render.ts"
import { printResult } from "../../output.ts"
import { memoryLayer } from "../../store.ts"

export const command = Command.make(
  "resume",
  { id: Argument.String("id").pipe(Argument.withDescription("The session's id, or its start")) },
  Effect.fnUntraced(function* ({ id }) {
    const memory = yield* MemoryTree
    const resumption = yield* memory.resume(yield* memory.resolveId(id))
    const { cwd, command } = resumption
    const goThere = cwd === undefined ? "" : `cd ${cwd.startsWith("-") ? "-- " : ""}${shellWord(cwd)} && `
    yield* printResult(resumption, () => [goThere + command.map(shellWord).join(" ")])
  }, Effect.provide(memoryLayer)),
).pipe(Command.withDescription("Print the command that reopens a session in its app"))
