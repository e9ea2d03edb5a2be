import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { Footprint } from "forkleaf/core"
import type { DeedFilter, ListOptions, SessionFilter } from "../../domain/nodes.ts"
import { isRooted } from "../../text/paths.ts"
import type { Term } from "../../text/terms.ts"
import { commitTerm, fileTerm } from "../index/footprintTerms.ts"
import { holdersIn } from "../index/postings.ts"
import { hasFile, isSameCommit } from "../search/inFootprint.ts"
import { footprintsOf } from "../sql/footprintRows.ts"
import { runsOf } from "../sql/indexRows.ts"
import { allNames } from "../sql/nameRows.ts"
import { type Namespace, type Query, snapshot } from "../sql/Namespace.ts"
import { nodesWithKeys } from "../sql/nodeRows.ts"
import { keysPassing, newestLeaves } from "../sql/sessionRows.ts"
import { oldestFirst, toSessionNode } from "../tree/Node.ts"
import { inEveryWorktree } from "../tree/projects.ts"

const DEFAULT_LIMIT = 20
const MAX_LIMIT = 2 ** 31 - 1
const FOOTPRINTS_PER_READ = 50

/** Something that a session did. The index has the term for all that may have done it, and the footprint settles it. */
interface Deed {
  readonly term: Term
  readonly isIn: (footprint: Footprint) => boolean
}

const editOf = Effect.fnUntraced(function* (db: Namespace, file: string) {
  const paths = isRooted(file) ? inEveryWorktree(yield* allNames(db), file) : [file.replace(/^\.[/\\]/, "")]
  const deed: Deed = { term: fileTerm(file), isIn: (footprint) => paths.some((path) => hasFile(footprint, path)) }
  return deed
})

const commitOf = (hash: string): Deed => ({
  term: commitTerm(hash),
  isIn: ({ commits }) => commits.some((commit) => isSameCommit(commit, hash)),
})

const newestThatDid = Effect.fnUntraced(function* (
  db: Namespace,
  deeds: Arr.NonEmptyReadonlyArray<Deed>,
  options: ListOptions,
  limit: number,
) {
  const { term } = deeds[0]
  const among = holdersIn((yield* runsOf(db, new Set([term]))).get(term) ?? [])
  const candidates = yield* newestLeaves(db, options, { among, limit: among.length })

  const found: Array<number> = []
  for (const batch of Arr.chunksOf(candidates, FOOTPRINTS_PER_READ)) {
    if (found.length >= limit) break
    const footprints = yield* footprintsOf(db, batch)
    const didAll = (footprint: Footprint | undefined): boolean =>
      footprint !== undefined && deeds.every((deed) => deed.isIn(footprint))
    found.push(...batch.filter((leaf) => didAll(footprints.get(leaf))))
  }
  return found.slice(0, limit)
})

const deedsIn = Effect.fnUntraced(function* (db: Namespace, { file, commit }: DeedFilter) {
  return [...(commit === undefined ? [] : [commitOf(commit)]), ...(file === undefined ? [] : [yield* editOf(db, file)])]
})

/** The keys of the nodes that pass all of a filter. Nothing, if it has no condition and so passes all. */
export const keysPassingAll = (
  db: Namespace,
  filter: SessionFilter & DeedFilter,
): Query<ReadonlySet<number> | undefined> =>
  Effect.flatMap(deedsIn(db, filter), (deeds) =>
    Arr.isReadonlyArrayNonEmpty(deeds)
      ? Effect.map(newestThatDid(db, deeds, filter, Infinity), (keys) => new Set(keys))
      : keysPassing(db, filter),
  )

/** The sessions that pass the options' conditions, newest first. */
export const list = Effect.fnUntraced(
  function* (db: Namespace, options: ListOptions) {
    const limit = Math.max(0, Math.floor(Math.min(options.limit ?? DEFAULT_LIMIT, MAX_LIMIT)))
    const deeds = yield* deedsIn(db, options)
    const keys = yield* Arr.isReadonlyArrayNonEmpty(deeds)
      ? newestThatDid(db, deeds, options, limit)
      : newestLeaves(db, options, { limit })
    return (yield* nodesWithKeys(db, keys)).toSorted(oldestFirst).reverse().map(toSessionNode)
  },
  (reads, db) => snapshot(db, reads),
)
