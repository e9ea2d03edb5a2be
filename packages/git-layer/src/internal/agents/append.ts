import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { parseAgentId } from "forkleaf/core"
import { parseEntryPath } from "#core/rules"
import { InvalidRequest, UncommittedChanges } from "../errors.ts"
import { decodeInput, optionalSwitch, optionalText } from "../input.ts"
import { requireOnBranch } from "../repo/activity.ts"
import { type Agent, findAgent, LIVE } from "../repo/branches.ts"
import { entrySubject } from "../repo/commitMessages.ts"
import { type Change, diffTrees, objectId, pathsOf } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { noteAppend, snapshotOf } from "../repo/snapshots.ts"
import { untrackedInTheWay } from "../repo/worktree.ts"
import { moveBranch } from "../writing/steps.ts"
import { writeCommit } from "../writing/writeCommits.ts"
import { asWriterOf } from "../writing/writer.ts"
import { stageWork } from "./commitWork.ts"
import { fileFor, type NewEntry, type Printed, printNewEntry, warnOfUnshown } from "./newEntry.ts"

/** The file of a new entry, and the commit that added it. */
export interface Appended {
  readonly path: string
  readonly commit: string
}

const appendAlone = Effect.fnUntraced(function* (repo: Repository, agent: Agent, entry: Printed, all: boolean) {
  const { id, ref, commit: from, worktree } = agent
  const snapshot = yield* snapshotOf(repo, agent)
  const { layout } = snapshot
  // A bad entry is refused before anything is staged.
  const next = yield* fileFor(entry, layout, pathsOf(snapshot.files))
  if (all) yield* requireOnBranch(repo, agent)
  const work = all && worktree !== null ? yield* stageWork(repo, agent, worktree, layout) : undefined
  const { changes = [], undone = [] } = work ?? {}
  // Entries that were written by hand may have taken that number.
  const byHand = pathsOf(changes).filter((path) => parseEntryPath(path, layout))
  const file = byHand.length === 0 ? next : yield* fileFor(entry, layout, [...pathsOf(snapshot.files), ...byHand])

  const restored = undone.map(({ bytes, before }) => ({ path: bytes, version: before }))
  const message = `${entrySubject(id, file.path)}\n`
  const to = yield* writeCommit(repo, { parents: [from], tree: work?.tree, edits: [...restored, file], message })
  const staged = work?.tree ?? from
  const version = { mode: "100644", id: objectId("blob", Buffer.from(file.content), from) }
  if (worktree !== null) {
    const added: Change = { path: file.path, bytes: Buffer.from(file.path), before: undefined, after: version }
    const paths = yield* untrackedInTheWay(worktree, undone.length === 0 ? [added] : yield* diffTrees(repo, staged, to))
    if (paths.length > 0) return yield* new UncommittedChanges({ worktree, paths })
  }
  yield* moveBranch(repo, { ref, worktree, from, to, staged, onlyFile: undone.length === 0 ? file.path : undefined })
  noteAppend(repo, ref, snapshot, { commit: to, file: { path: file.path, ...version }, changes })
  yield* warnOfUnshown(file.path, file.parsed)
  return { path: file.path, commit: to }
})

const AppendInput = Schema.Struct({ all: optionalSwitch, after: optionalText })

/** The writer looks the branch up again under its lock, so an id needs no look-up before that. */
const branchFor = (repo: Repository, wanted: string) => {
  if (!Predicate.isString(wanted) || parseAgentId(wanted).length === 0) return findAgent(repo, wanted)
  return Effect.succeed<Agent>({ id: wanted, ref: LIVE + wanted, commit: "", worktree: null })
}

export const append = Effect.fn("Agents.append")(function* (
  repo: Repository,
  wanted: string,
  entry: NewEntry,
  options: unknown,
) {
  const { all = false, after } = yield* decodeInput(AppendInput, "the options of append", options)
  const printed = yield* printNewEntry(entry)
  const appendUnlessMoved = Effect.fnUntraced(function* (agent: Agent) {
    yield* Effect.annotateCurrentSpan("forkleaf.agent", agent.id)
    if (after === undefined || after === agent.commit) return yield* appendAlone(repo, agent, printed, all)
    return yield* new InvalidRequest({ message: `${agent.id} has moved on from ${after}. Read its context again.` })
  })
  return yield* asWriterOf(repo, yield* branchFor(repo, wanted), appendUnlessMoved)
})
