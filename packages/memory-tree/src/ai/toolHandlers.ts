import type * as Tool from "effect/ai/Tool"
import type * as Toolkit from "effect/ai/Toolkit"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import type { Place } from "forkleaf/core"
import { decodeArguments, NodeNotFound, type StoreError } from "../domain/errors.ts"
import type { ReadOptions, SearchHit } from "../domain/nodes.ts"
import { readTimeBound } from "../domain/timeBound.ts"
import { MemoryTree } from "../MemoryTree.ts"
import { opening } from "../text/clip.ts"
import { endsWithNames } from "../text/paths.ts"
import { listPage, searchPage, showPage, treePage } from "./pages.ts"
import { type List, MemoryToolError, MemoryToolkit, type Search, type Show, type Tree } from "./tools.ts"

/** What the memory tools may see, and how large their results may be. */
export interface MemoryToolkitOptions {
  /** Confines the tools to this project: the nodes of any other do not exist for them. */
  readonly project?: string | undefined
  /** Confines them to this namespace. The default is the caller's `inNamespace`, else the `MemoryTree`'s own. */
  readonly namespace?: string | undefined
  /** The size of one result. The default is 4,000. */
  readonly maxTokens?: number | undefined
  /** Finds the place whose project a model means by `.`, as `findPlace` does. */
  readonly here?: Effect.Effect<Place & { readonly project: string }> | undefined
}

// A null is refused here, where other options take it for none: the tools would then see every project or tenant.
const ToolkitInput = Schema.Struct({
  memory: Schema.declare(Layer.isLayer, { expected: "a Layer" }),
  options: Schema.Struct({
    project: Schema.optional(Schema.String),
    namespace: Schema.optional(Schema.String),
    maxTokens: Schema.optional(Schema.Number.check(Schema.isGreaterThan(0))),
    here: Schema.optional(Schema.declare(Effect.isEffect, { expected: "an Effect" })),
  }),
})

type Handlers = Tool.HandlersFor<Toolkit.Tools<typeof MemoryToolkit>>

const refuse = (message: string): Effect.Effect<never, MemoryToolError> => Effect.fail(new MemoryToolError({ message }))

const boundOf = Effect.fnUntraced(function* (name: "since" | "until", text: string | undefined) {
  if (!text) return undefined
  return (yield* readTimeBound(name, text, "utc")) ?? (yield* refuse(`${name} must be a day such as 2025-03-31.`))
})

/** A model searches often, and reads few of the hits. So the first get a reply too, and the page is small unless it asks. */
const PASSAGE_CHARACTERS = 320
const WITH_REPLY_CHARACTERS = [800, 500]
const DEFAULT_PAGE_BYTES = 4500
/** A reply that has to be cut shorter than this is left out. */
const SHORTEST_REPLY = 100

/** A hit on a prompt, with as much of the reply as there is room for. */
const withReply = Effect.fnUntraced(function* (hit: SearchHit, length: number) {
  const room = length - hit.passage.length
  if (hit.role !== "user" || room < SHORTEST_REPLY) return hit
  const range = { from: hit.turn + 1, to: hit.turn + 1, maxTokens: room }
  const leaf = yield* Effect.catchTag(
    (yield* MemoryTree).read(hit.sessionId, range),
    "NodeNotFound",
    () => Effect.undefined,
  )
  const [reply] = leaf?.kind === "leaf" ? leaf.turns : []
  return reply === undefined
    ? hit
    : { ...hit, passage: `${hit.passage}\n\n${opening(`${reply.role}: ${reply.content}`, room)}` }
})

// Some models fill in every argument, so an optional one that is an empty string counts as left out.
const operations = ({ project: only, maxTokens = 4000, here }: MemoryToolkitOptions) => {
  const bytes = maxTokens * 4

  const projectOf = Effect.fnUntraced(function* (asked: string | undefined) {
    if (!asked) return only
    if (only === undefined) {
      const memory = yield* MemoryTree
      return yield* asked === "." && here !== undefined ? memory.projectAt(yield* here) : memory.resolveProject(asked)
    }
    if (asked === "." || endsWithNames(only, asked)) return only
    return yield* refuse(`These tools see only the project ${JSON.stringify(only)}. Leave project out.`)
  })

  const filterOf = Effect.fnUntraced(function* (call: Tool.Parameters<typeof List>) {
    return {
      project: yield* projectOf(call.project),
      since: yield* boundOf("since", call.since),
      until: yield* boundOf("until", call.until),
      source: call.source || undefined,
    }
  })

  const read = Effect.fnUntraced(function* (id: string, options: ReadOptions) {
    const memory = yield* MemoryTree
    // The ids that share a start may be another project's, so confined tools do not name them.
    const wholeId = yield* Effect.mapError(memory.resolveId(id), (error) =>
      error._tag === "AmbiguousId" && only !== undefined ? new NodeNotFound({ id }) : error,
    )
    const node = yield* memory.read(wholeId, options)
    return only === undefined || node.project === only ? node : yield* new NodeNotFound({ id })
  })

  const search = Effect.fnUntraced(function* (call: Tool.Parameters<typeof Search>) {
    const { limit = 6, offset = 0 } = call
    const found = yield* (yield* MemoryTree).find(call.query, {
      ...(yield* filterOf(call)),
      // One more than is wanted shows whether there are more.
      limit: offset + limit + 1,
      excludeSession: call.excludeSession,
      exact: call.exact,
      passageLength: Math.min(PASSAGE_CHARACTERS, bytes / 8),
    })
    const hits = yield* Effect.forEach(found.hits, (hit, at) =>
      withReply(hit, Math.min(WITH_REPLY_CHARACTERS[at - offset] ?? 0, bytes / 8)),
    )
    const room = call.limit === undefined ? Math.min(bytes, DEFAULT_PAGE_BYTES) : bytes
    return searchPage({ ...found, hits }, { offset, limit }, room)
  })

  const list = Effect.fnUntraced(function* (call: Tool.Parameters<typeof List>) {
    const { limit = 20, offset = 0 } = call
    const byFootprint = { file: call.file || undefined, commit: call.commit || undefined }
    const sessions = yield* (yield* MemoryTree).list({
      ...(yield* filterOf(call)),
      ...byFootprint,
      limit: offset + limit + 1,
    })
    return listPage(sessions, { offset, limit }, bytes)
  })

  const show = Effect.fnUntraced(function* (call: Tool.Parameters<typeof Show>) {
    const { id, from = 1, to, offset = 0, grep = "", digest } = call
    const node = yield* read(id, { from, to, offset, maxTokens, grep: grep || undefined, digest })
    if (node.kind === "leaf" && node.turns.length === 0 && grep === "") {
      return yield* refuse(`No turn is in that range. This session has turns 1 to ${node.turnCount}.`)
    }
    return showPage(node, { from, offset, grep }, bytes)
  })

  const tree = Effect.fnUntraced(function* ({ id, project: asked, offset = 0 }: Tool.Parameters<typeof Tree>) {
    const memory = yield* MemoryTree
    const project = yield* projectOf(asked)
    if (!id) return treePage(yield* memory.frontier({ project }), offset, bytes)
    // Read first, with no turns, so that another project's node is not found.
    const parent = yield* read(id, { to: 0 })
    return treePage(yield* memory.children(parent.id), offset, bytes)
  })

  return { search, list, show, tree }
}

/**
 * The tools' handlers, building `memory` for each call. A store that cannot be opened is then the error of one call,
 * and nothing is held between calls, which suits a server that runs for days.
 */
export const layerMemoryToolkitPerCall = (
  memory: Layer.Layer<MemoryTree, StoreError>,
  options: MemoryToolkitOptions = {},
): Layer.Layer<Handlers, StoreError> => {
  const run = Effect.fnUntraced(
    function* <A>(
      pick: (tools: ReturnType<typeof operations>) => Effect.Effect<A, { readonly message: string }, MemoryTree>,
    ) {
      const operation = Effect.provide(pick(operations(options)), memory, { local: true })
      return yield* options.namespace === undefined ? operation : MemoryTree.inNamespace(options.namespace)(operation)
    },
    Effect.catch(({ message }) => refuse(opening(message, 1000))),
  )
  const handlers = MemoryToolkit.of({
    search: (call) => run((tools) => tools.search(call)),
    list: (call) => run((tools) => tools.list(call)),
    show: (call) => run((tools) => tools.show(call)),
    tree: (call) => run((tools) => tools.tree(call)),
  })
  return MemoryToolkit.toLayer(
    Effect.as(decodeArguments("the toolkit's Layer", ToolkitInput, { memory, options }), handlers),
  )
}

/** The tools' handlers, over a `MemoryTree` that is already open. */
export const layerMemoryToolkit = (options?: MemoryToolkitOptions): Layer.Layer<Handlers, StoreError, MemoryTree> =>
  Layer.unwrap(MemoryTree.useSync((memory) => layerMemoryToolkitPerCall(Layer.succeed(MemoryTree, memory), options)))
