import { accessSync, constants, lstatSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync } from "node:fs"
import { dirname } from "node:path"
import * as Effect from "effect/Effect"
import writeFileAtomic from "write-file-atomic"
import { SetupError } from "./SetupError.ts"

const BOM = "\ufeff"

const attempt = <A>(path: string, action: () => A): Effect.Effect<A, SetupError> =>
  Effect.try({
    try: action,
    catch: (cause) => {
      const detail = cause instanceof Error ? cause.message : String(cause)
      return new SetupError({ path, reason: { _tag: "Inaccessible", detail } })
    },
  })

/** A link that leads nowhere is there too, so that it is never replaced. */
const isThere = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined

/** A file's text without its byte order mark, or null if there is no file. */
export const readText = Effect.fnUntraced(function* (path: string) {
  const bytes = yield* attempt(path, () => (isThere(path) ? readFileSync(path) : null))
  if (bytes === null) return null
  return yield* Effect.try({
    try: () => new TextDecoder("utf-8", { fatal: true }).decode(bytes),
    catch: () => new SetupError({ path, reason: { _tag: "DoesNotParse", detail: "it is not UTF-8" } }),
  })
})

/** The folders above a path that do not exist, the innermost first. */
export const missingFolders = (path: string): ReadonlyArray<string> =>
  isThere(dirname(path)) ? [] : [dirname(path), ...missingFolders(dirname(path))]

/** A rename would replace even a read-only file. */
export const requireWritable = (path: string): Effect.Effect<void, SetupError> =>
  attempt(path, () => accessSync(isThere(path) ? path : dirname(missingFolders(path).at(-1) ?? path), constants.W_OK))

/** All or nothing. A link, the file's mode, its owner and a byte order mark stay. Null deletes it. */
export const writeText = (path: string, text: string | null): Effect.Effect<void, SetupError> =>
  attempt(path, () => {
    if (text === null) return rmSync(path, { force: true })
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    const hasMark = isThere(path) && readFileSync(path, "utf8").startsWith(BOM)
    writeFileAtomic.sync(path, hasMark ? BOM + text : text)
  })

export const removeIfEmpty = (folder: string): Effect.Effect<void, SetupError> =>
  attempt(folder, () => {
    if (isThere(folder) && readdirSync(folder).length === 0) rmdirSync(folder)
  })
