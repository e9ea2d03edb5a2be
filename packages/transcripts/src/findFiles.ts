// The calls here are synchronous because a sync with nothing to do is little but this walk, and a trip to the thread
// pool for each file would take most of its time.
import { existsSync, readdirSync, type Stats, statSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { optionalFunction, Options, optionalTexts } from "#core/input/decode"
import { codeOf } from "./internal/1-open/fileBytes.ts"
import { folderFormats } from "./internal/7-formats/index.ts"
import { decodeArguments, type TranscriptError } from "./TranscriptError.ts"

/** A file that `findFiles` found, or a folder that is read as a whole. */
export interface FoundFile {
  readonly path: string
  readonly size: number
  /** Changes with any write, even one that restores the size and date. Only a file that could be examined has one. */
  readonly stamp?: string | undefined
}

/** Which files `findFiles` lists, and which folders it does not enter. */
export interface FindOptions {
  /** Files to leave out, under whatever name they turn up. */
  readonly exclude?: ReadonlyArray<string> | undefined
  /** Which files to list. The default is all of them. */
  readonly include?: ((file: string) => boolean) | undefined
  /** Which folders to list as one entry, without looking into them. */
  readonly isWhole?: ((folder: string) => boolean) | undefined
}

const optionalTest = optionalFunction<(path: string) => boolean>()
const FindInput = Schema.Struct({
  folder: Schema.String,
  options: Options({ exclude: optionalTexts, include: optionalTest, isWhole: optionalTest }),
})

/** The same for every name of one file. On Windows, only a bigint holds an inode's number exactly. */
const identityOf = (path: string, { dev, ino }: Stats): string =>
  `${dev}:${Number.isSafeInteger(ino) ? ino : statSync(path, { bigint: true }).ino}`

const examine = (path: string): Result.Result<{ readonly stats: Stats; readonly identity: string }, unknown> =>
  Result.try(() => {
    const stats = statSync(path)
    return { stats, identity: identityOf(path, stats) }
  })

/** Memories hold stamps in this spelling: another one would make the next sync read every file again. */
const stampOf = ({ size, mtimeMs, ctimeMs, ino }: Stats): string => `${size} ${mtimeMs} ${ctimeMs} ${ino}`

/** A link that leads nowhere, or a file that has just been deleted. */
const isGone = (error: unknown): boolean => ["ENOENT", "ENOTDIR", "ELOOP"].includes(codeOf(error))

/** Claude Code gives a session a folder beside its file, both named by the session's id. */
const isSessionFolder = (folder: string): boolean =>
  /^[\da-f-]{36}$/.test(basename(folder)) || existsSync(`${folder}.jsonl`)

/** The second copy of a conversation, in a folder that has it twice. */
const isCopy = (folder: string, name: string): boolean =>
  folderFormats.some(({ mainFile, copy }) => name === copy && existsSync(join(folder, mainFile)))

const isPassedOver = (folder: string, name: string): boolean =>
  isCopy(folder, name) ||
  name === ".git" ||
  name === "node_modules" ||
  // Claude Code keeps long tool output here, and a tool may well have printed a transcript.
  (name === "tool-results" && isSessionFolder(folder)) ||
  // It lists the steps of a workflow here. What the agents said is in their own files.
  (name === "journal.jsonl" && basename(dirname(folder)) === "workflows")

/** `findFiles`, for arguments that are known to be right. */
export const filesUnder = (top: string, { exclude, include, isWhole }: FindOptions): ReadonlyArray<FoundFile> => {
  const found: Array<FoundFile> = []
  const excluded = (exclude ?? []).map(examine).filter(Result.isSuccess)
  const visited = new Set(excluded.map(({ success }) => success.identity))

  const visitFolder = (path: string): void => {
    const names = isWhole?.(path) ? undefined : Result.getOrUndefined(Result.try(() => readdirSync(path)))
    if (names === undefined) found.push({ path, size: 0 })
    else for (const name of names.sort()) if (!isPassedOver(path, name)) visit(join(path, name))
  }

  const visit = (path: string): void => {
    const examined = examine(path)
    if (Result.isFailure(examined)) {
      if (path === top || !isGone(examined.failure)) found.push({ path, size: 0 })
      return
    }
    const { stats, identity } = examined.success
    const isWanted = stats.isDirectory() || (stats.isFile() && (include?.(path) ?? true))
    if (!isWanted || visited.has(identity)) return
    visited.add(identity)
    if (stats.isDirectory()) visitFolder(path)
    else found.push({ path, size: stats.size, stamp: stampOf(stats) })
  }

  visit(top)
  return found
}

/**
 * The regular files in and under a folder, in the order of their names. Links are followed, but nothing is visited
 * twice. What cannot be looked into is listed, so that reading it says why.
 */
export const findFiles = (
  folder: string,
  options?: FindOptions,
): Effect.Effect<ReadonlyArray<FoundFile>, TranscriptError> =>
  Effect.map(decodeArguments("findFiles", FindInput, { folder, options }), (given) => filesUnder(folder, given.options))
