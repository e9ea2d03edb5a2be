import { existsSync } from "node:fs"
import { dirname, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { filesUnder } from "#transcripts/findFiles"
import { decodeArguments, IngestError } from "../IngestError.ts"
import { IngestInput, type IngestOptions, SyncInput } from "../options.ts"
import { hasCaughtUp, markCaughtUp, openBookmarks } from "./bookmarks.ts"
import { expandHome, withOnlyHome } from "./home.ts"
import { fileInput, type Input, knownInput } from "./Input.ts"
import { run } from "./pipeline/run.ts"
import { sources } from "./sources/apps.ts"
import { isMissing } from "./sources/files.ts"
import { joinSplitProjects } from "./splitProjects.ts"

/** `Ingest.sync`. */
export const sync = Effect.fn("Ingest.sync")(function* (givenOptions: unknown) {
  const { home, ...options } = yield* decodeArguments("sync", SyncInput, givenOptions)
  const { places, inputs } = yield* home === undefined ? findAll : withOnlyHome(findAll, yield* expandHome(home))
  if (!(yield* hasCaughtUp)) yield* Effect.andThen(joinSplitProjects, markCaughtUp)
  return { ...(yield* archiveChanged(inputs, "", options)), places }
})

/** Where the apps keep their sessions, and the sessions there. */
const findAll = Effect.gen(function* () {
  const places = new Set<string>()
  const inputs: Array<ReadonlyArray<Input>> = []
  for (const source of sources) {
    for (const place of new Set(yield* source.places)) {
      places.add(place)
      inputs.push(source.sessionsAt(place))
    }
  }
  return { places: [...places], inputs: inputs.flat() }
})

/** Archives the inputs that have changed since their bookmarks. All their names start with `within`. */
const archiveChanged = Effect.fnUntraced(function* (
  inputs: ReadonlyArray<Input>,
  within: string,
  options: IngestOptions,
) {
  const { hasChanged, save } = yield* openBookmarks(within)
  const changed = yield* Effect.forEach(inputs.filter(hasChanged), (input) =>
    Effect.map(changedPartsOf(input, hasChanged), (parts) => ({ input, parts })),
  )
  const toRead = changed.flatMap(({ parts }) => parts)
  const report = yield* run(toRead, { ...options, onDone: save })

  // A database is done when all its sessions are.
  const failed = new Set(report.failures.map(({ path }) => path))
  const databases = changed.filter(({ input, parts }) => input.parts && !parts.some(({ name }) => failed.has(name)))
  if (databases.length > 0) yield* save(databases.map(({ input }) => input))

  const changedFiles = changed.filter(({ parts }) => parts.length > 0).length
  return { ...report, changedFiles, unchangedFiles: inputs.length - changedFiles }
})

/** What has to be read of an input that changed: all of it, or of a database only the sessions that changed. */
export const changedPartsOf = (
  input: Input,
  hasChanged: (part: Input) => boolean,
): Effect.Effect<ReadonlyArray<Input>> =>
  Effect.match(input.parts ?? Effect.succeed([input]), {
    onSuccess: (parts) => parts.filter(hasChanged),
    onFailure: (error) => [knownInput(input.name, [Result.fail(error)])],
  })

/** `Ingest.syncSession`. */
export const syncSession = Effect.fn("Ingest.syncSession")(function* (givenPath: unknown, givenOptions: unknown) {
  const named = resolve(yield* expandHome(yield* decodeArguments("syncSession", Schema.String, givenPath)))
  const options = yield* decodeArguments("syncSession", IngestInput, givenOptions)
  const path = isMissing(named)
    ? sources.flatMap((source) => source.otherPathsOf?.(named) ?? []).find(existsSync)
    : named
  if (path === undefined) return yield* new IngestError({ reason: { _tag: "NoSuchSession", path: named } })

  const [file = { path, size: 0 }] = filesUnder(path, { isWhole: () => true })
  // A sub-agent's last reply may reach its file only after its own hook has run.
  const subAgents = sources.flatMap(({ subAgentsOf }) => subAgentsOf?.(path) ?? [])
  const inputs = [fileInput(file, { isNamed: true }), ...subAgents]
  return { ...(yield* archiveChanged(inputs, folderAbove(inputs, dirname(path)), options)), places: [path] }
})

/** The nearest folder, from this one up, that has all the inputs below it. */
const folderAbove = (inputs: ReadonlyArray<Input>, folder: string): string =>
  inputs.every(({ name }) => name.startsWith(folder)) ? folder : folderAbove(inputs, dirname(folder))
