// Signed thinking is good only while all that came before it is unchanged. A record shows when that last changed.
import * as Effect from "effect/Effect"
import type { Entry, Layout } from "forkleaf/core"
import { parseEntryPath } from "#core/context/entryFile"
import { dialogPaths, inLayout } from "#core/dialog"
import { hasSignedThinking } from "#core/prompts/thinking"
import { withDialogChanges } from "../../repo/agentCommits.ts"
import { isCompaction } from "../../repo/commitMessages.ts"
import { type CommitChanges, listCommits, listDispatches } from "../../repo/commits.ts"
import type { Repository } from "../../repo/repository.ts"
import type { Snapshot } from "../../repo/snapshots.ts"

const promptPaths = (layout: Layout): ReadonlyArray<string> => [
  ...dialogPaths(layout),
  ...["goal.md", "soul.md", ".pins"].map((path) => inLayout(path, layout)),
]

/** The numbers of the entries that were added after the last commit that did anything else to the prompt. */
const addedSinceLastChange = (log: ReadonlyArray<CommitChanges>, layout: Layout): ReadonlyArray<number> => {
  const added = log.map(({ changes }) =>
    changes.map(({ path, before }) => (before === undefined ? parseEntryPath(path, layout)?.seq : undefined)),
  )
  const lastChange = added.findLastIndex((numbers) => numbers.includes(undefined))
  return added.slice(lastChange + 1).flatMap((numbers) => numbers.flatMap((seq) => seq ?? []))
}

const readFirstFresh = Effect.fnUntraced(function* (repo: Repository, { commit, layout }: Snapshot) {
  // Nothing before the birth of the conversation, or before its last compaction, need be looked at.
  const birth = (yield* listDispatches(repo, commit)).find(({ resumes }) => !resumes)
  const revisions = birth === undefined ? [commit] : [commit, `^${birth.commit}`]
  const commits = yield* listCommits(repo, revisions, ["--first-parent", "--reverse"])
  const recent = commits.slice(commits.findLastIndex(({ message }) => isCompaction(message)) + 1)
  return addedSinceLastChange(yield* withDialogChanges(repo, recent, promptPaths(layout)), layout)[0]
})

/** The answer holds for as long as entries are only added. */
const known = new WeakMap<Snapshot["stretch"], number>()

/** The `staleThrough` of a context. It is looked for, and given, only if there is signed thinking that it concerns. */
export const staleThroughOf = Effect.fnUntraced(function* (
  repo: Repository,
  snapshot: Snapshot,
  entries: ReadonlyArray<Entry>,
) {
  const signed = entries.filter(hasSignedThinking)
  if (signed.length === 0) return undefined
  if (!known.has(snapshot.stretch)) {
    const firstFresh = (yield* readFirstFresh(repo, snapshot)) ?? Infinity
    const stale = entries.filter(({ seq }) => seq < firstFresh)
    known.set(
      snapshot.stretch,
      stale.reduce((last, { seq }) => Math.max(last, seq), -1),
    )
  }
  const through = known.get(snapshot.stretch) ?? -1
  return signed.some(({ seq }) => seq <= through) ? through : undefined
})
