// The last run of a program as an agent's worker. It is noted in the git folder and in no ref, so it stays on this machine.
import { renameSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { bestEffort, textOf } from "./disk.ts"
import { isAlive, ProcessId } from "./processes.ts"
import type { Repository } from "./repository.ts"

const RunNote = Schema.Struct({
  program: ProcessId,
  startedAt: Schema.Finite,
  /** The tip of the agent's record when this was written. An answer after that outdates a failure. */
  record: Schema.String,
  /** A run that was killed never writes this. */
  end: Schema.optional(
    Schema.Struct({ at: Schema.Finite, exitCode: Schema.Int, failure: Schema.NullOr(Schema.String) }),
  ),
})
export type RunNote = typeof RunNote.Type

export const runFolderOf = (repo: Repository, id: string): string => join(repo.commonDir, "forkleaf", "runs", id)

const decodeNote = Schema.decodeUnknownOption(Schema.fromJsonString(RunNote))

/** Another user's run is private, and reads as none. */
export const readRunNote = (folder: string): RunNote | undefined =>
  Option.getOrUndefined(decodeNote(bestEffort(() => textOf(join(folder, "run.json")))))

export const writeRunNote = (folder: string, note: RunNote): void => {
  writeFileSync(join(folder, "run.new"), JSON.stringify(note), { mode: 0o600 })
  renameSync(join(folder, "run.new"), join(folder, "run.json"))
}

/** The number of the run's program, for as long as that lives. It may outlive the process that started it. */
export const liveProgramOf = (note: RunNote | undefined): number | undefined =>
  note !== undefined && note.end === undefined && isAlive(note.program, note.startedAt) ? note.program.pid : undefined

/** The lock that whoever runs the agent holds. */
export const runnerLockOf = (id: string): string => `runner ${id}`
