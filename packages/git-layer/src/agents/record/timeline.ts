import type * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import type { DialogOptions, Entry } from "forkleaf/core"
import { inLayout } from "#core/dialog"
import { isCompaction } from "../../repo/commitMessages.ts"
import { timeOf, withChanges } from "../../repo/commits.ts"
import { isRegular, readFiles } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"
import { readConversation } from "./history.ts"

/** An agent's history with nothing left out: each entry as it was stored, and what each compaction replaced. */
export interface Timeline {
  readonly entries: ReadonlyArray<{ readonly entry: Entry; readonly timestamp: DateTime.Utc }>
  readonly compactions: ReadonlyArray<{
    /** How many of `entries` came before it. */
    readonly after: number
    readonly timestamp: DateTime.Utc
    readonly summaries: ReadonlyArray<{ readonly name: string; readonly text: string }>
    /** The indexes in `entries` of those that it took out of the context. */
    readonly replaced: ReadonlyArray<number>
  }>
}

export const timeline = Effect.fn("Agents.timeline")(function* (
  repo: Repository,
  wanted: string,
  options: DialogOptions,
) {
  const { layout, commits, said } = yield* readConversation(repo, wanted, options)
  const folder = inLayout("summary/", layout)
  const log = yield* withChanges(
    repo,
    commits.filter(({ message }) => isCompaction(message)),
    [folder],
  )
  const added = log.map(({ changes }) =>
    changes.flatMap(({ path, after }) => (after === undefined ? [] : { path, ...after })).filter(isRegular),
  )
  const texts = yield* readFiles(repo, added.flat())
  const places = new Map(commits.map(({ commit }, place) => [commit, place]))
  const placeOf = (commit: string): number => places.get(commit) ?? 0
  const result: Timeline = {
    entries: said.map(({ file, entry }) => ({ entry, timestamp: timeOf(file.epochSeconds) })),
    compactions: log.map(({ commit, epochSeconds }, index) => ({
      after: said.findLastIndex(({ file }) => placeOf(file.commit) < placeOf(commit)) + 1,
      timestamp: timeOf(epochSeconds),
      summaries: texts
        .splice(0, added[index]?.length)
        .map(({ path, text }) => ({ name: path.slice(folder.length), text })),
      replaced: said.flatMap(({ file }, at) => (file.removedBy === commit ? at : [])),
    })),
  }
  return result
})
