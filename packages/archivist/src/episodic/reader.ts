import { join } from "node:path"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import * as Result from "effect/Result"
import * as Stream from "effect/Stream"
import type { ArchivedTurn } from "./ArchivedTurn.ts"
import { EpisodicStoreError } from "./EpisodicStoreError.ts"
import { inaccessible, namesIn } from "./files.ts"
import { foldersOf, sessionsFolder, turnFilesIn, withoutHash } from "./layout.ts"
import { parseTurnFile } from "./turnFile.ts"

type Read<A> = Result.Result<A, EpisodicStoreError>
type Session = readonly [sessionId: string, entries: ReadonlyArray<ArchivedTurn>]

/** The reading half of the per-turn store. */
export interface Reader {
  readonly sessionEntries: (sessionId: string) => Effect.Effect<ReadonlyArray<ArchivedTurn>, EpisodicStoreError>
  readonly sessions: Stream.Stream<Read<Session>>
}

/** Folders can be shared, so a turn belongs to the session that its header names. */
const bySession = (turns: ReadonlyArray<Read<ArchivedTurn>>): ReadonlyArray<Read<Session>> => {
  const sessions = new Map<string, Array<ArchivedTurn>>()
  for (const turn of Arr.getSuccesses(turns)) {
    const entries = sessions.get(turn.sessionId) ?? []
    entries.push(turn)
    sessions.set(turn.sessionId, entries)
  }
  return [...Arr.getFailures(turns).map(Result.fail), ...[...sessions].map(Result.succeed)]
}

/** Makes the reading half of the per-turn store. */
export const makeReader: (root: string) => Effect.Effect<Reader, never, FileSystem> = Effect.fnUntraced(
  function* (root) {
    const fs = yield* FileSystem
    const base = sessionsFolder(root)

    const readTurn = (path: string, seq: number): Effect.Effect<Read<ArchivedTurn>> =>
      Effect.match(fs.readFile(path), {
        onFailure: (error) => Result.fail(inaccessible(path)(error)),
        onSuccess: (bytes) =>
          Result.mapError(
            parseTurnFile(bytes, seq),
            (detail) => new EpisodicStoreError({ reason: { _tag: "Damaged", path, detail } }),
          ),
      })

    const readFolder = (folder: string): Effect.Effect<ReadonlyArray<Read<ArchivedTurn>>> =>
      namesIn(fs, join(base, folder)).pipe(
        Effect.map(turnFilesIn),
        Effect.flatMap(Effect.forEach(({ name, seq }) => readTurn(join(base, folder, name), seq), { concurrency: 16 })),
        Effect.catch((error) => Effect.succeed([Result.fail(error)])),
      )

    const readFolders = (folders: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<Read<ArchivedTurn>>> =>
      Effect.map(Effect.forEach(folders, readFolder), Arr.flatten)

    const sessionEntries = Effect.fn("EpisodicStore.sessionEntries")(function* (sessionId: string) {
      const { current, older } = foldersOf(sessionId)
      const turns = yield* Effect.fromResult(
        Result.all(yield* readFolders(older === undefined ? [current] : [older, current])),
      )
      return turns.filter((turn) => turn.sessionId === sessionId)
    })

    const folderGroups = fs.readDirectoryEntries(base).pipe(
      Effect.catchReason("PlatformError", "NotFound", () => Effect.succeed([])),
      Effect.mapError(inaccessible(base)),
      // 0.1.1 keeps the session with the empty id in the base folder itself.
      Effect.map((entries) => ["", ...entries.flatMap(({ name, type }) => (type === "File" ? [] : name))].sort()),
      Effect.map((folders) => Object.values(Arr.groupBy(folders, withoutHash))),
    )

    const sessions = Stream.fromIterableEffect(folderGroups).pipe(
      Stream.flatMap((folders) => Stream.fromIterableEffect(Effect.map(readFolders(folders), bySession))),
      Stream.result,
      Stream.map(Result.flatMap((session) => session)),
    )

    return { sessionEntries, sessions }
  },
)
