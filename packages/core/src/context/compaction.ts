import { inLayout, type Layout } from "../dialog.ts"
import type { Entry } from "./Entry.ts"
import { pairToolCalls } from "./pairing.ts"

/** The dialog files of one commit: each path, with a value that stands for its content. */
export type DialogFiles = ReadonlyMap<string, string>

/** What `planCompaction` must know of a compactor and its parent. */
export interface Compaction {
  readonly layout: Layout
  /** The compactor's dialog at its birth, at its last transfer (or birth), and now. */
  readonly born: DialogFiles
  readonly landed: DialogFiles
  readonly compactor: DialogFiles
  readonly parent: DialogFiles
  /** The paths that the parent has written or deleted since the fork. */
  readonly touched: ReadonlySet<string>
  /** The parent's transcript, in order. */
  readonly transcript: ReadonlyArray<{ readonly path: string; readonly entry: Entry }>
}

/** The paths that a compactor's transfer writes and removes in its parent, and those that it cannot. */
export interface CompactionPlan {
  readonly write: ReadonlyArray<string>
  readonly remove: ReadonlyArray<string>
  /** New summaries whose path the parent has since used for another. */
  readonly conflicts: ReadonlyArray<string>
  /** Deletions that must not land, and edits of inherited summaries. */
  readonly leftOut: ReadonlyArray<string>
}

/** The wanted deletions that neither take an open call nor part a call from its result. */
const keepingPairsWhole = (wanted: ReadonlyArray<string>, transcript: Compaction["transcript"]): Set<string> => {
  const removable = new Set<string>(wanted)
  const pathAt = (located: { readonly at: number } | undefined) => (located && transcript[located.at]?.path) ?? ""
  const pairs = pairToolCalls(transcript.map(({ entry }) => entry)).calls.map(({ call, result }) => [
    pathAt(call),
    pathAt(result),
  ])
  // Keeping one entry can break another pair, since an entry may hold several calls or results.
  for (let before = -1; before !== removable.size;) {
    before = removable.size
    for (const pair of pairs) {
      if (!pair.every((path) => removable.has(path))) for (const path of pair) removable.delete(path)
    }
  }
  return removable
}

/** What a compactor's transfer does to its parent: it adds new summaries, and deletes what they replace. */
export const planCompaction = (compaction: Compaction): CompactionPlan => {
  const { layout, born, landed, compactor, parent, touched, transcript } = compaction
  const differsIn = (files: DialogFiles, path: string) => files.get(path) !== compactor.get(path)
  const summaries = [...compactor.keys()].filter(
    (path) => path.startsWith(inLayout("summary/", layout)) && differsIn(parent, path),
  )
  const fresh = summaries.filter((path) => !born.has(path) && differsIn(landed, path))
  const isTaken = (path: string) => parent.has(path) && parent.get(path) !== landed.get(path)

  const deleted = [...born.keys()].filter((path) => !compactor.has(path) && parent.has(path))
  const unchanged = deleted.filter((path) => !touched.has(path) && parent.get(path) === born.get(path))
  const removable = keepingPairsWhole(unchanged, transcript)
  return {
    write: fresh.filter((path) => !isTaken(path)),
    remove: [...removable],
    conflicts: fresh.filter(isTaken),
    leftOut: [
      ...deleted.filter((path) => !removable.has(path)),
      ...summaries.filter((path) => born.has(path) && differsIn(born, path)),
    ],
  }
}
