import { StringDecoder } from "node:string_decoder"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { Agents, type RepositoryFileError } from "forkleaf/git-layer"
import { onDisk, pause } from "#git-layer/repo/disk"
import { liveProgramOf, readRunNote } from "#git-layer/repo/runs"
import type { ErrorOf } from "../ErrorOf.ts"
import { readLogFrom } from "./log.ts"

/** What an agent's last program printed on both streams: all of it, or its last half a megabyte and more. */
export interface ProgramLog {
  readonly text: string
  /** `null` while it runs, if its run was killed, and if there has been none. */
  readonly exitCode: number | null
}

/** How far the log of the run that began at `startedAt` has been read. */
interface Position {
  readonly startedAt: number | undefined
  readonly from: number
}

type Page = readonly [texts: ReadonlyArray<string>, next: Option.Option<Position>]

const BEGINNING: Position = { startedAt: undefined, from: 0 }

const POLL_MILLIS = 100

const gapOf = (bytes: number): string => (bytes === 0 ? "" : `[${bytes} bytes were dropped here.]\n`)

/** The log of an agent's last program, also while it runs. It is the program's own text, with any escape codes. */
export const readLog: (agent: string) => Effect.Effect<ProgramLog, ErrorOf<"get"> | RepositoryFileError, Agents> =
  Effect.fn("readLog")(function* (agent) {
    const { runFolder } = yield* Agents.use((agents) => agents.get(agent))
    const exitCode = readRunNote(runFolder)?.end?.exitCode ?? null
    const { start, bytes } = yield* onDisk(() => readLogFrom(runFolder, 0))
    return { text: gapOf(start) + bytes.toString(), exitCode }
  })

/** The same log as it grows, until the run has ended. */
export const followLog = (agent: string): Stream.Stream<string, ErrorOf<"get" | "status">, Agents> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const agents = yield* Agents
      const { id, runFolder } = yield* agents.get(agent)
      const decoder = new StringDecoder()
      const next = Effect.fnUntraced(function* (last: Position): Effect.fn.Return<Page, ErrorOf<"get" | "status">> {
        const note = readRunNote(runFolder)
        const isLive = liveProgramOf(note) !== undefined
        // Only the status knows of a run that is about to start, or to end. The log may then still be the last run's.
        const isAboutTo = !isLive && (yield* agents.status(id)).state === "running"
        if (isLive || isAboutTo) yield* pause(POLL_MILLIS)
        if (isAboutTo) return [[], Option.some(last)]

        const from = note?.startedAt === last.startedAt ? last.from : 0
        const { start, bytes } = yield* onDisk(() => readLogFrom(runFolder, from))
        const text = gapOf(start - from) + decoder.write(bytes)
        const reached = { startedAt: note?.startedAt, from: start + bytes.length }
        return [text === "" ? [] : [text], isLive ? Option.some(reached) : Option.none()]
      })
      return Stream.paginate(BEGINNING, next)
    }),
  )
