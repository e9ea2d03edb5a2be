import { statSync } from "node:fs"
import { sep } from "node:path"
import * as Effect from "effect/Effect"
import * as Glob from "effect/Glob"
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import { findFiles } from "forkleaf/transcripts"
import { fileInput, type Input } from "../Input.ts"

/** A path that may not be examined is not missing: reading it will say what is wrong. */
export const isMissing = (path: string): boolean =>
  Result.getOrElse(
    Result.try(() => statSync(path, { throwIfNoEntry: false }) === undefined),
    (error) => Predicate.hasProperty(error, "code") && error.code === "ENOTDIR",
  )

const inputsUnder = Effect.fnUntraced(function* (folder: string, options: Parameters<typeof findFiles>[1]) {
  // Most people lack most apps, so a folder that does not exist is no failure.
  const found = isMissing(folder) ? [] : yield* findFiles(folder, options)
  return found.map((file) => fileInput(file, { isNamed: false }))
})

const isJsonLines = (path: string): boolean => /\.jsonl(?:\.zst|\.gz)?$/.test(path)

/** Every file of JSON Lines under a folder, however deep. */
export const jsonLinesUnder = (folder: string): Effect.Effect<ReadonlyArray<Input>> =>
  inputsUnder(folder, { include: isJsonLines })

/** Matches every folder on the way to what `pattern` matches. */
const foldersOnTheWay = (pattern: string): ReadonlyArray<string> => {
  const folders = pattern.split("/").slice(0, -1)
  return folders.map((_, depth) => folders.slice(0, depth + 1).join("/"))
}

const matcherUnder = (top: string, patterns: ReadonlyArray<string>): ((path: string) => boolean) => {
  const globs = patterns.map((pattern) => Glob.make(pattern, { dot: true }))
  return (path) => {
    const relative = path.slice(top.length + 1).replaceAll(sep, "/")
    return globs.some((glob) => Glob.match(glob, relative))
  }
}

/**
 * The files under a folder that match a glob, or the one file that is given in its place. No other folder is entered,
 * since apps keep large caches beside their sessions.
 */
export const filesLike = (...patterns: ReadonlyArray<string>): ((top: string) => Effect.Effect<ReadonlyArray<Input>>) =>
  Effect.fnUntraced(function* (top: string) {
    if (isMissing(top)) return []
    const isMatch = matcherUnder(top, patterns)
    const isWanted = (path: string): boolean => path === top || isMatch(path)
    const isOnTheWay = matcherUnder(top, patterns.flatMap(foldersOnTheWay))
    const isAside = (folder: string): boolean => folder !== top && !isOnTheWay(folder)
    const inputs = yield* inputsUnder(top, { include: isWanted, isWhole: isAside })
    return inputs.filter(({ name }) => isWanted(name) || !isAside(name))
  })
