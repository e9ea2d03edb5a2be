import { createHash } from "node:crypto"
import * as Effect from "effect/Effect"
import type { Layout } from "forkleaf/core"
import type { TextFile } from "#core/context/entryFile"
import { inLayout, layoutOf } from "#core/dialog"
import type { GitError } from "../GitError.ts"
import { bufferOf, type GitOutput, lineOf, recordsOf } from "../runner/command.ts"
import type { Repository } from "./repository.ts"

export type Read<A> = Effect.Effect<A, GitError<"read">>

/** What a tree holds at a path. */
export interface Version {
  readonly mode: string
  readonly id: string
}

export interface TreeFile extends Version {
  readonly path: string
}

export interface Change {
  readonly path: string
  /** The path as git has it, which need not be UTF-8. */
  readonly bytes: Buffer
  /** Set only where renames were asked for. `before` is then the file at this path. */
  readonly renamedFrom?: Buffer
  readonly before: Version | undefined
  readonly after: Version | undefined
}

export const pathsOf = (items: ReadonlyArray<{ readonly path: string }>): ReadonlyArray<string> =>
  items.map(({ path }) => path)

export const asLines = (lines: ReadonlyArray<string>): string => lines.map((line) => `${line}\n`).join("")

const lsTree = (repo: Repository, args: ReadonlyArray<string>): Read<ReadonlyArray<TreeFile>> =>
  Effect.map(repo.git("read", ["ls-tree", "-z", "--full-tree", ...args]), (output) =>
    recordsOf(output).map((record) => {
      const tab = record.indexOf("\t")
      const [mode = "", , id = ""] = record.slice(0, tab).split(" ")
      return { mode, id, path: record.slice(tab + 1) }
    }),
  )

/** Every file at or below `paths`. */
export const listFiles = (
  repo: Repository,
  tree: string,
  paths: ReadonlyArray<string>,
): Read<ReadonlyArray<TreeFile>> => lsTree(repo, ["-r", tree, "--", ...paths])

/** Those of `paths` that exist. It never opens a folder, so a long transcript costs nothing. */
export const existingPaths = (
  repo: Repository,
  tree: string,
  paths: ReadonlyArray<string>,
): Read<ReadonlyArray<string>> => Effect.map(lsTree(repo, [tree, "--", ...paths]), pathsOf)

export const layoutAt = (repo: Repository, commit: string): Read<Layout> =>
  Effect.map(existingPaths(repo, commit, [inLayout("goal.md", "nested")]), (found) =>
    layoutOf((path) => found.includes(path)),
  )

/** The content of each object, in one process. What is missing, or is no file, gives nothing. */
export const readBlobs = Effect.fnUntraced(function* (
  repo: Repository,
  names: ReadonlyArray<string>,
  encoding: BufferEncoding = "utf8",
) {
  if (names.length === 0) return []
  const output = bufferOf(yield* repo.git("read", ["cat-file", "--batch", "--buffer"], { stdin: asLines(names) }))
  let offset = 0
  return names.map((): string | undefined => {
    const start = output.indexOf("\n", offset) + 1
    const [, type, size] = output.toString("latin1", offset, start - 1).split(" ")
    offset = size === undefined ? start : start + Number(size) + 1
    return type === "blob" ? output.toString(encoding, start, offset - 1) : undefined
  })
})

/** A link's target is no content, and is never followed. */
export const isRegular = ({ mode }: Version): boolean => mode.startsWith("100")

export const readFiles = Effect.fnUntraced(function* (repo: Repository, files: ReadonlyArray<TreeFile>) {
  const regular = files.filter(isRegular)
  const texts = yield* readBlobs(
    repo,
    regular.map(({ id }) => id),
  )
  return regular.map(({ path }, index): TextFile => ({ path, text: texts[index] ?? "" }))
})

const versionOf = (mode = "", id = ""): Version | undefined => (mode === "000000" ? undefined : { mode, id })

/** Reads one change of `--raw -z` output in latin1: its header, and then one path, or two for a rename. */
export const parseChange = (header: string, records: Iterator<string, undefined>): Change => {
  const [oldMode, newMode, oldId, newId, status = ""] = header.slice(1).split(" ")
  const nextPath = () => Buffer.from(records.next().value ?? "", "latin1")
  const renamed = status.startsWith("R") ? { renamedFrom: nextPath() } : {}
  const bytes = nextPath()
  return {
    path: bytes.toString(),
    bytes,
    ...renamed,
    before: versionOf(oldMode, oldId),
    after: versionOf(newMode, newId),
  }
}

export const RAW_DIFF = ["-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none"]

export const changesIn = (output: GitOutput): ReadonlyArray<Change> => {
  const records = recordsOf(output, "latin1").values()
  return Array.from(records, (header) => parseChange(header, records))
}

export const diffTrees = (
  repo: Repository,
  from: string,
  to: string,
  flags: ReadonlyArray<string> = [],
  paths: ReadonlyArray<string> = [],
): Read<ReadonlyArray<Change>> =>
  Effect.map(repo.git("read", ["diff-tree", ...RAW_DIFF, ...flags, from, to, "--", ...paths]), changesIn)

/** The pathspecs for everything but `paths`. */
export const outside = (paths: ReadonlyArray<string>): ReadonlyArray<string> =>
  paths.map((path) => `:(exclude,literal)${path}`)

export const readRef = (repo: Repository, ref: string): Read<string | undefined> =>
  Effect.map(
    repo.git("read", ["rev-parse", "-q", "--verify", ref], { okExitCodes: [1] }),
    (output) => lineOf(output) || undefined,
  )

/** The id that git gives an object, in the repository that the id `like` is from. */
export const objectId = (type: "blob" | "tree", content: Uint8Array, like: string): string =>
  createHash(like.length === 64 ? "sha256" : "sha1")
    .update(`${type} ${content.length}\0`)
    .update(content)
    .digest("hex")

/** The id of the tree with nothing in it. */
export const emptyTree = (like: string): string => objectId("tree", Buffer.alloc(0), like)

/** Compares many pairs of trees in one process. */
export const diffPairs = Effect.fnUntraced(function* (
  repo: Repository,
  pairs: ReadonlyArray<readonly [from: string, to: string]>,
  flags: ReadonlyArray<string> = [],
  paths: ReadonlyArray<string> = [],
) {
  const lines = pairs.map((pair) => pair.join(" "))
  const stdin = asLines([...new Set(lines)])
  const output = yield* repo.git("read", ["diff-tree", ...RAW_DIFF, ...flags, "--stdin", "--", ...paths], { stdin })
  const records = recordsOf(output, "latin1").values()
  const byLine = new Map<string, Array<Change>>()
  let current: Array<Change> = []
  for (const record of records) {
    // git repeats each line of its input, ended by a newline, before that line's changes.
    const [header = "", line] = record.split("\n").reverse()
    if (line !== undefined) byLine.set(line, (current = []))
    current.push(parseChange(header, records))
  }
  return lines.map((line): ReadonlyArray<Change> => byLine.get(line) ?? [])
})

/** The files at or below `paths` in many trees, in one process: each is compared with the empty tree. */
export const listFilesOfTrees = Effect.fnUntraced(function* (
  repo: Repository,
  trees: ReadonlyArray<string>,
  paths: ReadonlyArray<string>,
) {
  const pairs = trees.map((tree) => [emptyTree(tree), tree] as const)
  const listings = yield* diffPairs(repo, pairs, [], paths)
  return (tree: string | undefined): ReadonlyArray<TreeFile> =>
    (listings[trees.indexOf(tree ?? "")] ?? []).flatMap(({ path, after }) => (after ? [{ path, ...after }] : []))
})
