import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import { type ArchiveOptions, Archivist, type TreeLeafSink } from "forkleaf/archivist"
import type { Footprint, Turn } from "forkleaf/core"
import {
  type ListOptions,
  MemoryTree,
  type MemoryTreeOptions,
  type SearchOptions,
  type StoreError,
  type TreeNode,
} from "forkleaf/memory-tree"

export interface Store {
  /** Each use opens the same store afresh. */
  readonly layer: (options?: MemoryTreeOptions) => Layer.Layer<MemoryTree | TreeLeafSink, StoreError>
  /** Runs a statement behind the product's back. */
  readonly tamper: (statement: string) => unknown
}

export type NewStore = () => Store

export const using = (store: Store, options?: MemoryTreeOptions) =>
  Effect.provide(Archivist.layer.pipe(Layer.provideMerge(store.layer(options))), { local: true })

export const at = (iso: string) => DateTime.makeUnsafe(iso)

/** Turns that alternate between the user and the assistant. */
export const chat = (...contents: Array<string>): Array<Turn> =>
  contents.map((content, index) => ({ role: index % 2 === 0 ? "user" : "assistant", content }))

/** Stores the exact words, unless the options say otherwise. */
export const archive = (sessionId: string, turns: ReadonlyArray<Turn>, options?: ArchiveOptions) =>
  Archivist.use((archivist) => archivist.archiveToTree(sessionId, turns, { redact: false, ...options }))

export const archiveMany = (count: number, options?: ArchiveOptions, prefix = "s") =>
  Effect.forEach(
    Array.from({ length: count }, (_, index) => `${prefix}${index}`),
    (id) => archive(id, chat(`Tell me of topic${id}x`, `Here is answer${id}x`), options),
    { concurrency: "unbounded" },
  )

export const search = (query: string, options?: SearchOptions) =>
  MemoryTree.use((memory) => memory.search(query, options))

export const found = (query: string, options?: SearchOptions) =>
  Effect.map(search(query, options), (hits) => hits.map((hit) => hit.sessionId))

export const turnsOf = (id: string) =>
  Effect.map(
    MemoryTree.use((memory) => memory.read(id)),
    (node) => (node.kind === "leaf" ? node.turns.map((turn) => turn.content) : []),
  )

export const summaryText = (id: string) =>
  Effect.map(
    MemoryTree.use((memory) => memory.read(id)),
    (node) => (node.kind === "summary" ? node.text : ""),
  )

export const exported = MemoryTree.use((memory) => Stream.runCollect(memory.export))

export const problems = MemoryTree.use((memory) => Effect.map(memory.check, (report) => report.problems))

/** Every node that a walk from the frontier meets. */
export const walk = Effect.gen(function* () {
  const memory = yield* MemoryTree
  const nodes: Array<TreeNode> = [...(yield* memory.frontier())]
  for (const node of nodes) if (node.kind === "summary") nodes.push(...(yield* memory.children(node.id)))
  return nodes
})

export const walkedSessions = Effect.map(walk, (nodes) =>
  nodes.flatMap((node) => (node.kind === "leaf" ? node.sessionId : [])).sort(),
)

export const list = (options?: ListOptions) => MemoryTree.use((memory) => memory.list(options))

export const listed = (options?: ListOptions) =>
  Effect.map(list(options), (sessions) => sessions.map((session) => session.sessionId))

export const did = (parts: Partial<Footprint> = {}): Footprint => ({ files: [], commands: [], commits: [], ...parts })

export const footprintOf = (id: string) =>
  Effect.map(
    MemoryTree.use((memory) => memory.read(id)),
    (node) => (node.kind === "leaf" ? node.footprint : undefined),
  )

export const onDay = (day: number) => DateTime.add(at("2025-01-01"), { days: day })

/** All that can be read of a namespace, as one text. */
export const everything = Effect.gen(function* () {
  const nodes = yield* walk
  const texts = yield* Effect.forEach(nodes, (node) => summaryText(node.id))
  return JSON.stringify([nodes, texts, yield* exported, yield* MemoryTree.use((memory) => memory.brief())])
})
