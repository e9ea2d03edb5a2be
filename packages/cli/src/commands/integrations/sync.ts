import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { Ingest } from "forkleaf/ingest"
import { keepingFlags, optionsOf } from "../../archiving/flags.ts"
import { rememberFootprints, withFootprintFlag } from "../../archiving/footprints.ts"
import { ingestLayer } from "../../archiving/ingestLayer.ts"
import { progressBar } from "../../archiving/progress.ts"
import { printReport } from "../../archiving/summary.ts"
import { Json } from "../../globals.ts"
import { embedIfOn } from "../../memory/embedding.ts"
import { note, plural, write } from "../../output.ts"

const nothingFound = (places: ReadonlyArray<string>): string =>
  [
    "No sessions are in these places:",
    ...places.map((place) => `  ${place}`),
    'If yours are elsewhere, set the variable that moved them, such as CLAUDE_CONFIG_DIR, or use "forkleaf archive".',
  ].join("\n")

export const command = Command.make(
  "sync",
  { ...keepingFlags, withFootprint: withFootprintFlag },
  Effect.fnUntraced(function* (flags) {
    yield* rememberFootprints(flags)
    const report = yield* progressBar.pipe(
      Effect.flatMap((onEvent) => Ingest.use((ingest) => ingest.sync({ ...optionsOf(flags), onEvent }))),
      Effect.scoped,
    )
    yield* embedIfOn(report.changedSessions)
    const { changedFiles, unchangedFiles, places } = report
    if (changedFiles > 0 || (yield* Json)) return yield* printReport(report, { unchangedFiles })
    if (unchangedFiles > 0) return yield* write(`Nothing new in ${plural(unchangedFiles, "file")}.\n`)
    yield* note(nothingFound(places))
  }, Effect.provide(ingestLayer)),
).pipe(Command.withDescription("Archive what changed in your coding agents' folders"))

export const json = "as archive, and { unchangedFiles }"
