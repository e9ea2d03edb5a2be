import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import type { Conversation, Place } from "forkleaf/core"
import { MemoryTree, type StoreError } from "forkleaf/memory-tree"
import { decodeArgument } from "./decode.ts"
import type { IngestError } from "./IngestError.ts"

/** What `Ingest` needs of a store beside the sink: bookmarks, a look at a session, and what the store is to remember. */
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
    /** The names of the stored projects. */
    readonly projects: Effect.Effect<ReadonlyArray<string>, StoreError>
    /** Tells the store what a folder belongs to, so that it can join projects that are one. */
    readonly notePlace: (place: Place & { readonly project: string }) => Effect.Effect<void, StoreError>
    /** Has the store leave out footprints from now on, whoever archives. */
    readonly leaveOutFootprints: Effect.Effect<void, StoreError>
  }
>()("forkleaf/ingest/Ledger") {
  /** In the memory, so that the bookmarks go when the conversations do. */
  static readonly layer: Layer.Layer<Ledger, never, MemoryTree> = Layer.effect(
    Ledger,
    MemoryTree.useSync((memory) =>
      checkingArguments({
        bookmarks: memory.bookmarks,
        setBookmarks: memory.setBookmarks,
        storedSession: (id) => sessionIn(memory, id),
        projects: Effect.map(memory.frontier(), (nodes) => [...new Set(nodes.flatMap((node) => node.project ?? []))]),
        notePlace: (place) => Effect.asVoid(memory.projectAt(place)),
        leaveOutFootprints: Effect.asVoid(memory.keepFootprints(false)),
      }),
    ),
  )

  /** For a sink that is no `MemoryTree`. It keeps bookmarks, for as long as the Layer lasts, and nothing else. */
  static readonly layerMemory: Layer.Layer<Ledger> = Layer.sync(Ledger, () => {
    const bookmarks = new Map<string, string>()
    return checkingArguments({
      bookmarks: (prefix) => Effect.sync(() => new Map([...bookmarks].filter(([name]) => name.startsWith(prefix)))),
      setBookmarks: (entries) => Effect.sync(() => entries.forEach((stamp, name) => bookmarks.set(name, stamp))),
      storedSession: () => Effect.undefined,
      projects: Effect.succeed([]),
      notePlace: () => Effect.void,
      leaveOutFootprints: Effect.void,
    })
  })
}

const sessionIn = (memory: MemoryTree["Service"], sessionId: string) =>
  memory.read(sessionId).pipe(
    Effect.map((node) => (node.kind === "leaf" ? node : undefined)),
    Effect.catchTag("NodeNotFound", () => Effect.undefined),
  )

const Bookmarks = Schema.ReadonlyMap(Schema.String, Schema.String)

const checkingArguments = (ledger: Ledger["Service"]): Ledger["Service"] => ({
  ...ledger,
  bookmarks: (prefix) => Effect.flatMap(decodeArgument(Schema.String, "the prefix", prefix), ledger.bookmarks),
  setBookmarks: (entries) => Effect.flatMap(decodeArgument(Bookmarks, "the bookmarks", entries), ledger.setBookmarks),
  storedSession: (id) => Effect.flatMap(decodeArgument(Schema.String, "the id", id), ledger.storedSession),
})
