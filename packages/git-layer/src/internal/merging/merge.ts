import * as Effect from "effect/Effect"
import { inLayout, isWithin } from "#core/rules"
import { lineOf, recordsOf } from "../../runner/command.ts"
import type { Agent, Branch } from "../repo/branches.ts"
import { asLines, type Change, diffTrees, layoutAt, pathsOf, type Read, readFiles } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { deleting, writeCommits } from "../writing/writeCommits.ts"
import { type Base, findBase } from "./base.ts"
import type { FileVersion } from "./ledger.ts"

export interface Merged {
  /** What the target gains, with markers in the files that conflict. */
  readonly changes: ReadonlyArray<Change>
  readonly conflicts: ReadonlyArray<string>
  /** The target's work before and after, as trees. */
  readonly before: string
  readonly after: string
  /** The work that both have, and the source's. */
  readonly common: string
  readonly theirs: string
  readonly base: Base
}

// git labels a conflict with the names that it was given, and takes anything shaped like `git describe` as a name.
const labelled = (side: "ours" | "theirs", commit: string): string => `forkleaf-${side}-0-g${commit}`

const MARKER = "^(<{7,}|>{7,}) forkleaf-(ours|theirs)-0-g[0-9a-f]{40}"

/** The paths that are the branch's own. A project's branch has none: its `skills/` is work like any other. */
const scopedPathsOf = (repo: Repository, { id, commit }: Branch) =>
  id === undefined ? Effect.succeed([]) : Effect.map(layoutAt(repo, commit), repo.ownPaths)

/** git 2.38 cannot be told a merge's base. So the base and two children of it are written, without the `skipped` paths. */
const writeSides = Effect.fnUntraced(function* (
  repo: Repository,
  base: Base,
  sides: ReadonlyArray<Branch>,
  skipped: ReadonlyArray<string>,
) {
  const commits = [...sides.map(({ commit }) => commit), ...(base.commit === undefined ? [] : [base.commit])]
  const stdin = asLines(commits.map((commit) => `${commit}^{tree}`))
  const trees = lineOf(yield* repo.git("read", ["cat-file", "--batch-check=%(objectname)"], { stdin })).split("\n")
  const edits = deleting(skipped)
  return yield* writeCommits(repo, "merge", [
    { parents: [], tree: trees[sides.length], edits: [...edits, ...base.edits], message: "base\n" },
    ...sides.map(({ commit }, index) => ({ parents: [0], tree: trees[index], edits, message: `work of ${commit}\n` })),
  ])
})

/**
 * A three-way merge of the work of an agent and another branch, into either of them. Nothing, if a shallow clone
 * lacks the history that would tell what they share.
 */
export const mergeWork = Effect.fnUntraced(function* (
  repo: Repository,
  agent: Agent,
  other: Branch,
  direction: "transfer" | "update",
) {
  const [target, source] = direction === "transfer" ? [other, agent] : [agent, other]
  const [ofTarget, ofSource] = [yield* scopedPathsOf(repo, target), yield* scopedPathsOf(repo, source)]
  const skipped = [...new Set([...ofTarget, ...ofSource])]
  const base = yield* findBase(repo, agent, other, { skipped, withholds: direction === "transfer" })
  if (base === undefined) return undefined
  const [common = "", before = "", theirs = ""] = yield* writeSides(repo, base, [target, source], skipped)

  const flags = ["--write-tree", "-z", "--name-only", "--no-messages"]
  const args = ["merge-tree", ...flags, labelled("ours", before), labelled("theirs", theirs)]
  // The attributes that choose merge drivers are read from the worktree.
  const output = yield* repo.git("merge", args, { cwd: target.worktree ?? repo.home, okExitCodes: [1] })
  const [after = "", ...conflicted] = recordsOf(output)
  const changes = yield* diffTrees(repo, before, after)

  // Between agents of different layouts, one's work can lie where the other keeps its own files.
  const isMixed = source.id !== undefined && target.id !== undefined && ofTarget[0] !== ofSource[0]
  const theirChanges = isMixed && base.commit ? pathsOf(yield* diffTrees(repo, base.commit, source.commit)) : []
  const stranded = theirChanges.filter((path) => isWithin(path, ofTarget))
  // Nor may work replace the folder of a nested agent, or make a flat agent look like one.
  const marker = inLayout("goal.md", "nested")
  const isHarmful = ({ path }: Change) => target.id !== undefined && isWithin(marker, [path])

  const unnamed = output.exitCode !== 0 && conflicted.length === 0 ? ["."] : []
  const conflicts = [...conflicted, ...unnamed, ...stranded, ...pathsOf(changes.filter(isHarmful))]
  const harmless = changes.filter((change) => !isHarmful(change))
  const merged: Merged = { changes: harmless, conflicts, before, after, common, theirs, base }
  return merged
})

/** The files that the merge would give the markers of an earlier update. */
export const filesWithMarkers = Effect.fnUntraced(function* (repo: Repository, { before, after }: Merged) {
  // A lock file often has the attribute -diff, and still gets markers.
  const suspects = yield* diffTrees(repo, before, after, ["--text", `-G${MARKER}`])
  const files = yield* readFiles(
    repo,
    suspects.flatMap(({ path, after: version }) => (version === undefined ? [] : [{ path, ...version }])),
  )
  return pathsOf(files.filter(({ text }) => new RegExp(MARKER, "m").test(text)))
})

/** A file that meets a folder is moved aside under a longer name, which exists only if the merge is committed. */
export const originalPathOf = (path: string): string => path.replace(/~forkleaf-(ours|theirs)-0-g[\da-f]+$/, "")

/** The source's versions of the files that it has changed since the base. */
export const filesSent = (repo: Repository, { common, theirs }: Merged): Read<ReadonlyArray<FileVersion>> =>
  Effect.map(diffTrees(repo, common, theirs), (changes) =>
    changes.map(({ bytes, after }) => ({ bytes, version: after })),
  )
