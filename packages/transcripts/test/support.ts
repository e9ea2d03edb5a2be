import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { fileURLToPath } from "node:url"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Stream from "effect/Stream"
import { readFile, type ReadOptions, readStream } from "forkleaf/transcripts"
import { tempDir } from "../../../test/support/sandbox.ts"

export const fixtures = fileURLToPath(new URL("fixtures", import.meta.url))
export const fixture = (path: string) => readFileSync(join(fixtures, path))

/** An entry of an `expected.json`, whose labels are a model's. Each `keep` phrase occurs once, in order, in that role. */
export interface Expectation {
  file: string
  why: string
  conversations?: number
  keep?: Array<[string, string]>
  drop?: Array<string>
  warns?: boolean
  fails?: boolean
}

export const expectationsIn = (folder: string): Array<Expectation> =>
  JSON.parse(readFileSync(join(folder, "expected.json"), "utf8"))

export const jsonl = (...records: Array<unknown>) => records.map((record) => `${JSON.stringify(record)}\n`).join("")

/** Reads to the end, and gives all that came of it. A defect rejects. */
const readAll = async (open: (options: ReadOptions) => ReturnType<typeof readFile>) => {
  const warnings: Array<string> = []
  const onWarning = (message: string) => Effect.sync(() => void warnings.push(message))
  const results = await Effect.runPromise(Stream.runCollect(Stream.result(open({ onWarning }))))
  const transcripts = results.filter(Result.isSuccess).map(({ success }) => success)
  const conversations = transcripts.map(({ conversation }) => conversation)
  return {
    transcripts,
    conversations,
    warnings,
    error: results.find(Result.isFailure)?.failure,
    said: conversations.flatMap(({ turns }) => turns.map(({ role, content }) => `${role}: ${content}`)),
  }
}

export const read = (input: string | Uint8Array | Stream.Stream<Uint8Array>, options: ReadOptions = {}) => {
  const bytes = Stream.isStream(input) ? input : Stream.succeed(Buffer.from(input))
  return readAll((given) => readStream(bytes, { name: "chat.json", ...given, ...options }))
}

export const readAt = (path: string, options: ReadOptions = {}) =>
  readAll((given) => readFile(path, { ...given, ...options }))

/** Writes files into a new folder, and reads the first of them there. */
export const readAmong = (files: Record<string, string | Uint8Array>) => {
  const folder = tempDir()
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeFileSync(join(folder, path), content)
  }
  return readAt(join(folder, Object.keys(files)[0]!))
}

export const inChunks = (bytes: Uint8Array, size: number) =>
  Stream.fromArrays(
    ...Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) => [bytes.subarray(at * size, (at + 1) * size)]),
  )
