import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import type { Conversation } from "forkleaf/core"
import { decodeInput, Options } from "#core/input/decode"
import { type ArchivedTurn, entriesToTurns, NewTurn } from "./ArchivedTurn.ts"
import { EpisodicStoreError } from "./EpisodicStoreError.ts"
import { makeReader } from "./reader.ts"
import { makeWriter } from "./writer.ts"

/** Records a conversation as it happens, one Markdown file a turn. Nothing is cleaned or redacted. */
export class EpisodicStore extends Context.Service<
  EpisodicStore,
  {
    /** Gives the turn with its `seq`, once it is on disk. Any number of processes may record one session. */
    readonly recordTurn: (turn: NewTurn) => Effect.Effect<ArchivedTurn, EpisodicStoreError>
    /** Oldest first. A session that was never recorded has none. */
    readonly sessionEntries: (sessionId: string) => Effect.Effect<ReadonlyArray<ArchivedTurn>, EpisodicStoreError>
    /** Every session, ready to archive. What cannot be read is a failure among them, and costs only itself. */
    readonly conversations: Stream.Stream<Result.Result<Conversation, EpisodicStoreError>>
  }
>()("forkleaf/archivist/EpisodicStore") {
  /** The store under `root`, which is created by the first write. */
  static readonly layer = (options: { readonly root: string }): Layer.Layer<EpisodicStore, EpisodicStoreError> =>
    Layer.effect(EpisodicStore, onDisk(options)).pipe(Layer.provide(NodeFileSystem.layer))

  /** For tests: the same behaviour with no IO. */
  static readonly layerMemory: Layer.Layer<EpisodicStore> = Layer.sync(EpisodicStore, () => {
    const sessions = new Map<string, Array<ArchivedTurn>>()
    return EpisodicStore.of({
      recordTurn: recordWith((turn) =>
        Effect.sync(() => {
          const entries = sessions.get(turn.sessionId) ?? []
          const entry = { ...turn, seq: entries.length }
          entries.push(entry)
          sessions.set(turn.sessionId, entries)
          return entry
        }),
      ),
      sessionEntries: readWith((sessionId) => Effect.sync(() => [...(sessions.get(sessionId) ?? [])])),
      conversations: Stream.suspend(() =>
        Stream.fromIterable([...sessions].map((session) => Result.succeed(toConversation(session)))),
      ),
    })
  })
}

const toConversation = ([sessionId, entries]: readonly [string, ReadonlyArray<ArchivedTurn>]): Conversation => ({
  sessionId,
  turns: entriesToTurns(entries),
  source: "episodic",
})

type Store = EpisodicStore["Service"]

const decode = <A>(callee: string, schema: Schema.Decoder<A>, given: unknown): Effect.Effect<A, EpisodicStoreError> =>
  Effect.mapError(decodeInput(callee, schema, given), (reason) => new EpisodicStoreError({ reason }))

const onDisk = Effect.fnUntraced(function* (options: unknown) {
  const { root } = yield* decode("EpisodicStore.layer", Options({ root: Schema.String }), options)
  const reader = yield* makeReader(root)
  return EpisodicStore.of({
    recordTurn: recordWith(yield* makeWriter(root, reader)),
    sessionEntries: readWith(reader.sessionEntries),
    conversations: Stream.map(reader.sessions, Result.map(toConversation)),
  })
})

const recordWith = (append: (turn: ArchivedTurn) => ReturnType<Store["recordTurn"]>): Store["recordTurn"] =>
  Effect.fn("EpisodicStore.recordTurn")(function* (given) {
    const turn = yield* decode("recordTurn", NewTurn, given)
    const { timestampMs = yield* Clock.currentTimeMillis, costMicrodollars = 0 } = turn
    return yield* append({ ...turn, seq: 0, timestampMs, costMicrodollars })
  })

const readWith =
  (read: Store["sessionEntries"]): Store["sessionEntries"] =>
  (sessionId) =>
    Effect.flatMap(decode("sessionEntries", Schema.String, sessionId), read)
