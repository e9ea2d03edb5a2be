import * as Effect from "effect/Effect"
import { optionalSwitch, optionalText, Options } from "#core/input/decode"
import { requireOnBranch } from "../../repo/activity.ts"
import type { Agent } from "../../repo/branches.ts"
import { entrySubject } from "../../repo/commitMessages.ts"
import { decodeRequest, refuse } from "../../repo/InvalidRequest.ts"
import { findAgent, isId } from "../../repo/lookUp.ts"
import { objectId, pathsOf } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"
import { noteAppend, snapshotOf } from "../../repo/snapshots.ts"
import { asWriterOfAgent } from "../../writing/writer.ts"
import { fileFor, type NewEntry, type Printed, printNewEntry, warnOfUnshown } from "./newEntry.ts"
import { stage } from "./staging.ts"
import { commitStep } from "./step.ts"

/** The file of a new entry, and the commit of the record that added it. */
export interface Appended {
  readonly path: string
  readonly commit: string
}

const appendLocked = Effect.fnUntraced(function* (repo: Repository, agent: Agent, printed: Printed, all: boolean) {
  const { id, record, worktree } = agent
  const snapshot = yield* snapshotOf(repo, record)
  const { layout } = snapshot
  // A bad entry is refused before anything is staged.
  const next = yield* fileFor(printed, layout, pathsOf(snapshot.files))
  if (all) yield* requireOnBranch(repo, agent)
  const staged = all && worktree !== null ? yield* stage(repo, agent, worktree, layout) : undefined
  const alsoChanged = staged?.ownPaths ?? []
  // Where the record is the branch, an entry that was written by hand may have taken that number.
  const entry =
    alsoChanged.length === 0 ? next : yield* fileFor(printed, layout, [...pathsOf(snapshot.files), ...alsoChanged])

  const { path, content, parsed } = entry
  const { record: commit } = yield* commitStep(repo, agent, { message: `${entrySubject(id, path)}\n`, entry, staged })
  const file = { path, mode: "100644", id: objectId("blob", Buffer.from(content), commit) }
  if (alsoChanged.length === 0) noteAppend(repo, { ref: record.ref, commit }, snapshot, file, parsed)
  yield* warnOfUnshown(path, parsed)
  const appended: Appended = { path, commit }
  return appended
})

const AppendInput = Options({ all: optionalSwitch, after: optionalText })

export const append = Effect.fn("Agents.append")(function* (
  repo: Repository,
  wanted: string,
  entry: NewEntry,
  options: unknown,
) {
  const { all = false, after } = yield* decodeRequest("append", AppendInput, options)
  const printed = yield* printNewEntry(entry)
  const appendUnlessMoved = Effect.fnUntraced(function* (agent: Agent) {
    yield* Effect.annotateCurrentSpan("forkleaf.agent", agent.id)
    if (after === undefined || after === agent.record.commit) return yield* appendLocked(repo, agent, printed, all)
    return yield* refuse({ _tag: "TipMoved", agent: agent.id, after, tip: agent.record.commit })
  })
  // The writer looks the agent up under its lock, so an id needs no look-up before that.
  const { id } = isId(wanted) ? { id: wanted } : yield* findAgent(repo, wanted)
  return yield* asWriterOfAgent(repo, id, all ? "work" : "record", appendUnlessMoved)
})
