import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { assembleContext, branchScopedPaths, type Layout, parseEntry } from "forkleaf/core"
import { inReadingOrder, parseEntryPath } from "#core/rules"
import { findAgent } from "../repo/branches.ts"
import { layoutAt, listFiles, readFiles, type TreeFile } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"

export const context = Effect.fn("Agents.context")(function* (repo: Repository, wanted: string) {
  const { commit } = yield* findAgent(repo, wanted)
  const layout = yield* layoutAt(repo, commit)
  const files = yield* readFiles(repo, yield* listFiles(repo, commit, branchScopedPaths(layout)))
  return yield* Effect.fromResult(assembleContext(files, layout))
})

/** The entries among `files` in order, and apart from them those that are malformed. */
export const readTranscript = Effect.fnUntraced(function* (
  repo: Repository,
  files: ReadonlyArray<TreeFile>,
  layout: Layout,
) {
  const texts = yield* readFiles(repo, inReadingOrder(files.filter(({ path }) => parseEntryPath(path, layout))))
  const parsed = texts.map((file) => Result.map(parseEntry(file, layout), (entry) => ({ path: file.path, entry })))
  return {
    transcript: parsed.flatMap((result) => (Result.isSuccess(result) ? [result.success] : [])),
    malformed: parsed.flatMap((result) => (Result.isFailure(result) ? [result.failure] : [])),
  }
})
