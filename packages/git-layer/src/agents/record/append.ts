import * as Effect from "effect/Effect"
import { parseEntryPath } from "#core/context/entryFile"
import { optionalSwitch, optionalText, Options } from "#core/input/decode"
import { requireOnBranch } from "../../repo/activity.ts"
import type { Agent } from "../../repo/branches.ts"
import { entrySubject, printTrailers } from "../../repo/commitMessages.ts"
import { listCommits, withChanges } from "../../repo/commits.ts"
import { decodeRequest, refuse } from "../../repo/InvalidRequest.ts"
import { findAgent, isId } from "../../repo/lookUp.ts"
import { objectId, pathsOf } from "../../repo/objects.ts"
import { digest } from "../../repo/processes.ts"
import type { Repository } from "../../repo/repository.ts"
import { noteAppend, snapshotOf } from "../../repo/snapshots.ts"
import { asWriterOfAgent } from "../../writing/writer.ts"
import { fileFor, type NewEntry, type Printed, printNewEntry, warnOfUnshown } from "./newEntry.ts"
import { stage } from "./staging.ts"
import { commitStep } from "./step.ts"

/** What else an append does, and when it does nothing. */
export interface AppendOptions {
  /** Commits the worktree's changes with the entry. */
  readonly all?: boolean | undefined
  /** Refuses with `TipMoved` unless this commit is still the record's last. */
  readonly after?: string | undefined
  /** An agent gets one entry for a key, however often it is appended, and even after a compaction. */
  readonly key?: string | undefined
}

/** The file of a new entry, and the commit of the record that added it. */
export interface Appended {
  readonly path: string
  readonly commit: string
}

const keyTrailer = ({ id }: Agent, key: string): string => printTrailers({ Key: digest(`${id} ${key}`) })

const appendedWith = Effect.fnUntraced(function* (repo: Repository, agent: Agent, key: string) {
  const flags = ["-1", "--first-parent", `--grep=^${keyTrailer(agent, key).trim()}$`]
  const [found] = yield* withChanges(repo, yield* listCommits(repo, [agent.record.commit], flags), [])
  const { layout } = yield* snapshotOf(repo, agent.record)
  const path = found?.changes.findLast((change) => change.after && parseEntryPath(change.path, layout))?.path
  return found === undefined || path === undefined ? undefined : { path, commit: found.commit }
})

const appendLocked = Effect.fnUntraced(function* (
  repo: Repository,
  agent: Agent,
  printed: Printed,
  { all, key }: AppendOptions,
) {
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
  const message = `${entrySubject(id, path)}\n${key === undefined ? "" : `\n${keyTrailer(agent, key)}`}`
  const { record: commit } = yield* commitStep(repo, agent, { message, entry, staged })
  const file = { path, mode: "100644", id: objectId("blob", Buffer.from(content), commit) }
  if (alsoChanged.length === 0) noteAppend(repo, { ref: record.ref, commit }, snapshot, file, parsed)
  yield* warnOfUnshown(path, parsed)
  const appended: Appended = { path, commit }
  return appended
})

const AppendInput = Options({ all: optionalSwitch, after: optionalText, key: optionalText })

export const append = Effect.fn("Agents.append")(function* (
  repo: Repository,
  wanted: string,
  entry: NewEntry,
  options: unknown,
) {
  const { all, after, key } = yield* decodeRequest("append", AppendInput, options)
  const printed = yield* printNewEntry(entry)
  const appendUnlessMoved = Effect.fnUntraced(function* (agent: Agent) {
    yield* Effect.annotateCurrentSpan("forkleaf.agent", agent.id)
    const earlier = key === undefined ? undefined : yield* appendedWith(repo, agent, key)
    if (earlier !== undefined) return earlier
    if (after === undefined || after === agent.record.commit)
      return yield* appendLocked(repo, agent, printed, { all, key })
    return yield* refuse({ _tag: "TipMoved", agent: agent.id, after, tip: agent.record.commit })
  })
  // The writer looks the agent up under its lock, so an id needs no look-up before that.
  const { id } = isId(wanted) ? { id: wanted } : yield* findAgent(repo, wanted)
  return yield* asWriterOfAgent(repo, id, all ? "work" : "record", appendUnlessMoved)
})
