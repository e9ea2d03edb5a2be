import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { MemoryTree } from "forkleaf/memory-tree"
import { UsageError } from "../../failure.ts"
import { warnNotErased } from "../../memory/notices.ts"
import { note, oneLine, plural, printResult, warn } from "../../output.ts"
import { stdinTextUpTo } from "../../stdin.ts"
import { memoryLayer } from "../../store.ts"

/** It is never an argument, which the shell's history would keep and other users could see. */
const readSecret = Effect.gen(function* () {
  if (process.stdin.isTTY) yield* note("Paste the secret, then press Enter and Ctrl-D.")
  return Redacted.make((yield* stdinTextUpTo(1)).trim())
})

export const command = Command.make(
  "redact",
  {},
  Effect.fnUntraced(function* () {
    const secret = yield* readSecret
    const report = yield* MemoryTree.use((memory) => memory.redact(secret)).pipe(
      Effect.catchReason(
        "StoreError",
        "InvalidInput",
        () => new UsageError({ message: "Give the secret on standard input. It needs 4 characters or more." }),
      ),
      Effect.provide(memoryLayer),
    )
    const { sessionIds, erased, namedAfterIt } = report
    yield* printResult(report, () => [
      sessionIds.length === 0
        ? "No session has it. It will be redacted in any that is archived later."
        : `Removed it from ${plural(sessionIds.length, "session")}. Source files and backups still have it, so change it if it is live.`,
      ...sessionIds.map((id) => `  ${oneLine(id)}`),
    ])
    if (namedAfterIt.length > 0) {
      yield* warn(
        `it is still in the id, project or source of ${plural(namedAfterIt.length, "session")}, which cannot change. --json lists them.`,
      )
    }
    if (!erased) yield* warnNotErased
  }),
).pipe(Command.withDescription("Remove a secret, read from standard input, from all that is and will be stored"))

export const json = "{ sessionIds, erased, namedAfterIt }"
