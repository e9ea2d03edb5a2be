import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { keepingFlags } from "../../archiving/flags.ts"
import { withFootprintFlag } from "../../archiving/footprints.ts"
import { ingestLayer } from "../../archiving/ingestLayer.ts"
import { printReport } from "../../archiving/summary.ts"
import { syncNow } from "../../archiving/sync.ts"
import { Json } from "../../globals.ts"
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
    const report = yield* syncNow(flags)
    const { changedFiles, unchangedFiles, places } = report
    if (changedFiles > 0 || (yield* Json)) return yield* printReport(report, { unchangedFiles })
    if (unchangedFiles > 0) return yield* write(`Nothing new in ${plural(unchangedFiles, "file")}.\n`)
    yield* note(nothingFound(places))
  }, Effect.provide(ingestLayer)),
).pipe(Command.withDescription("Archive what changed in your coding agents' folders"))

export const json = "as archive, and { unchangedFiles }"
