import * as Tool from "effect/ai/Tool"
import * as Toolkit from "effect/ai/Toolkit"
import * as Effect from "effect/Effect"
import type * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { WhySession } from "forkleaf/memory-tree"
import { MemoryToolError } from "forkleaf/memory-tree/ai"
import { fitItems, notice } from "#memory-tree/ai/pages"
import { readOnly } from "#memory-tree/ai/tools"
import type { Globals } from "../globals.ts"
import { memoryLayer } from "../store.ts"
import { why } from "./why.ts"

const Why = Tool.make("why", {
  description:
    "Find the past conversations behind a commit, a line or a file, each with its evidence and the exchange that led to " +
    "the change. Use it before changing code whose reason is unclear. With no good evidence it gives none.",
  parameters: Schema.Struct({ target: Schema.String.annotate({ description: "A commit, FILE:LINE, or a file." }) }),
  success: Schema.Struct({
    notice: Schema.String,
    commit: Schema.NullOr(Schema.String),
    remark: Schema.optionalKey(Schema.String),
    sessions: Schema.Array(WhySession),
  }),
  failure: MemoryToolError,
  failureMode: "return",
}).annotateMerge(readOnly)

export const WhyToolkit = Toolkit.make(Why)

interface Settings {
  /** The client's folder. */
  readonly folder: Effect.Effect<string>
  readonly project: string | undefined
  readonly maxTokens: number
}

export const layerWhyToolkit = ({
  folder,
  project,
  maxTokens,
}: Settings): Layer.Layer<Tool.Handler<"why">, never, Globals> =>
  WhyToolkit.toLayer(
    Effect.map(Effect.context<Globals>(), (globals) => ({
      why: Effect.fnUntraced(
        function* ({ target }) {
          const { commit, sessions } = yield* why(target, yield* folder, project)
          const remark = commit === null && { remark: "That is not committed yet." }
          return { notice, commit, ...remark, sessions: fitItems(sessions, maxTokens * 3) }
        },
        Effect.provide(memoryLayer, { local: true }),
        Effect.provideContext(globals),
        Effect.mapError(({ message }) => new MemoryToolError({ message: message.slice(0, 1000) })),
      ),
    })),
  )
