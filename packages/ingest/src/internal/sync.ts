import { statSync } from "node:fs"
import { hostname } from "node:os"
import { dirname, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { findFiles } from "forkleaf/transcripts"
import { decodeArgument, decodeOptions } from "../decode.ts"
import { IngestError } from "../IngestError.ts"
import { Ledger } from "../Ledger.ts"
import type { IngestOptions } from "../options.ts"
import { expandHome, withOnlyHome } from "./home.ts"
import { fileInput, type Input } from "./Input.ts"
import { run } from "./pipeline/run.ts"
import { schemas } from "./schemas.ts"
import { sources } from "./sources/index.ts"
import type { Source } from "./sources/Source.ts"

/** Hosts that share a memory may have different files under one path. Memories hold these names, so they cannot change. */
const bookmarkPrefix = (): string => `sync:${hostname()}:`

/**
 * Archives the inputs whose stamp is not the one in their bookmark. A stamp is taken before its input is read, and saved
 * after its conversations are stored, so neither a write in between nor an interruption can lose a turn.
 * `within` is what all their names start with, which saves fetching other bookmarks.
 */
const archiveChanged = Effect.fnUntraced(function* (
  inputs: ReadonlyArray<Input>,
  within: string,
  options: IngestOptions,
) {
  const ledger = yield* Ledger
  const prefix = bookmarkPrefix()
  const bookmarks = yield* ledger.bookmarks(prefix + within)
  const changed = inputs.filter(({ name, stamp }) => stamp === undefined || bookmarks.get(prefix + name) !== stamp)
  const bookmark = (done: ReadonlyArray<Input>) =>
    ledger.setBookmarks(new Map(done.map(({ name, stamp }) => [prefix + name, stamp ?? ""])))
  const report = yield* run(changed, { ...options, onDone: bookmark })
  return { ...report, changedFiles: changed.length, unchangedFiles: inputs.length - changed.length }
})

/** A path that cannot be examined is not missing: reading it will say what is wrong. */
const isMissing = (path: string): boolean =>
  Result.getOrElse(
    Result.try(() => statSync(path, { throwIfNoEntry: false }) === undefined),
    () => false,
  )

/** Most people lack most apps, so a place that does not exist is no failure. */
const sessionsAt = (source: Source, places: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<Input>> =>
  Effect.forEach(places, (place) => (isMissing(place) ? Effect.succeed([]) : source.sessionsAt(place))).pipe(
    Effect.map((lists) => lists.flat()),
  )

/** `Ingest.sync`. */
export const sync = Effect.fn("Ingest.sync")(function* (rawOptions: unknown) {
  const { home, ...options } = yield* decodeOptions(schemas.SyncOptions, rawOptions)
  const find = Effect.forEach(
    sources,
    Effect.fnUntraced(function* (source) {
      const places = yield* source.places
      return { places, inputs: yield* sessionsAt(source, places) }
    }),
  )
  const found = yield* home === undefined ? find : withOnlyHome(find, yield* expandHome(home))
  const inputs = found.flatMap((each) => each.inputs)
  const report = yield* archiveChanged(inputs, "", options)
  return { ...report, places: found.flatMap((each) => each.places) }
})

/** `Ingest.syncSession`. */
export const syncSession = Effect.fn("Ingest.syncSession")(function* (rawPath: unknown, rawOptions: unknown) {
  const path = resolve(yield* expandHome(yield* decodeArgument(Schema.String, "the path", rawPath)))
  const options = yield* decodeOptions(schemas.IngestOptions, rawOptions)
  if (isMissing(path)) return yield* new IngestError({ reason: { _tag: "NoSuchSession", path } })

  const [file = { path, size: 0 }] = yield* findFiles(path, { isWhole: () => true })
  // A sub-agent's last reply may reach its file only after its own hook has run.
  const subAgents = yield* Effect.forEach(sources, (source) => sessionsAt(source, source.subAgentPlaces?.(path) ?? []))
  const inputs = [fileInput(file, { isNamed: true }), ...subAgents.flat()]
  const report = yield* archiveChanged(inputs, dirname(path), options)
  return { ...report, places: [path] }
})
