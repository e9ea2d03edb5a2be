import { existsSync } from "node:fs"
import { basename, join } from "node:path"
import * as Effect from "effect/Effect"
import { entryPath, type Layout, parseEntry, printEntry } from "forkleaf/core"
import { COMPACTOR_ROLE, inLayout, parseEntryPath } from "#core/rules"
import { InvalidRequest, UncommittedChanges } from "../../agentErrors.ts"
import type { NewEntry } from "../../agentTypes.ts"
import { requireOnBranch } from "../repo/activity.ts"
import { type Agent, findAgent } from "../repo/branches.ts"
import { entrySubject } from "../repo/commitMessages.ts"
import { findDispatch } from "../repo/commits.ts"
import { type Change, diffTrees, layoutAt, listFiles, pathsOf } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { untrackedInTheWay } from "../repo/worktree.ts"
import { moveBranch, stageAll } from "../writing/steps.ts"
import { writeCommit } from "../writing/writeCommits.ts"
import { asWriterOf, commitEntryOn } from "../writing/writer.ts"

const invalid = (message: string) => new InvalidRequest({ message })

/** The entry's file, numbered after all of `taken`. It is read back first, so that none is stored that cannot be. */
const fileFor = Effect.fnUntraced(function* (entry: NewEntry, layout: Layout, taken: ReadonlyArray<string>) {
  const seq = taken.reduce((last, path) => Math.max(last, parseEntryPath(path, layout)?.seq ?? 0), 0) + 1
  const path = entryPath({ ...entry, seq }, layout)
  if (parseEntryPath(path, layout)?.kind !== entry.kind || basename(path).length > 255) {
    return yield* invalid(
      'A sender or model needs a short name that is not empty, and a model cannot be called "tool".',
    )
  }
  const text = yield* Effect.try({
    try: () => ("raw" in entry ? entry.raw : printEntry({ ...entry, seq })),
    catch: () => invalid("The entry cannot be written as JSON. Give it plain data."),
  })
  yield* Effect.fromResult(parseEntry({ path, text }, layout))
  return { path, content: text }
})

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
  if (layout === "flat" && existsSync(join(worktree, marker)))
    return yield* new UncommittedChanges({ worktree, paths: [marker] })
  // The project's ignore rules must not swallow a summary.
  const summaries = [inLayout("summary", layout)].filter((path) => existsSync(join(worktree, path)))
  const staged = yield* stageAll(repo, ref, worktree, summaries)
  const changes = yield* diffTrees(repo, from, staged)
  const undone = (yield* refusedDeletions(repo, agent, layout, changes)).map(({ bytes, before }) => ({
    path: bytes,
    version: before,
  }))
  const file = yield* fileFor(entry, layout, [...committed, ...pathsOf(changes)])
  const message = `${entrySubject(agent.id, file.path)}\n`
  const to = yield* writeCommit(repo, { parents: [from], tree: staged, edits: [...undone, file], message })
  const paths = untrackedInTheWay(worktree, yield* diffTrees(repo, staged, to))
  if (paths.length > 0) return yield* new UncommittedChanges({ worktree, paths })
  yield* moveBranch(repo, { ref, worktree, from, to, staged })
  return { path: file.path, commit: to }
})

export const append = Effect.fn("Agents.append")(function* (
  repo: Repository,
  wanted: string,
  entry: NewEntry,
  all: boolean,
) {
  return yield* asWriterOf(repo, yield* findAgent(repo, wanted), (agent) =>
    all ? appendAll(repo, agent, entry) : appendEntry(repo, agent, entry),
  )
})
