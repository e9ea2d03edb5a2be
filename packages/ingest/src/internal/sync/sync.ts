import { existsSync } from "node:fs"
import { dirname, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { findFiles } from "forkleaf/transcripts"
import { decodeArgument, decodeOptions } from "../../decode.ts"
import { IngestError } from "../../IngestError.ts"
import type { IngestOptions } from "../../options.ts"
import { expandHome, withOnlyHome } from "../home.ts"
import { fileInput, type Input, knownInput } from "../Input.ts"
import { run } from "../pipeline/run.ts"
import { schemas } from "../schemas.ts"
import { isMissing } from "../sources/files.ts"
import { sources } from "../sources/index.ts"
import { type Bookmarks, hasCaughtUp, markCaughtUp, openBookmarks } from "./bookmarks.ts"
import { joinSplitProjects } from "./splitProjects.ts"

/** What has to be read of an input that changed: all of it, or of a database only the sessions that changed. */
const changedPartsOf = (input: Input, hasChanged: (part: Input) => boolean): Effect.Effect<ReadonlyArray<Input>> =>
  Effect.match(input.parts ?? Effect.succeed([input]), {
    onSuccess: (parts) => parts.filter(hasChanged),
    onFailure: (error) => [knownInput(input.name, [Result.fail(error)])],
  })

const archiveChanged = Effect.fnUntraced(function* (
  inputs: ReadonlyArray<Input>,
  bookmarks: Bookmarks,
  options: IngestOptions,
) {
  const { hasChanged } = bookmarks
  const changed = yield* Effect.forEach(inputs.filter(hasChanged), (input) =>
    Effect.map(changedPartsOf(input, hasChanged), (parts) => ({ input, parts })),
  )
  const toRead = changed.flatMap(({ parts }) => parts)
  const report = yield* run(toRead, { ...options, onDone: bookmarks.save })

  // A database is done when all its sessions are.
  const failed = new Set(report.failures.map(({ path }) => path))
  const databases = changed.filter(({ input, parts }) => input.parts && !parts.some(({ name }) => failed.has(name)))
  if (databases.length > 0) yield* bookmarks.save(databases.map(({ input }) => input))

  const changedFiles = changed.filter(({ parts }) => parts.length > 0).length
  return { ...report, changedFiles, unchangedFiles: inputs.length - changedFiles }
})

/** Where the apps keep their sessions, and the sessions there. */
const findAll = Effect.gen(function* () {
  const places = new Set<string>()
  const inputs: Array<ReadonlyArray<Input>> = []
  for (const source of sources) {
    for (const place of new Set(yield* source.places)) {
      places.add(place)
      inputs.push(yield* source.sessionsAt(place))
    }
  }
  return { places: [...places], inputs: inputs.flat() }
})

/** `Ingest.sync`. */
export const sync = Effect.fn("Ingest.sync")(function* (rawOptions: unknown) {
  const { home, ...options } = yield* decodeOptions(schemas.SyncOptions, rawOptions)
  const { places, inputs } = yield* home === undefined ? findAll : withOnlyHome(findAll, yield* expandHome(home))
  const bookmarks = yield* openBookmarks("")
  if (!(yield* hasCaughtUp)) yield* Effect.andThen(joinSplitProjects, markCaughtUp)
  const report = yield* archiveChanged(inputs, bookmarks, options)
  return { ...report, places }
})

/** The nearest folder, from this one up, that has all the inputs below it. */
const folderAbove = (inputs: ReadonlyArray<Input>, folder: string): string =>
  inputs.every(({ name }) => name.startsWith(folder)) ? folder : folderAbove(inputs, dirname(folder))

/** `Ingest.syncSession`. */
export const syncSession = Effect.fn("Ingest.syncSession")(function* (rawPath: unknown, rawOptions: unknown) {
  const named = resolve(yield* expandHome(yield* decodeArgument(Schema.String, "the path", rawPath)))
  const options = yield* decodeOptions(schemas.IngestOptions, rawOptions)
  const path = isMissing(named)
    ? sources.flatMap((source) => source.otherPathsOf?.(named) ?? []).find(existsSync)
    : named
  if (path === undefined) return yield* new IngestError({ reason: { _tag: "NoSuchSession", path: named } })

  const [file = { path, size: 0 }] = yield* findFiles(path, { isWhole: () => true })
  // A sub-agent's last reply may reach its file only after its own hook has run.
  const subAgents = yield* Effect.forEach(sources, ({ subAgentsOf }) => subAgentsOf?.(path) ?? Effect.succeed([]))
  const inputs = [fileInput(file, { isNamed: true }), ...subAgents.flat()]
  const bookmarks = yield* openBookmarks(folderAbove(inputs, dirname(path)))
  const report = yield* archiveChanged(inputs, bookmarks, options)
  return { ...report, places: [path] }
})
