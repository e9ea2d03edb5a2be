import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { type DialogOptions, type Layout, parseEntry, type Turn } from "forkleaf/core"
import { ancestorsOf, entryToTurn, inLayout, inReadingOrder, parseEntryPath } from "#core/rules"
import { type Agent, findLiveOrRetired } from "../repo/branches.ts"
import {
  type CommitChanges,
  type DispatchCommit,
  findDispatch,
  listCommits,
  listDispatches,
  timeOf,
} from "../repo/commits.ts"
import { withDialogChanges } from "../repo/lives.ts"
import { isRegular, layoutAt, readFiles, type TreeFile } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { isKeeperChild } from "./dispatch.ts"

/** Whether the dialog before this dispatch commit went on after it. litany's roots do not say, and may resume. */
const continuesDialog = (dispatch: DispatchCommit, options: DialogOptions): boolean =>
  ancestorsOf(dispatch.id).length > 0
    ? isKeeperChild(dispatch, options)
    : dispatch.resumes || dispatch.dialog === undefined

/** The commit at which the conversation began: a child's own dispatch, or the first of those that a root resumed. */
const beginningOf = Effect.fnUntraced(function* (repo: Repository, agent: Agent, options: DialogOptions) {
  const own = yield* findDispatch(repo, agent)
  if (own === undefined || ancestorsOf(agent.id).length > 0 || !continuesDialog(own, options)) return own
  const chain = yield* listDispatches(repo, own.commit)
  return chain.find((dispatch) => !continuesDialog(dispatch, options)) ?? chain.at(-1)
})

interface Written extends TreeFile {
  readonly epochSeconds: number
  isRemoved: boolean
}

/** Every entry that was added, in its last form. A number that compaction freed may occur twice. */
const entriesWritten = (log: ReadonlyArray<CommitChanges>, layout: Layout): ReadonlyArray<Written> => {
  const written: Array<Written> = []
  const present = new Map<string, Written>()
  for (const { changes, epochSeconds } of log) {
    for (const { path, before, after } of inReadingOrder(changes)) {
      const known = present.get(path)
      if (known !== undefined && before !== undefined) Object.assign(known, after ?? { isRemoved: true })
      else if (before === undefined && after !== undefined && parseEntryPath(path, layout)) {
        const entry = { path, ...after, epochSeconds, isRemoved: false }
        present.set(path, entry)
        written.push(entry)
      }
    }
  }
  return written.filter(isRegular)
}

export const history = Effect.fn("Agents.history")(function* (
  repo: Repository,
  wanted: string,
  options: DialogOptions,
) {
  const agent = yield* findLiveOrRetired(repo, wanted)
  const layout = yield* layoutAt(repo, agent.commit)
  const since = (yield* beginningOf(repo, agent, options))?.parents ?? []
  const commits = yield* listCommits(
    repo,
    [agent.commit, ...since.map((old) => `^${old}`)],
    ["--first-parent", "--reverse"],
  )
  const written = entriesWritten(yield* withDialogChanges(repo, commits, [inLayout("messages", layout)]), layout)
  const files = yield* readFiles(repo, written)
  const turns: Array<Turn> = []
  for (const [index, { path, epochSeconds, isRemoved }] of written.entries()) {
    const entry = parseEntry({ path, text: files[index]?.text ?? "" }, layout)
    if (Result.isSuccess(entry)) turns.push(entryToTurn(entry.success, timeOf(epochSeconds)))
    // Removing a malformed entry is the way to get past it.
    else if (!isRemoved) return yield* entry.failure
  }
  return turns
})
