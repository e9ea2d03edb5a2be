import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import type { Conversation } from "forkleaf/core"
import { MemoryTree, type ReadOptions, type StoreError } from "forkleaf/memory-tree"
import { decodeArguments } from "#memory-tree/domain/errors"

interface LatestSession {
  readonly project: string
  readonly sessionId: string
  readonly cwd?: string | undefined
}

/** What `Ingest` needs of a store beside the sink: bookmarks, a look at a session, and what the store is to remember. */
export class Ledger extends Context.Service<
  Ledger,
  {
    /** The bookmarks whose names start with `prefix`. A bookmark says which state of a file has been archived. */
    readonly bookmarks: (prefix: string) => Effect.Effect<ReadonlyMap<string, string>, StoreError>
    readonly setBookmarks: (entries: ReadonlyMap<string, string>) => Effect.Effect<void, StoreError>
    /** What is stored of a session, if anything. A fork is compared with it. */
    readonly storedSession: (
      sessionId: string,
    ) => Effect.Effect<Pick<Conversation, "turns" | "parentSessionId"> | undefined, StoreError>
    /** The latest session of each project, and the folder that it ran in. */
    readonly latestByProject: Effect.Effect<ReadonlyArray<LatestSession>, StoreError>
    /** Has the store leave out footprints from now on, whoever archives. */
    readonly leaveOutFootprints: Effect.Effect<void, StoreError>
  }
>()("forkleaf/ingest/Ledger") {
  /** In the memory, so that the bookmarks go when the conversations do. */
  static readonly layer: Layer.Layer<Ledger, never, MemoryTree> = Layer.effect(
    Ledger,
    MemoryTree.useSync((memory) =>
      Ledger.of({
        bookmarks: memory.bookmarks,
        setBookmarks: memory.setBookmarks,
        storedSession: (id) => sessionIn(memory, id),
        latestByProject: latestByProject(memory),
        leaveOutFootprints: Effect.asVoid(memory.keepFootprints(false)),
      }),
    ),
  )

  /** For a sink that is no `MemoryTree`. It keeps bookmarks, for as long as the Layer lasts, and nothing else. */
  static readonly layerMemory: Layer.Layer<Ledger> = Layer.sync(Ledger, () => {
    const bookmarks = new Map<string, string>()
    return Ledger.of({
      bookmarks: Effect.fnUntraced(function* (prefix) {
        yield* decodeArguments("bookmarks", Schema.String, prefix)
        return new Map([...bookmarks].filter(([name]) => name.startsWith(prefix)))
      }),
      setBookmarks: Effect.fnUntraced(function* (entries) {
        yield* decodeArguments("setBookmarks", Schema.ReadonlyMap(Schema.String, Schema.String), entries)
        for (const [name, stamp] of entries) bookmarks.set(name, stamp)
      }),
      storedSession: () => Effect.undefined,
      latestByProject: Effect.succeed([]),
      leaveOutFootprints: Effect.void,
    })
  })
}

const sessionIn = (memory: MemoryTree["Service"], sessionId: string, options?: ReadOptions) =>
  memory.read(sessionId, options).pipe(
    Effect.map((node) => (node.kind === "leaf" ? node : undefined)),
    Effect.catchTag("NodeNotFound", () => Effect.undefined),
  )

const latestByProject = Effect.fnUntraced(function* (memory: MemoryTree["Service"]) {
  const latest: Array<LatestSession> = []
  for (const project of new Set((yield* memory.frontier()).flatMap((node) => node.project ?? []))) {
    for (const { sessionId } of yield* memory.list({ project, limit: 1 })) {
      const leaf = yield* sessionIn(memory, sessionId, { to: 1 })
      latest.push({ project, sessionId, cwd: leaf?.footprint?.cwd })
    }
  }
  return latest
})
