import { isAbsolute, join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { TreeLeafSink } from "forkleaf/archivist"
import { MemoryTree, type StoreError } from "forkleaf/memory-tree"
import { dataHome, expandHome, setting } from "#ingest/internal/home"
import { type Globals, Namespace, Store } from "./globals.ts"

/** A path, or a connection string that may hold a password. */
export const storeLocation: Effect.Effect<string, never, Globals> = Effect.gen(function* () {
  const given = (yield* Store) || (yield* setting("FORKLEAF_STORE"))
  return given === undefined ? join(yield* dataHome, "forkleaf", "memory.db") : yield* expandHome(given)
}).pipe(Effect.orDie) // Any text will do for these settings, so reading them cannot fail.

/** The memory that the global flags name. */
export const memoryLayer: Layer.Layer<MemoryTree | TreeLeafSink, StoreError, Globals> = Layer.unwrap(
  Effect.gen(function* () {
    const location = yield* storeLocation
    const namespace = yield* Namespace
    if (!isServerUrl(location)) return MemoryTree.layerSqlite({ path: location, namespace })
    const { layerPostgres } = yield* Effect.promise(() => import("forkleaf/memory-tree/postgres"))
    return layerPostgres({ url: location, namespace })
  }),
)

const scheme = /[a-z][a-z\d+]+:\/\/|^\W*postgres(?:ql)?:/i
const keyword =
  /(?:^|[\s;,&?"'])(?:host|hostaddr|port|dbname|user|password|passfile|service|options|application_name|connect_timeout|ssl\w*|server|database|pwd)\s*=/i

/**
 * Whether it is meant for a server, even if it is misspelt: it is then refused, where as a file's name it would put a
 * password on the disk. What starts like a path is a path.
 */
export const isServerUrl = (location: string): boolean =>
  !isAbsolute(location) && !/^\.\.?[/\\]/.test(location) && (scheme.test(location) || keyword.test(location))
