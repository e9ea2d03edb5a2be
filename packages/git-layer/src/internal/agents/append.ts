import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Layout } from "forkleaf/core"
import { COMPACTOR_ROLE, inLayout, parseEntryPath } from "#core/rules"
import { UncommittedChanges } from "../errors.ts"
import { decodeInput, optionalSwitch } from "../input.ts"
import { requireOnBranch } from "../repo/activity.ts"
import { type Agent, findAgent } from "../repo/branches.ts"
import { entrySubject } from "../repo/commitMessages.ts"
import { findDispatch } from "../repo/commits.ts"
import { type Change, diffTrees, layoutAt, listFiles, pathsOf } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { untrackedInTheWay } from "../repo/worktree.ts"
import { exists, onDisk } from "../system.ts"
import { moveBranch, stageAll } from "../writing/steps.ts"
import { writeCommit } from "../writing/writeCommits.ts"
import { asWriterOf, commitEntryOn } from "../writing/writer.ts"
import { checkEntry, fileFor, type NewEntry } from "./newEntry.ts"

/** The file of a new entry, and the commit that added it. */
export interface Appended {
  readonly path: string
  readonly commit: string
}

const entryPathsOf = (repo: Repository, agent: Agent, layout: Layout) =>
  Effect.map(listFiles(repo, agent.commit, [inLayout("messages", layout)]), pathsOf)

const appendEntry = Effect.fnUntraced(function* (repo: Repository, agent: Agent, entry: NewEntry) {
  const layout = yield* layoutAt(repo, agent.commit)
  const file = yield* fileFor(entry, layout, yield* entryPathsOf(repo, agent, layout))
  return { path: file.path, commit: yield* commitEntryOn(repo, agent, file, `${entrySubject(agent.id, file.path)}\n`) }
})

/** The deletions that are undone: of the goal, which tells the layout, and of entries, unless a compactor made them. */
const refusedDeletions = Effect.fnUntraced(function* (
  repo: Repository,
  agent: Agent,
  layout: Layout,
  changes: ReadonlyArray<Change>,
) {
  const deleted = changes.filter(({ after }) => after === undefined)
  const goal = deleted.filter(({ path }) => path === inLayout("goal.md", layout))
  const entries = deleted.filter(({ path }) => parseEntryPath(path, layout))
  const mayDelete = entries.length === 0 || (yield* findDispatch(repo, agent))?.role === COMPACTOR_ROLE
  return mayDelete ? goal : [...goal, ...entries]
})

const appendAll = Effect.fnUntraced(function* (repo: Repository, agent: Agent, entry: NewEntry) {
  const { ref, commit: from, worktree } = agent
  yield* requireOnBranch(repo, agent)
  if (worktree === null) return yield* appendEntry(repo, agent, entry)
  const layout = yield* layoutAt(repo, from)
  const committed = yield* entryPathsOf(repo, agent, layout)
  // A bad entry is refused before anything is staged.
  yield* fileFor(entry, layout, committed)
  // Committed, this file would turn a flat agent's dialog into work that can be transferred.
  const marker = inLayout("goal.md", "nested")
  if (layout === "flat" && (yield* onDisk(() => exists(join(worktree, marker)))))
    return yield* new UncommittedChanges({ worktree, paths: [marker] })
  // The project's ignore rules must not swallow a summary.
  const summaries = yield* onDisk(() => [inLayout("summary", layout)].filter((path) => exists(join(worktree, path))))
  const staged = yield* stageAll(repo, ref, worktree, summaries)
  const changes = yield* diffTrees(repo, from, staged)
  const undone = (yield* refusedDeletions(repo, agent, layout, changes)).map(({ bytes, before }) => ({
    path: bytes,
    version: before,
  }))
  const file = yield* fileFor(entry, layout, [...committed, ...pathsOf(changes)])
  const message = `${entrySubject(agent.id, file.path)}\n`
  const to = yield* writeCommit(repo, { parents: [from], tree: staged, edits: [...undone, file], message })
  const paths = yield* untrackedInTheWay(worktree, yield* diffTrees(repo, staged, to))
  if (paths.length > 0) return yield* new UncommittedChanges({ worktree, paths })
  yield* moveBranch(repo, { ref, worktree, from, to, staged })
  return { path: file.path, commit: to }
})

const AppendInput = Schema.Struct({ all: optionalSwitch })

export const append = Effect.fn("Agents.append")(function* (
  repo: Repository,
  wanted: string,
  entry: NewEntry,
  options: unknown,
) {
  const { all } = yield* decodeInput(AppendInput, "the options of append", options)
  yield* checkEntry(entry)
  return yield* asWriterOf(repo, yield* findAgent(repo, wanted), (agent) =>
    all ? appendAll(repo, agent, entry) : appendEntry(repo, agent, entry),
  )
})
