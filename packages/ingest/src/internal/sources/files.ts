// The ways in which the apps' folders and files are found.
import { existsSync, readFileSync, statSync } from "node:fs"
import { isAbsolute, join, sep } from "node:path"
import type { ConfigError } from "effect/Config"
import * as Effect from "effect/Effect"
import * as Glob from "effect/Glob"
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import { filesUnder, type FindOptions } from "#transcripts/findFiles"
import { configHome, expandHome, folderSetting } from "../home.ts"
import { fileInput, type Input } from "../Input.ts"

/** A path that may not be examined is not missing: reading it will say what is wrong. */
export const isMissing = (path: string): boolean =>
  Result.getOrElse(
    Result.try(() => statSync(path, { throwIfNoEntry: false }) === undefined),
    (error) => Predicate.hasProperty(error, "code") && error.code === "ENOTDIR",
  )

/** Most people lack most apps, so a folder that does not exist is no failure. */
const inputsUnder = (folder: string, options: FindOptions): ReadonlyArray<Input> =>
  isMissing(folder) ? [] : filesUnder(folder, options).map((file) => fileInput(file, { isNamed: false }))

const isJsonLines = (path: string): boolean => /\.jsonl(?:\.zst|\.gz)?$/.test(path)

/** Every file of JSON Lines under a folder, however deep. */
export const jsonLinesUnder = (folder: string): ReadonlyArray<Input> => inputsUnder(folder, { include: isJsonLines })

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
export const filesLike =
  (...patterns: ReadonlyArray<string>) =>
  (top: string): ReadonlyArray<Input> => {
    if (isMissing(top)) return []
    const isMatch = matcherUnder(top, patterns)
    const isWanted = (path: string): boolean => path === top || isMatch(path)
    const isOnTheWay = matcherUnder(top, patterns.flatMap(foldersOnTheWay))
    const isAside = (folder: string): boolean => folder !== top && !isOnTheWay(folder)
    const inputs = inputsUnder(top, { include: isWanted, isWhole: isAside })
    return inputs.filter(({ name }) => isWanted(name) || !isAside(name))
  }

/**
 * The folders that an app's settings file gives under a key that ends in `key`. Such files may have comments, so they
 * are searched and not parsed. A relative path is left out: it starts from each project.
 */
export const foldersInSettings = Effect.fnUntraced(function* (file: string, key: string) {
  const setting = new RegExp(String.raw`${key}"\s*:\s*("(?:[^"\\]|\\.)*")`, "g")
  const read = (): ReadonlyArray<string> =>
    Array.from(readFileSync(file, "utf8").matchAll(setting), ([, value = ""]) => String(JSON.parse(value)))
  const written = existsSync(file) ? Result.getOrElse(Result.try(read), () => []) : []
  return (yield* Effect.forEach(written, expandHome)).filter(isAbsolute)
})

const applicationsFolder = Effect.suspend(() => {
  if (process.platform === "darwin") return expandHome("~/Library/Application Support")
  return process.platform === "win32" ? folderSetting("APPDATA", "~/AppData/Roaming") : configHome
})

const editors = ["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"]
/** What they install for a remote window, or in WSL. */
const servers = [".vscode-server", ".vscode-server-insiders", ".cursor-server", ".windsurf-server"]

/** The `User` folders of VS Code and the editors that are built on it. */
export const editorFolders: Effect.Effect<ReadonlyArray<string>, ConfigError> = Effect.gen(function* () {
  const applications = yield* applicationsFolder
  const local = editors.map((editor) => join(applications, editor, "User"))
  const remote = yield* Effect.forEach(servers, (server) => expandHome(`~/${server}/data/User`))
  return [...local, ...remote]
})
