import { StringDecoder } from "node:string_decoder"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { Agents, type RepositoryFileError } from "forkleaf/git-layer"
import { onDisk, pause } from "#git-layer/repo/disk"
import { liveProgramOf, readRunNote } from "#git-layer/repo/runs"
import type { ErrorOf } from "../internal/input.ts"
import { readLogFrom } from "./log.ts"

/** What an agent's last program printed on both streams: all of it, or its last half a megabyte and more. */
export interface ProgramLog {
  readonly text: string
  /** `null` while it runs, if its run was killed, and if there has been none. */
  readonly exitCode: number | null
}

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
    Agents.use((agents) =>
      Effect.map(agents.get(agent), ({ id, runFolder }) => {
        const decoder = new StringDecoder()
        // The note is cheap to read. Only the status knows of a run that is about to start, or to end.
        const isRunning = Effect.suspend(() =>
          liveProgramOf(readRunNote(runFolder)) === undefined
            ? Effect.map(agents.status(id), ({ state }) => state === "running")
            : Effect.succeed(true),
        )
        const next = Effect.fnUntraced(function* (from: number) {
          const goesOn = yield* isRunning
          if (goesOn) yield* pause(POLL_MILLIS)
          const { start, bytes } = yield* onDisk(() => readLogFrom(runFolder, from))
          const text = gapOf(start - from) + decoder.write(bytes)
          return [text === "" ? [] : [text], goesOn ? Option.some(start + bytes.length) : Option.none()] as const
        })
        return Stream.paginate(0, next)
      }),
    ),
  )
