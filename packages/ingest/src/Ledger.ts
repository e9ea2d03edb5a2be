import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import type { Conversation } from "forkleaf/core"
import { MemoryTree, type StoreError } from "forkleaf/memory-tree"
import { decodeArgument } from "./decode.ts"
import type { IngestError } from "./IngestError.ts"

/** What `Ingest` needs of a store beside the sink: bookmarks, tombstones, the rules of `exclude`, and a look at a session. */
export class Ledger extends Context.Service<
  Ledger,
  {
    /** The bookmarks whose names start with `prefix`. A bookmark says which state of a file has been archived. */
    readonly bookmarks: (prefix: string) => Effect.Effect<ReadonlyMap<string, string>, StoreError | IngestError>
    readonly setBookmarks: (entries: ReadonlyMap<string, string>) => Effect.Effect<void, StoreError | IngestError>
    /** What is stored of a session, if anything. A fork is compared with it. */
    readonly storedSession: (
      sessionId: string,
    ) => Effect.Effect<Pick<Conversation, "turns" | "parentSessionId"> | undefined, StoreError | IngestError>
    /** The projects and folders that a sync leaves out. */
    readonly exclusions: Effect.Effect<ReadonlyArray<string>, StoreError>
    /** Takes a forgotten session from an export. It gives false if it refuses, because that session is stored here. */
    readonly importTombstone: (
      tombstone: Pick<Conversation, "sessionId" | "parentSessionId">,
    ) => Effect.Effect<boolean, StoreError | IngestError>
  }
>()("forkleaf/ingest/Ledger") {
  /** In the memory, so that the bookmarks go when the conversations do. */
  static readonly layer: Layer.Layer<Ledger, never, MemoryTree> = Layer.effect(
    Ledger,
    MemoryTree.useSync((memory) => checkingArguments({ ...memory, storedSession: (id) => sessionIn(memory, id) })),
  )

  /** For a sink that is no `MemoryTree`. It keeps bookmarks, for as long as the Layer lasts, and nothing else. */
  static readonly layerMemory: Layer.Layer<Ledger> = Layer.sync(Ledger, () => {
    const bookmarks = new Map<string, string>()
    return checkingArguments({
      bookmarks: (prefix) => Effect.sync(() => new Map([...bookmarks].filter(([name]) => name.startsWith(prefix)))),
      setBookmarks: (entries) => Effect.sync(() => entries.forEach((stamp, name) => bookmarks.set(name, stamp))),
      storedSession: () => Effect.undefined,
      exclusions: Effect.succeed([]),
      importTombstone: () => Effect.succeed(true),
    })
  })
}

const sessionIn = (memory: MemoryTree["Service"], sessionId: string) =>
  memory.read(sessionId).pipe(
    Effect.map((node) => (node.kind === "leaf" ? node : undefined)),
    Effect.catchTag("NodeNotFound", () => Effect.undefined),
  )

const Bookmarks = Schema.ReadonlyMap(Schema.String, Schema.String)
const Tombstone = Schema.Struct({ sessionId: Schema.String, parentSessionId: Schema.optional(Schema.String) })

const checkingArguments = (ledger: Ledger["Service"]): Ledger["Service"] => ({
  bookmarks: (prefix) => Effect.flatMap(decodeArgument(Schema.String, "the prefix", prefix), ledger.bookmarks),
  setBookmarks: (entries) => Effect.flatMap(decodeArgument(Bookmarks, "the bookmarks", entries), ledger.setBookmarks),
  storedSession: (id) => Effect.flatMap(decodeArgument(Schema.String, "the id", id), ledger.storedSession),
  exclusions: ledger.exclusions,
  importTombstone: (tombstone) =>
    Effect.flatMap(decodeArgument(Tombstone, "the tombstone", tombstone), ledger.importTombstone),
})
