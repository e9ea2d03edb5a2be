import * as Effect from "effect/Effect"
import { Ingest } from "forkleaf/ingest"
import { embedIfOn } from "../memory/embedding.ts"
import { optionsOf } from "./flags.ts"
import { rememberFootprints } from "./footprints.ts"
import { progressBar } from "./progress.ts"

/** Archives and embeds what has changed in the coding agents' folders, with a progress bar. */
export const syncNow = Effect.fnUntraced(function* (flags: {
  readonly noRedact: boolean
  readonly noFootprint: boolean
  readonly withFootprint: boolean
}) {
  yield* rememberFootprints(flags)
  const report = yield* progressBar.pipe(
    Effect.flatMap((onEvent) => Ingest.use((ingest) => ingest.sync({ ...optionsOf(flags), onEvent }))),
    Effect.scoped,
  )
  yield* embedIfOn(report.changedSessions)
  return report
})
