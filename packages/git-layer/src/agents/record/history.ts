import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import type { DialogOptions } from "forkleaf/core"
import { parseEntry } from "#core/context/entryFile"
import { entryToTurn } from "#core/context/entryTurn"
import { inLayout } from "#core/dialog"
import { ancestorsOf } from "#core/family/agentId"
import { withDialogChanges } from "../../repo/agentCommits.ts"
import type { Agent } from "../../repo/branches.ts"
import { type DispatchCommit, findDispatch, listCommits, listDispatches, timeOf } from "../../repo/commits.ts"
import { findLiveOrRetired, layoutOfAgent } from "../../repo/lookUp.ts"
import { readFiles } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"
import { isKeeperChild } from "./keepers.ts"
import { unsquash } from "./squashed.ts"
import { entriesWritten, type Said, withoutEchoes, withoutReplays } from "./written.ts"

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

/** The commits of an agent's own conversation, oldest first, and the entries that they added. */
export const readConversation = Effect.fnUntraced(function* (repo: Repository, wanted: string, options: DialogOptions) {
  const agent = yield* findLiveOrRetired(repo, wanted)
  const layout = yield* layoutOfAgent(repo, agent)
  const since = (yield* beginningOf(repo, agent, options))?.parents.slice(0, 1) ?? []
  const revisions = [agent.record.commit, ...since.map((old) => `^${old}`)]
  const onRecord = yield* listCommits(repo, revisions, ["--first-parent", "--reverse"])
  const { commits, salvaged, missing } = yield* unsquash(repo, onRecord)
  for (const compactor of missing) {
    yield* Effect.logWarning(
      `Some turns of ${agent.id} may be lost: litany compacted them, and the branch of its compactor ${compactor} is gone.`,
    )
  }
  const log = yield* withDialogChanges(repo, commits, [inLayout("messages", layout)])
  const written = withoutReplays(entriesWritten(log, layout), salvaged)
  const files = yield* readFiles(repo, written)
  const said: Array<Said> = []
  for (const [index, file] of written.entries()) {
    const entry = parseEntry({ path: file.path, text: files[index]?.text ?? "" }, layout)
    if (Result.isSuccess(entry)) said.push({ file, entry: entry.success })
    // Removing a malformed entry is the way to get past it.
    else if (file.removedBy === undefined) return yield* entry.failure
  }
  return { layout, commits, said: withoutEchoes(said) }
})

export const history = Effect.fn("Agents.history")(function* (
  repo: Repository,
  wanted: string,
  options: DialogOptions,
) {
  const { said } = yield* readConversation(repo, wanted, options)
  return said.map(({ file, entry }) => entryToTurn(entry, timeOf(file.epochSeconds)))
})
