import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { GitErrors } from "../GitError.ts"
import type { Change, Version } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { lineOf, quoted } from "../runner/command.ts"

/** Writes new content at a path, puts an existing object there, or, with neither, deletes a file or a folder. */
export interface Edit {
  readonly path: string | Buffer
  readonly content?: string | Uint8Array | undefined
  /** The mode of new content, if it is not that of a plain file. */
  readonly mode?: string | undefined
  readonly version?: Version | undefined
}

export interface NewCommit {
  /** Commits, or the positions of earlier members of the same batch. */
  readonly parents: ReadonlyArray<string | number>
  /** What the edits apply to. The default is the first parent's tree. */
  readonly tree?: string | undefined
  readonly edits: ReadonlyArray<Edit>
  readonly message: string
  /** How many seconds before now its author's time is. */
  readonly authoredAgo?: number | undefined
  /** A ref to move to it. git refuses unless the commit descends from where that ref is by then. */
  readonly advances?: string | undefined
  /** Which id is wanted back. The default is the commit's. */
  readonly gives?: "commit" | "tree"
}

export const deleting = (paths: ReadonlyArray<string>): ReadonlyArray<Edit> => paths.map((path) => ({ path }))

export const applying = (changes: ReadonlyArray<Change>): ReadonlyArray<Edit> =>
  changes.map(({ bytes, after }) => ({ path: bytes, version: after }))

type Chunk = string | Uint8Array

/** fast-import needs a ref to build on. It is reset before the end, so it is never written. */
const SCRATCH = "refs/forkleaf/scratch"

const data = (content: Chunk): ReadonlyArray<Chunk> => [`data ${Buffer.byteLength(content)}\n`, content, "\n"]

const isDeletion = ({ content, version }: Edit): boolean => content === undefined && version === undefined

const printEdit = ({ path, content, mode = "100644", version }: Edit): ReadonlyArray<Chunk> => {
  if (content !== undefined) return [`M ${mode} inline ${quoted(path)}\n`, ...data(content)]
  return [version === undefined ? `D ${quoted(path)}\n` : `M ${version.mode} ${version.id} ${quoted(path)}\n`]
}

const printCommit = ({ parents, tree, edits, message, advances, gives }: NewCommit, mark: number, people: string) => [
  `commit ${SCRATCH}\nmark :${mark}\n${people}`,
  ...data(message),
  ...parents.map(
    (one, index) => `${index === 0 ? "from" : "merge"} ${typeof one === "number" ? `:${one + 1}` : one}\n`,
  ),
  tree === undefined ? "" : `M 040000 ${tree} ""\n`,
  // Deletions come first, so that a file can take a folder's place.
  ...[...edits.filter(isDeletion), ...edits.filter((edit) => !isDeletion(edit))].flatMap(printEdit),
  `\n${gives === "tree" ? `ls :${mark} ""` : `get-mark :${mark}`}\nreset ${SCRATCH}\n\n`,
  advances === undefined ? "" : `reset ${advances}\nfrom :${mark}\n\n`,
]

/**
 * Writes commits straight to the object store, in one process. No index, worktree or hook takes
 * part, and a folder that is deleted or left alone is never read.
 */
export const writeCommits = <const Op extends string>(
  repo: Repository,
  op: Op,
  commits: ReadonlyArray<NewCommit>,
): Effect.Effect<ReadonlyArray<string>, GitErrors<Op>> =>
  Effect.flatMap(Clock.currentTimeMillis, (now) => {
    const when = (ago = 0) => `${Math.max(0, Math.floor(now / 1000) - ago)} +0000`
    const peopleOf = ({ authoredAgo }: NewCommit) =>
      `author ${repo.author} ${when(authoredAgo)}\ncommitter ${repo.committer} ${when()}\n`
    const chunks = [...commits.flatMap((commit, index) => printCommit(commit, index + 1, peopleOf(commit))), "done\n"]
    const stdin = Buffer.concat(chunks.map((chunk) => Buffer.from(chunk)))
    // By default git flushes fast-import's pack, only to unpack it into loose objects, which it does not flush.
    const flush = repo.setsFsync ? [] : ["-c", "core.fsync=-pack"]
    const args = [...flush, "-c", "core.ignoreCase=false", "fast-import", "--quiet", "--done"]
    return Effect.map(repo.git(op, args, { stdin }), (output) => lineOf(output).match(/[\da-f]{40,}/g) ?? [])
  })

export const writeCommit = (repo: Repository, commit: NewCommit): Effect.Effect<string, GitErrors<"commit">> =>
  Effect.map(writeCommits(repo, "commit", [commit]), (ids) => ids.join(""))
