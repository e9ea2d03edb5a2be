// git's three-way merge of trees, many in one process.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { asLines, type Version } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { type GitCommand, recordsOf } from "../runner/command.ts"
import { type Edit, type NewCommit, writeCommits } from "../writing/writeCommits.ts"

export type Sides = readonly [base: string, ours: string, theirs: string]

export interface Merged {
  /** It has markers in the files that conflict. */
  readonly tree: string
  readonly isClean: boolean
  /** What git would put in the index for each conflict. Stage 2 is ours. */
  readonly unmerged: ReadonlyArray<{ readonly bytes: Buffer; readonly stage: string; readonly version: Version }>
}

// git labels a conflict with the names that it was given, and takes anything shaped like `git describe` as a name.
const labelled = (side: "ours" | "theirs", commit = ""): string => `forkleaf-${side}-0-g${commit}`

export const MARKER = "^(<{7,}|>{7,}) forkleaf-(ours|theirs)-0-g[0-9a-f]{40}"

/** A file that meets a folder is moved aside under a longer name, which exists only if the merge is committed. */
export const originalPathOf = (path: string): string => path.replace(/~forkleaf-(ours|theirs)-0-g[\da-f]+$/, "")

/** git 2.38 cannot be told a merge's base. So the base and two children of it are written. */
const commitsFor = ([base, ours, theirs]: Sides, index: number): ReadonlyArray<NewCommit> => [
  { parents: [], tree: base, edits: [], message: "base\n" },
  { parents: [3 * index], tree: ours, edits: [], message: "ours\n" },
  { parents: [3 * index], tree: theirs, edits: [], message: "theirs\n" },
]

const parseMerged = (isClean: boolean, [tree = "", ...entries]: ReadonlyArray<string>): Merged => ({
  tree,
  isClean,
  unmerged: entries.map((entry) => {
    const tab = entry.indexOf("\t")
    const [mode = "", id = "", stage = ""] = entry.slice(0, tab).split(" ")
    return { bytes: Buffer.from(entry.slice(tab + 1), "latin1"), stage, version: { mode, id } }
  }),
})

/** The attributes that choose merge drivers are read in `cwd`. */
export const mergeAll = Effect.fnUntraced(function* (
  repo: Repository,
  merges: ReadonlyArray<Sides>,
  { settings = [], ...options }: Pick<GitCommand, "cwd" | "env"> & { readonly settings?: ReadonlyArray<string> },
) {
  const commits = yield* writeCommits(repo, "merge", merges.flatMap(commitsFor))
  const pairs = merges.map((_, at) => [labelled("ours", commits[3 * at + 1]), labelled("theirs", commits[3 * at + 2])])
  const args = [...settings.flatMap((setting) => ["-c", setting]), "merge-tree", "--write-tree", "-z", "--no-messages"]
  if (!repo.mergesInBulk) {
    return yield* Effect.forEach(pairs, (pair) =>
      Effect.map(repo.git("merge", [...args, ...pair], { ...options, okExitCodes: [1] }), (output) =>
        parseMerged(output.exitCode === 0, recordsOf(output, "latin1")),
      ),
    )
  }
  const stdin = asLines(pairs.map((pair) => pair.join(" ")))
  const records = recordsOf(yield* repo.git("merge", [...args, "--stdin"], { ...options, stdin }), "latin1")
  // An empty record ends each merge, whose first says whether it is clean.
  const results = records.join("\0").slice(0, -1).split("\0\0")
  return results.map((result) => parseMerged(result.startsWith("1"), result.split("\0").slice(1)))
})

/** `git merge-tree` has no `-X ours` before git 2.43. The driver fails on a binary file, which leaves ours as it is. */
const OURS_WIN = [
  "merge.default=forkleaf-ours",
  "merge.forkleaf-ours.driver=git merge-file -q --ours %A %O %B 2>/dev/null || true",
  "merge.directoryRenames=false",
]

/** What settles the conflicts that no driver sees, such as an edit against a deletion, as our side has them. */
const keepingOurs = ({ unmerged }: Merged): ReadonlyArray<Edit> =>
  unmerged.flatMap(({ bytes, stage, version }) => {
    const original = Buffer.from(originalPathOf(bytes.toString("latin1")), "latin1")
    return [{ path: bytes }, ...(stage === "2" ? [{ path: original, version }] : [])]
  })

/** Our side wins each conflicting hunk. It runs in an empty `folder`, so that the project's attributes have no say. */
export const mergeAllAsOurs = Effect.fnUntraced(function* (
  repo: Repository,
  merges: ReadonlyArray<Sides>,
  folder: string,
) {
  const env = { GIT_DIR: repo.commonDir, GIT_WORK_TREE: folder, GIT_INDEX_FILE: join(folder, "index") }
  const merged = yield* mergeAll(repo, merges, { cwd: folder, env, settings: OURS_WIN })
  const unsettled = merged.filter(({ unmerged }) => unmerged.length > 0)
  const edits = unsettled.map((one) => [one.tree, keepingOurs(one)] as const)
  const settled = yield* editAll(repo, edits)
  return merged.map((one) => settled[unsettled.indexOf(one)] ?? one.tree)
})

/** Each tree with its edits made. */
export const editAll = Effect.fnUntraced(function* (
  repo: Repository,
  wanted: ReadonlyArray<readonly [tree: string, edits: ReadonlyArray<Edit>]>,
) {
  const commits = wanted.map(([tree, edits]): NewCommit => ({ parents: [], tree, edits, message: "", gives: "tree" }))
  return commits.length === 0 ? [] : yield* writeCommits(repo, "merge", commits)
})
