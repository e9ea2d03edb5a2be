import { stat } from "node:fs/promises"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { readFile, TranscriptError } from "forkleaf/transcripts"
import { filesUnder } from "#transcripts/findFiles"
import { decodeArguments, IngestError } from "../IngestError.ts"
import { Archivable, ArchiveInput, type ArchiveOptions } from "../options.ts"
import { fileInput, type Input, knownInput, namedInput, warningsTo } from "./Input.ts"
import { run } from "./pipeline/run.ts"
import { storesAmong } from "./stores.ts"

/** The files that SQLite keeps for one database. */
const filesOfMemory = (memoryPath: string | undefined): ReadonlyArray<string> =>
  memoryPath === undefined ? [] : ["", "-wal", "-shm", "-journal"].map((ending) => memoryPath + ending)

/** Each file under a folder is an input, apart from those that belong to a store. */
const inputsUnder = Effect.fnUntraced(function* (folder: string, { format, memoryPath }: ArchiveOptions) {
  const found = filesUnder(folder, { exclude: filesOfMemory(memoryPath) })
  const stores = yield* storesAmong(found.map(({ path }) => path))
  const files = found.filter(({ path }) => !stores.some((store) => store.owns(path)))
  return [...files.map((file) => fileInput(file, { isNamed: false, format })), ...stores.map(({ input }) => input)]
})

const inputsOf = Effect.fnUntraced(function* (given: Archivable, options: ArchiveOptions) {
  const { format, memoryPath } = options
  if (typeof given !== "string") return [namedInput(given, format)]
  // Whatever is wrong with the path, the reader says so.
  const stats = yield* Effect.promise(() => stat(given).catch(() => undefined))
  if (stats?.isDirectory()) return yield* inputsUnder(given, options)
  if (!stats?.isFile()) return [namedInput(given, format)]

  const [file] = filesUnder(given, { exclude: filesOfMemory(memoryPath) })
  if (file !== undefined) return [fileInput(file, { isNamed: true, format })]
  const reason = { _tag: "NotUnderstood", detail: "it is the memory itself" } as const
  return [knownInput(given, [Result.fail(new TranscriptError({ input: given, reason }))])]
})

/** Reads before anything is stored, so that one id never mixes up several conversations. */
const underOneId = Effect.fnUntraced(function* (
  inputs: ReadonlyArray<Input>,
  sessionId: string,
  options: ArchiveOptions,
) {
  const [input, otherInput] = inputs
  if (input === undefined) return []
  const several = new IngestError({ reason: { _tag: "SeveralConversations" } })
  if (otherInput !== undefined) return yield* several

  const read = input.read({ readFile, onWarning: warningsTo(options.onEvent) })
  const results = yield* Stream.runCollect(Stream.take(read, 2))
  if (results.filter(Result.isSuccess).length > 1) return yield* several
  const renamed = results.map(Result.map((found) => ({ ...found, conversation: { ...found.conversation, sessionId } })))
  return [knownInput(input.name, renamed)]
})

/** `Ingest.archive`. */
export const archive = Effect.fn("Ingest.archive")(function* (paths: unknown, rawOptions: unknown) {
  const given = yield* decodeArguments("archive", Schema.Array(Archivable), paths)
  const options = yield* decodeArguments("archive", ArchiveInput, rawOptions)
  const found = (yield* Effect.forEach(new Set(given), (each) => inputsOf(each, options))).flat()
  const inputs = options.sessionId === undefined ? found : yield* underOneId(found, options.sessionId, options)
  return yield* run(inputs, options)
})
