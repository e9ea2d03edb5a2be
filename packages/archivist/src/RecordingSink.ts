import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { checkLeaf, checkWith, SinkAnswer } from "./internal/input.ts"
import { type AppendResult, type LeafMeta, SinkError, TreeLeafSink } from "./TreeLeafSink.ts"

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
  /** Provides the sink, and this service to look into it. With malformed options, every append fails and says so. */
  static readonly layer: ({ script, sealIds }?: RecordingSinkOptions) => Layer.Layer<RecordingSink | TreeLeafSink> = (
    options = {},
  ) =>
    Layer.syncContext(() => {
      const leaves: Array<RecordedLeaf> = []
      let calls = 0

      const appendLeaf = Effect.fnUntraced(function* (markdown: string, meta: LeafMeta) {
        yield* checkOptions(options)
        yield* checkLeaf({ markdown, meta })
        const answer = options.script?.[calls++] ?? { newSummaryIds: options.sealIds ?? [] }
        if (answer instanceof SinkError) return yield* answer
        leaves.push({ markdown, meta })
        return answer
      })

      return Context.make(TreeLeafSink, { appendLeaf }).pipe(
        Context.add(RecordingSink, { leaves: Effect.sync(() => [...leaves]) }),
      )
    })
}

const checkOptions = checkWith(
  Schema.Struct({
    script: Schema.optional(Schema.Array(Schema.Union([SinkError, SinkAnswer]))),
    sealIds: Schema.optional(Schema.Array(Schema.String)),
  }),
  "Correct the options of RecordingSink.layer.",
)
