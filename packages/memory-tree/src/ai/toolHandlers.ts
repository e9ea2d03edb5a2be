import type * as Tool from "effect/ai/Tool"
import type * as Toolkit from "effect/ai/Toolkit"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { NodeNotFound, type StoreError } from "../domain/errors.ts"
import type { ReadOptions } from "../domain/nodes.ts"
import { adviceFor } from "../internal/input.ts"
import { MemoryTree } from "../MemoryTree.ts"
import { opening } from "../text/clip.ts"
import { searchPage, showPage, treePage } from "./pages.ts"
import { MemoryToolError, MemoryToolkit, type Search, type Show, type Tree } from "./tools.ts"

/** What the memory tools may see, and how large their results may be. */
export interface MemoryToolkitOptions {
  /** Confines the tools to this project: the nodes of any other do not exist for them. */
  readonly project?: string | undefined
  /** Confines them to this namespace. The default is the caller's `inNamespace`, else the `MemoryTree`'s own. */
  readonly namespace?: string | undefined
  /** The size of one result. The default is 4,000. */
  readonly maxTokens?: number | undefined
}

// A null is refused here, where other options take it for none: the tools would then see every project or tenant.
const decodeArguments = Schema.decodeUnknownEffect(
  Schema.Struct({
    memory: Schema.declare(Layer.isLayer, { expected: "a Layer" }),
    options: Schema.Struct({
      project: Schema.optional(Schema.String),
      namespace: Schema.optional(Schema.String),
      maxTokens: Schema.optional(Schema.Number.check(Schema.isGreaterThan(0))),
    }),
  }),
)

type Handlers = Tool.HandlersFor<Toolkit.Tools<typeof MemoryToolkit>>

const refuse = (message: string): Effect.Effect<never, MemoryToolError> => Effect.fail(new MemoryToolError({ message }))

const boundOf = (
  name: "since" | "until",
  text: string | undefined,
): Effect.Effect<DateTime.Utc | undefined, MemoryToolError> => {
  if (!text) return Effect.undefined
  const day = text.slice(0, 10)
  // Printing the day again refuses 31 February, which would roll over.
  const isDay = Option.exists(DateTime.make(day), (start) => DateTime.formatIsoDate(start) === day)
  const time = DateTime.make(text === day && name === "until" ? `${day}T23:59:59.999Z` : text)
  return isDay && Option.isSome(time) ? Effect.succeed(time.value) : refuse(`${name} must be a day such as 2025-03-31.`)
}

// Some models fill in every argument, so an optional one that is an empty string counts as left out.
const operations = ({ project: only, maxTokens = 4000 }: MemoryToolkitOptions) => {
  const bytes = maxTokens * 4

  const projectOf = (asked: string | undefined): Effect.Effect<string | undefined, MemoryToolError> => {
    if (!asked) return Effect.succeed(only)
    if (only === undefined || asked === only) return Effect.succeed(asked)
    return refuse(`These tools see only the project ${JSON.stringify(only)}. Leave project out.`)
  }

  const read = Effect.fnUntraced(function* (id: string, options: ReadOptions) {
    const node = yield* (yield* MemoryTree).read(id, options)
    return only === undefined || node.project === only ? node : yield* new NodeNotFound({ id })
  })

  const search = Effect.fnUntraced(function* (call: Tool.Parameters<typeof Search>) {
    const { limit = 8, offset = 0 } = call
    const found = yield* (yield* MemoryTree).search(call.query, {
      // One more than is wanted shows whether there are more.
      limit: offset + limit + 1,
      project: yield* projectOf(call.project),
      since: yield* boundOf("since", call.since),
      until: yield* boundOf("until", call.until),
      excludeSession: call.excludeSession,
    })
    return searchPage(found, { offset, limit }, bytes)
  })

  const show = Effect.fnUntraced(function* ({ id, from = 1, to, offset = 0 }: Tool.Parameters<typeof Show>) {
    const node = yield* read(id, { from, to, offset, maxTokens })
    if (node.kind === "leaf" && node.turns.length === 0) {
      return yield* refuse(`No turn is in that range. This session has turns 1 to ${node.turnCount}.`)
    }
    return showPage(node, offset, bytes)
  })

  const tree = Effect.fnUntraced(function* ({ id, project: asked, offset = 0 }: Tool.Parameters<typeof Tree>) {
    const memory = yield* MemoryTree
    const project = yield* projectOf(asked)
    if (!id) return treePage(yield* memory.frontier({ project }), offset, bytes)
    // Read first, with no turns, so that another project's node is not found.
    const parent = yield* read(id, { to: 0 })
    return treePage(yield* memory.children(parent.id), offset, bytes)
  })

  return { search, show, tree }
}

/**
 * The tools' handlers, building `memory` for each call. A store that cannot be opened is then the error of one call,
 * and nothing is held between calls, which suits a server that runs for days.
 */
export const layerMemoryToolkitPerCall = (
  memory: Layer.Layer<MemoryTree, StoreError>,
  options: MemoryToolkitOptions = {},
): Layer.Layer<Handlers> => {
  const run = Effect.fnUntraced(
    function* <A>(
      pick: (
        tools: ReturnType<typeof operations>,
      ) => Effect.Effect<A, MemoryToolError | NodeNotFound | StoreError, MemoryTree>,
    ) {
      // The Layer has no error to fail with, so with malformed options each call fails instead.
      yield* Effect.catch(decodeArguments({ memory, options }), (error) =>
        refuse(adviceFor("the toolkit's Layer", error)),
      )
      const operation = Effect.provide(pick(operations(options)), memory, { local: true })
      return yield* options.namespace === undefined ? operation : MemoryTree.inNamespace(options.namespace)(operation)
    },
    Effect.catch(({ message }) => refuse(opening(message, 1000))),
  )
  return MemoryToolkit.toLayer({
    search: (call) => run((tools) => tools.search(call)),
    show: (call) => run((tools) => tools.show(call)),
    tree: (call) => run((tools) => tools.tree(call)),
  })
}

/** The tools' handlers, over a `MemoryTree` that is already open. */
export const layerMemoryToolkit = (options?: MemoryToolkitOptions): Layer.Layer<Handlers, never, MemoryTree> =>
  Layer.unwrap(MemoryTree.useSync((memory) => layerMemoryToolkitPerCall(Layer.succeed(MemoryTree, memory), options)))
