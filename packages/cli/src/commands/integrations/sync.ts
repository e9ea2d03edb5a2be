import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { Ingest } from "forkleaf/ingest"
import { ingestLayer } from "../../archiving/ingestLayer.ts"
import { progressBar } from "../../archiving/progress.ts"
import { printReport } from "../../archiving/summary.ts"
import { noRedactFlag } from "../../flags.ts"
import { Json } from "../../globals.ts"
import { note, plural, write } from "../../output.ts"

export const command = Command.make(
  "sync",
  { noRedact: noRedactFlag },
  Effect.fnUntraced(function* ({ noRedact }) {
    const report = yield* progressBar.pipe(
      Effect.flatMap((onEvent) => Ingest.use((ingest) => ingest.sync({ redact: !noRedact, onEvent }))),
      Effect.scoped,
    )
    const { changedFiles, unchangedFiles, places } = report
    if (changedFiles > 0 || (yield* Json)) return yield* printReport(report, { unchangedFiles })
    if (unchangedFiles > 0) return yield* write(`Nothing new in ${plural(unchangedFiles, "file")}.\n`)
    yield* note(`No sessions are in ${places.join(", ")}. If yours are elsewhere, set CLAUDE_CONFIG_DIR or CODEX_HOME.`)
  }, Effect.provide(ingestLayer)),
).pipe(Command.withDescription("Archive what changed in Claude Code's and Codex's folders"))
