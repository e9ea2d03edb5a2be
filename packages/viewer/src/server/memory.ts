import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import {
  type AmbiguousId,
  MemoryTree,
  type NodeContent,
  type NodeNotFound,
  type StoreError,
} from "forkleaf/memory-tree"
import { Api } from "../api/Api.ts"
import { BadInput, NotFound, Unreadable } from "../api/errors.ts"
import type { Prompt, Reading } from "../api/memory.ts"
import type { Owner } from "../api/Owner.ts"
import type { Commands } from "./Commands.ts"
import { readFilter } from "./filter.ts"
import type { Handlers } from "./Handlers.ts"

type Memory = MemoryTree["Service"]
type Turns = Extract<NodeContent, { kind: "leaf" }>["turns"]

const explained = Effect.mapError((error: AmbiguousId | BadInput | NodeNotFound | StoreError) => {
  if (error._tag === "BadInput") return error
  const { message } = error
  if (error._tag !== "StoreError") return new NotFound({ message })
  return error.reason._tag === "InvalidInput" ? new BadInput({ message }) : new Unreadable({ message })
})

const NO_TURNS = { to: 0 }
const OPENING_CHARACTERS = 140

const turnsOf = (node: NodeContent): Turns => (node.kind === "leaf" ? node.turns : [])

const promptsIn = (turns: Turns): ReadonlyArray<Prompt> =>
  turns
    .filter(({ role }) => role === "user")
    .map(({ number, content }) => ({ turn: number, opening: content.trimStart().slice(0, OPENING_CHARACTERS) }))

const titleOf = (memory: Memory, id: string): Effect.Effect<string | undefined, StoreError> =>
  memory.read(id, NO_TURNS).pipe(
    Effect.map(({ title }) => title),
    Effect.catchTag("NodeNotFound", () => Effect.undefined),
  )

const readingOf = Effect.fnUntraced(function* (
  memory: Memory,
  commands: Commands,
  node: NodeContent,
): Effect.fn.Return<Reading, NodeNotFound | StoreError> {
  if (node.kind === "summary") return { node, subAgents: [], commands: {} }
  const { sessionId, parentSessionId } = node
  const resume = yield* memory.resume(sessionId).pipe(
    Effect.map(commands.resume),
    Effect.catchTag("CannotResume", () => Effect.undefined),
  )
  return {
    node,
    parentTitle: parentSessionId === undefined ? undefined : yield* titleOf(memory, parentSessionId),
    subAgents: (yield* memory.list({ parent: sessionId, limit: Infinity })).toReversed(),
    commands: { resume, forget: commands.forget(sessionId) },
  }
})

/** Answers from the `MemoryTree`, in the namespace that it was opened with. */
export const layerMemory = (commands: Commands): Handlers<"memory", MemoryTree | Owner> =>
  HttpApiBuilder.group(
    Api,
    "memory",
    Effect.fnUntraced(function* (handlers) {
      const memory = yield* MemoryTree
      return handlers.handleAll({
        revision: () => explained(memory.revision),
        stats: () => explained(memory.stats),
        weeks: ({ query }) => readFilter(memory, query).pipe(Effect.flatMap(memory.weeks), explained),
        list: ({ query: { limit, ...typed } }) =>
          readFilter(memory, typed).pipe(
            Effect.flatMap((filter) => memory.list({ ...filter, limit })),
            explained,
          ),
        search: ({ query: { q, exact, words, limit, ...typed } }) =>
          readFilter(memory, typed).pipe(
            Effect.flatMap((filter) => memory.find(q, { ...filter, exact, words, limit })),
            explained,
          ),
        read: ({ query: { id, from, to } }) =>
          memory.resolveId(id).pipe(
            Effect.flatMap((whole) => memory.read(whole, { from, to })),
            Effect.flatMap((node) => readingOf(memory, commands, node)),
            explained,
          ),
        outline: ({ query: { id } }) => memory.read(id).pipe(Effect.map(turnsOf), Effect.map(promptsIn), explained),
        grep: ({ query: { id, text } }) =>
          memory.read(id, { grep: text }).pipe(
            Effect.map((node) => turnsOf(node).map(({ number }) => number)),
            explained,
          ),
        frontier: () => explained(memory.frontier()),
        unfold: ({ query: { id } }) =>
          Effect.zipWith(memory.read(id, NO_TURNS), memory.children(id), (node, children) => ({
            text: node.kind === "summary" ? node.text : "",
            children,
          })).pipe(explained),
      })
    }),
  )
