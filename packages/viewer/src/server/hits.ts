// The sessions of a search or a list, each with what a filter matched in it.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { FootprintFilter, MemoryTree, SearchHit, SearchOptions, StoreError } from "forkleaf/memory-tree"
import { hasFile, isSameCommit } from "#memory-tree/internal/search/inFootprint"
import { lastName } from "#memory-tree/text/paths"

type Memory = MemoryTree["Service"]

const matchedIn = Effect.fnUntraced(function* (memory: Memory, sessionId: string, { file, commit }: FootprintFilter) {
  if (file === undefined && commit === undefined) return []
  const node = yield* Effect.catchTag(memory.read(sessionId, { to: 0 }), "NodeNotFound", () => Effect.undefined)
  const footprint = node?.kind === "leaf" ? node.footprint : undefined
  if (footprint === undefined) return []
  const named = footprint.files.filter((path) => file !== undefined && lastName(path) === lastName(file))
  const exact = named.filter((path) => hasFile({ ...footprint, files: [path] }, file ?? ""))
  const commits = footprint.commits.filter((hash) => commit !== undefined && isSameCommit(hash, commit))
  // A whole path also finds the same file in another worktree.
  return [...(exact.length > 0 ? exact : named), ...commits]
})

export const withMatched = <A extends { readonly sessionId: string }>(
  memory: Memory,
  sessions: ReadonlyArray<A>,
  filter: FootprintFilter,
): Effect.Effect<ReadonlyArray<A & { readonly matched: ReadonlyArray<string> }>, StoreError> =>
  Effect.forEach(sessions, (session) =>
    Effect.map(matchedIn(memory, session.sessionId, filter), (matched) => ({ ...session, matched })),
  )

const FIRST_HITS = 20

/**
 * A search for more hits reads more sessions, and so may rank the first ones otherwise. Here a longer list always
 * starts with the shorter one: each search is twice as long as the last, and adds only what is new.
 */
export const stableHits = Effect.fnUntraced(function* (
  memory: Memory,
  query: string,
  options: SearchOptions,
  limit: number,
) {
  let hits: ReadonlyArray<SearchHit> = []
  for (let size = FIRST_HITS; ; size *= 2) {
    const found = yield* memory.find(query, { ...options, limit: size + 1 })
    const shown = new Set(hits.map(({ sessionId }) => sessionId))
    const all = Arr.appendAll(
      hits,
      found.hits.filter(({ sessionId }) => !shown.has(sessionId)),
    )
    if (size >= limit || all.length <= size)
      return { ...found, hits: yield* withMatched(memory, all.slice(0, limit), options), hasMore: all.length > limit }
    hits = all.slice(0, size)
  }
})
