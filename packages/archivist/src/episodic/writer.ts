import { randomUUID } from "node:crypto"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { FileSystem } from "effect/FileSystem"
import type { PlatformError } from "effect/PlatformError"
import * as RcMap from "effect/RcMap"
import type { Scope } from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import type { ArchivedTurn } from "./ArchivedTurn.ts"
import type { EpisodicStoreError } from "./EpisodicStoreError.ts"
import { inaccessible, namesIn } from "./files.ts"
import { countersFolder, foldersOf, sessionsFolder, turnFileName, turnFilesIn } from "./layout.ts"
import type { Reader } from "./reader.ts"
import { printTurnFile } from "./turnFile.ts"

type Append = (turn: ArchivedTurn) => Effect.Effect<ArchivedTurn, EpisodicStoreError>

/**
 * Writes the turn under its `seq`, unless that is taken. A hard link of a synced file
 * appears whole or not at all, and, unlike a rename, never replaces another writer's turn.
 */
const publish = Effect.fnUntraced(
  function* (fs: FileSystem, folder: string, turn: ArchivedTurn): Effect.fn.Return<boolean, PlatformError, Scope> {
    const path = join(folder, turnFileName(turn.seq))
    if (yield* fs.exists(path)) return false
    const draft = join(folder, `.${randomUUID()}.tmp`)
    yield* Effect.addFinalizer(() => Effect.ignore(fs.remove(draft)))
    const file = yield* fs.open(draft, { flag: "wx", mode: 0o600 })
    yield* file.writeAll(Buffer.from(printTurnFile(turn)))
    yield* file.sync
    yield* fs.link(draft, path)
    // Not every system can sync a folder.
    yield* Effect.ignore(Effect.flatMap(fs.open(folder), (handle) => handle.sync))
    return true
  },
  Effect.scoped,
  Effect.catchReason("PlatformError", "AlreadyExists", () => Effect.succeed(false)),
)

/** Makes the writing half of the per-turn store. */
export const makeWriter: (root: string, reader: Reader) => Effect.Effect<Append, never, FileSystem | Scope> =
  Effect.fnUntraced(function* (root, reader) {
    const fs = yield* FileSystem
    const base = sessionsFolder(root)
    const counters = countersFolder(root)
    // One writer a session in this process, so that its fibers do not race each other for every number.
    const locks = yield* RcMap.make({ lookup: (_sessionId: string) => Semaphore.make(1) })

    /** The counter spares us from listing the folder. It is only a hint: it may be behind, torn or gone. */
    const readCounter = Effect.fnUntraced(
      function* (name: string) {
        const next = Number(yield* fs.readFileString(join(counters, name)))
        return (yield* fs.exists(join(base, name, turnFileName(next - 1)))) ? next : undefined
      },
      Effect.orElseSucceed(() => undefined),
    )

    const writeCounter = (name: string, next: number): Effect.Effect<void> =>
      Effect.ignore(fs.writeFileString(join(counters, name), String(next), { mode: 0o600 }))

    const openSession = Effect.fnUntraced(function* (sessionId: string) {
      const { current, older } = foldersOf(sessionId)
      for (const path of [join(base, current), counters]) {
        yield* fs.makeDirectory(path, { recursive: true, mode: 0o700 }).pipe(Effect.mapError(inaccessible(path)))
      }
      const last = turnFilesIn(yield* namesIn(fs, join(base, current))).at(-1)
      // A session that tinycortex 0.1.1 began in another folder goes on from its last number.
      const begun = last ?? (older === undefined ? undefined : (yield* reader.sessionEntries(sessionId)).at(-1))
      return begun === undefined ? 0 : begun.seq + 1
    })

    const append = Effect.fnUntraced(function* (turn: ArchivedTurn) {
      const name = foldersOf(turn.sessionId).current
      const folder = join(base, name)
      let seq = (yield* readCounter(name)) ?? (yield* openSession(turn.sessionId))
      while (!(yield* Effect.mapError(publish(fs, folder, { ...turn, seq }), inaccessible(folder)))) seq++
      yield* writeCounter(name, seq + 1)
      return { ...turn, seq }
    })

    return (turn) =>
      Effect.scoped(Effect.flatMap(RcMap.get(locks, turn.sessionId), (lock) => lock.withPermit(append(turn))))
  })
