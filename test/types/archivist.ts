import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import {
  type ArchivedTurn,
  Archivist,
  EpisodicStore,
  type EpisodicStoreError,
  RecordingSink,
  SinkError,
} from "forkleaf/archivist"

const archive = Archivist.use((archivist) => archivist.archiveToTree("session", []))

// @ts-expect-error -- an Archivist cannot run without a TreeLeafSink
void Effect.runPromise(archive.pipe(Effect.provide(Archivist.layer)))

// With a sink it runs, and can fail only as the sink does.
export const withSink: Effect.Effect<{ readonly chunkId: string }, SinkError> = archive.pipe(
  Effect.provide(Layer.provide(Archivist.layer, RecordingSink.layer())),
)

// The per-turn store needs nothing from the platform.
export const entries: Effect.Effect<ReadonlyArray<ArchivedTurn>, EpisodicStoreError> = EpisodicStore.use((store) =>
  store.sessionEntries("session"),
).pipe(Effect.provide(EpisodicStore.layer({ root: "." })))

// A sink need not say what kind of failure it had, and can name only the known kinds.
export const unexplained = new SinkError({ message: "Refused." })
// @ts-expect-error -- not a kind
export const misspelt = new SinkError({ message: "Refused.", kind: "DiskFull" })
