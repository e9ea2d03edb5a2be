import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { Options, optionalTexts } from "#core/input/decode"
import {
  type AppendResult,
  decodeForSink,
  decodeLeaf,
  type LeafMeta,
  SinkAnswer,
  SinkError,
  TreeLeafSink,
} from "./TreeLeafSink.ts"

/** The arguments of one successful call of `appendLeaf`. */
export interface RecordedLeaf {
  readonly markdown: string
  readonly meta: LeafMeta
}

/** How a `RecordingSink` answers, so that a test can cause a seal or a failure. */
export interface RecordingSinkOptions {
  /** The answers to the first calls, in order. A call that fails records no leaf. */
  readonly script?: ReadonlyArray<AppendResult | SinkError> | undefined
  /** The `newSummaryIds` of every call after the script. The default is none. */
  readonly sealIds?: ReadonlyArray<string> | undefined
}

/** A `TreeLeafSink` for tests. It does no IO and remembers what it was given. */
export class RecordingSink extends Context.Service<
  RecordingSink,
  {
    /** The leaves so far, oldest first. */
    readonly leaves: Effect.Effect<ReadonlyArray<RecordedLeaf>>
  }
>()("forkleaf/archivist/RecordingSink") {
  /** Provides the sink, and this service to look into it. */
  static readonly layer = (options?: RecordingSinkOptions): Layer.Layer<RecordingSink | TreeLeafSink, SinkError> =>
    Layer.effectContext(Effect.map(decodeForSink("RecordingSink.layer", RecordingSinkOptions, options), makeServices))
}

const RecordingSinkOptions = Options({
  script: Schema.optional(Schema.Array(Schema.Union([Schema.instanceOf(SinkError), SinkAnswer]))),
  sealIds: optionalTexts,
})

const makeServices = ({
  script = [],
  sealIds = [],
}: typeof RecordingSinkOptions.Type): Context.Context<RecordingSink | TreeLeafSink> => {
  const leaves: Array<RecordedLeaf> = []
  let calls = 0

  const appendLeaf = Effect.fnUntraced(function* (markdown: string, meta: LeafMeta) {
    const leaf = yield* decodeLeaf(markdown, meta)
    const answer = script[calls++] ?? { newSummaryIds: sealIds }
    if (answer instanceof SinkError) return yield* answer
    leaves.push(leaf)
    return { ...answer, newSummaryIds: answer.newSummaryIds ?? [] }
  })

  return Context.make(TreeLeafSink, { appendLeaf }).pipe(
    Context.add(RecordingSink, { leaves: Effect.sync(() => [...leaves]) }),
  )
}
