// A model's every step reads the whole transcript and adds to it. A commit never changes, so what was read of the last
// one is kept, and a step then costs little more at 2,000 entries than at 20.
import * as Effect from "effect/Effect"
import { branchScopedPaths, type Entry, type Layout } from "forkleaf/core"
import type { TextFile } from "#core/context/entryFile"
import { isWithin, layoutOf } from "#core/dialog"
import type { Tip } from "./branches.ts"
import { listFiles, type TreeFile } from "./objects.ts"
import type { Repository } from "./repository.ts"

/** An agent's own files at one commit. A file that does not change stays the same object, so it can key a cache. */
export interface Snapshot {
  readonly commit: string
  readonly layout: Layout
  readonly files: ReadonlyArray<TreeFile>
  /** The same object in two snapshots only if entries were added between them, and nothing else was done. */
  readonly stretch: object
}

/** What each file of a snapshot holds, so that a model's step reads and parses only the files that are new. */
export const contents = new WeakMap<TreeFile, Entry | TextFile>()

/** Bounds the memory that a long-lived program holds. */
const AGENTS_KEPT = 32

const kept = new WeakMap<Repository, Map<string, Snapshot>>()

const keep = (repo: Repository, ref: string, snapshot: Snapshot): Snapshot => {
  const byRef = kept.get(repo) ?? new Map<string, Snapshot>()
  kept.set(repo, byRef)
  // A Map remembers the order of insertion, so its first key is the one that has gone unused longest.
  byRef.delete(ref)
  byRef.set(ref, snapshot)
  for (const old of [...byRef.keys()].slice(0, -AGENTS_KEPT)) byRef.delete(old)
  return snapshot
}

const OF_BOTH_LAYOUTS = [...branchScopedPaths("flat"), ...branchScopedPaths("nested")]

export const snapshotOf = Effect.fnUntraced(function* (repo: Repository, { ref, commit }: Tip) {
  const last = kept.get(repo)?.get(ref)
  if (last?.commit === commit) return keep(repo, ref, last)
  const listed = yield* listFiles(repo, commit, OF_BOTH_LAYOUTS)
  const layout = layoutOf((wanted) => listed.some(({ path }) => path === wanted))
  const ownPaths = branchScopedPaths(layout)
  const known = new Map(last?.files.map((file) => [file.path, file]))
  const files = listed
    .filter(({ path }) => isWithin(path, ownPaths))
    .map((file) => {
      const same = known.get(file.path)
      return same?.id === file.id && same.mode === file.mode ? same : file
    })
  return keep(repo, ref, { commit, layout, files, stretch: {} })
})

/** Notes a commit that added one entry to a record and did nothing else, so that nobody has to ask git what it holds. */
export const noteAppend = (
  repo: Repository,
  { ref, commit }: Tip,
  { layout, files, stretch }: Snapshot,
  file: TreeFile,
  entry: Entry,
): void => {
  contents.set(file, entry)
  keep(repo, ref, { commit, layout, files: [...files, file], stretch })
}
