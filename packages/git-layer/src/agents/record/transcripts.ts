import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import type { Entry, Layout, MalformedEntry } from "forkleaf/core"
import { inReadingOrder } from "#core/context/AgentContext"
import { parseEntry, parseEntryPath, type TextFile } from "#core/context/entryFile"
import { isRegular, type Read, readFiles, type TreeFile } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"

/** An agent's entries in order, and apart from them those that are malformed. */
export interface Transcript {
  readonly transcript: ReadonlyArray<{ readonly path: string; readonly entry: Entry }>
  readonly malformed: ReadonlyArray<MalformedEntry>
}

const parseTranscript = (texts: ReadonlyArray<TextFile>, layout: Layout): Transcript => {
  const parsed = texts.map((file) => Result.map(parseEntry(file, layout), (entry) => ({ path: file.path, entry })))
  return {
    transcript: parsed.flatMap((result) => (Result.isSuccess(result) ? [result.success] : [])),
    malformed: parsed.flatMap((result) => (Result.isFailure(result) ? [result.failure] : [])),
  }
}

const entriesAmong = (files: ReadonlyArray<TreeFile>, layout: Layout): ReadonlyArray<TreeFile> =>
  inReadingOrder(files.filter((file) => isRegular(file) && parseEntryPath(file.path, layout)))

export const readTranscript = (repo: Repository, files: ReadonlyArray<TreeFile>, layout: Layout): Read<Transcript> =>
  Effect.map(readFiles(repo, entriesAmong(files, layout)), (texts) => parseTranscript(texts, layout))

/** Transcripts are read for this many agents at a time, which bounds the memory. */
export const AGENTS_AT_ONCE = 50

/** The transcripts of several agents, in one process. */
export const readTranscripts = Effect.fnUntraced(function* (
  repo: Repository,
  agents: ReadonlyArray<{ readonly layout: Layout; readonly files: ReadonlyArray<TreeFile> }>,
) {
  const entries = agents.map(({ files, layout }) => entriesAmong(files, layout))
  const texts = yield* readFiles(repo, entries.flat())
  return agents.map(({ layout }, index) => parseTranscript(texts.splice(0, entries[index]?.length), layout))
})

/** The number of the last entry that a keeper was born with and still has, or -1. A compaction frees numbers for its own. */
export const inheritedThrough = (
  born: ReadonlyArray<TreeFile>,
  now: ReadonlyArray<TreeFile>,
  layout: Layout,
): number => {
  const inherited = new Set(born.map(({ path }) => path))
  const ids = new Set(born.map(({ id }) => id))
  const kept = now.filter(({ path, id }) => inherited.has(path) && ids.has(id))
  return kept.reduce((last, { path }) => Math.max(last, parseEntryPath(path, layout)?.seq ?? -1), -1)
}
