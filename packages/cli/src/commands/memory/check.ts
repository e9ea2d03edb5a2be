import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { MemoryTree } from "forkleaf/memory-tree"
import { AlreadyReported } from "../../failure.ts"
import { oneLine, plural, printResult } from "../../output.ts"
import { memoryLayer } from "../../store.ts"

export const command = Command.make(
  "check",
  {},
  Effect.fnUntraced(function* () {
    const report = yield* MemoryTree.use((memory) => memory.check)
    const { sessions, summaries, tombstones, problems } = report
    const counts = [
      plural(sessions, "session"),
      plural(summaries, "summary", "summaries"),
      plural(tombstones, "tombstone"),
    ]
    const verdict =
      problems.length === 0
        ? "no problems."
        : `${plural(problems.length, "problem")}. Restore a backup, or rebuild with "forkleaf export | forkleaf archive - --no-redact --store NEW".`
    yield* printResult(report, () => [...problems.map(oneLine), `${counts.join(", ")}: ${verdict}`])
    if (problems.length > 0) yield* new AlreadyReported()
  }, Effect.provide(memoryLayer)),
).pipe(Command.withDescription("Verify the tree and the index"))

export const json = "{ sessions, summaries, tombstones, problems }"
