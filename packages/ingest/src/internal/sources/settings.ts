import { existsSync, readFileSync } from "node:fs"
import { isAbsolute } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { expandHome } from "../home.ts"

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
