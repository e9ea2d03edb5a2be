// `.forkleaf/` in a worktree, which git ignores. It shows a part of the agent's record, and what a worker changes there
// can be taken to the record. A note of what it held when last read tells a change from a file that was never shown.
import { appendFileSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { branchScopedPaths } from "forkleaf/core"
import { parseEntryPath } from "#core/context/entryFile"
import { isWithin } from "#core/dialog"
import { exists, ifThere, isFileName, onDisk, textOf } from "../repo/disk.ts"
import { isRegular, objectId, readBlobs, type TreeFile } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { blockedFolderOf, gitDirOf } from "../repo/worktree.ts"
import type { Edit } from "./writeCommits.ts"

export const OWN_FOLDER = ".forkleaf"

/** It makes git ignore the folder whatever the project says. While it is there, the folder has not been cleaned away. */
const MARKER = `${OWN_FOLDER}/.gitignore`

/** Each path, with the id of its content. */
type Seen = Readonly<Record<string, string>>

const decodeSeen = Schema.decodeUnknownOption(Schema.fromJsonString(Schema.Record(Schema.String, Schema.String)))

const noteOf = (worktree: string): string => join(gitDirOf(worktree), "forkleaf-seen.json")

const readSeen = (worktree: string): Seen => Option.getOrElse(decodeSeen(textOf(noteOf(worktree))), () => ({}))

export const noteSeen = (worktree: string, seen: Seen): void => writeFileSync(noteOf(worktree), JSON.stringify(seen))

export const hasOwnFolder = (worktree: string): boolean => exists(join(worktree, MARKER))

/** A folder that a worker makes again, after `git clean -x`, must be ignored too. */
const ignoreInRepository = (repo: Repository): void => {
  const file = join(repo.commonDir, "info", "exclude")
  const rule = `/${OWN_FOLDER}/`
  if (textOf(file)?.split(/\r?\n/).includes(rule)) return
  mkdirSync(dirname(file), { recursive: true })
  appendFileSync(file, `\n${rule}\n`)
}

/** A record may have been fetched, so its paths are not trusted. Nothing is overwritten, or written through a link. */
const writeIfFree = (worktree: string, path: string, content: Buffer, mode = "100644"): boolean => {
  const file = join(worktree, path)
  if (!path.split("/").every(isFileName) || blockedFolderOf(worktree, path) !== undefined) return false
  if (ifThere(() => lstatSync(file)) !== undefined) return false
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, content, { mode: mode === "100755" ? 0o777 : 0o666 })
  return true
}

/** Makes the folder, with those of the `shown` files of the record that it lacks. */
export const makeOwnFolder = Effect.fnUntraced(function* (
  repo: Repository,
  worktree: string,
  shown: ReadonlyArray<TreeFile>,
) {
  const files = shown.filter(isRegular)
  const ids = files.map(({ id }) => id)
  const contents = yield* readBlobs(repo, ids, "latin1")
  yield* onDisk(() => {
    ignoreInRepository(repo)
    const written = files.filter(({ path, mode }, index) =>
      writeIfFree(worktree, path, Buffer.from(contents[index] ?? "", "latin1"), mode),
    )
    noteSeen(worktree, Object.fromEntries(written.map(({ path, id }) => [path, id])))
    writeIfFree(worktree, MARKER, Buffer.from("*\n"))
  })
})

/** Deletes these files of the folder, after its marker, so that the folder is made again. No link is followed. */
export const clearOwnFolder = (worktree: string, paths: ReadonlyArray<string>): void => {
  if (!ifThere(() => lstatSync(join(worktree, OWN_FOLDER)))?.isDirectory()) return
  const present = new Set(filesBelow(worktree, OWN_FOLDER))
  for (const path of new Set([MARKER, ...paths])) if (present.has(path)) rmSync(join(worktree, path))
}

const filesBelow = (worktree: string, folder: string): ReadonlyArray<string> =>
  readdirSync(join(worktree, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}/${entry.name}`
    if (entry.isDirectory()) return entry.name === ".git" ? [] : filesBelow(worktree, path)
    return entry.isFile() ? [path] : []
  })

/** What a worker has done in the folder since it was last read. */
export interface OwnChanges {
  readonly written: ReadonlyArray<Edit & { readonly path: string }>
  readonly deleted: ReadonlyArray<string>
  /** To be noted once the changes are on record. */
  readonly seen: Seen
}

/** `like` is any id of this repository. Entries are never read here, since only `append` adds one and nothing edits one. */
export const readOwnChanges = (worktree: string, like: string): OwnChanges => {
  const before = readSeen(worktree)
  const isFolder = ifThere(() => lstatSync(join(worktree, OWN_FOLDER)))?.isDirectory() === true
  const paths = isFolder ? filesBelow(worktree, OWN_FOLDER) : []
  const ownPaths = branchScopedPaths("nested")
  const seen: Record<string, string> = {}
  const written: Array<OwnChanges["written"][number]> = []
  for (const path of paths.filter((one) => isWithin(one, ownPaths))) {
    if (isWithin(path, [`${OWN_FOLDER}/messages`])) {
      if (parseEntryPath(path, "nested") && before[path] !== undefined) seen[path] = before[path]
      continue
    }
    const content = readFileSync(join(worktree, path))
    const mode = lstatSync(join(worktree, path)).mode & 0o100 ? "100755" : "100644"
    seen[path] = objectId("blob", content, like)
    if (seen[path] !== before[path]) written.push({ path, content, mode })
  }
  const deleted = isFolder ? Object.keys(before).filter((path) => !(path in seen)) : []
  return { written, deleted, seen }
}

/** Tells the files of the folder that hold nothing but what the record has, or had. */
export const isOnRecord = (worktree: string, like: string): ((path: string) => boolean) => {
  const before = readSeen(worktree)
  const idOf = (path: string) => objectId("blob", readFileSync(join(worktree, path)), like)
  return (path) => path === MARKER || (before[path] !== undefined && before[path] === idOf(path))
}
