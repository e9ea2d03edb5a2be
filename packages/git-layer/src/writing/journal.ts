// A ref and a worktree cannot change in one atomic step. A writer therefore notes each step before it takes it, and
// deletes the note afterwards. A note whose branch is not locked belongs to a writer that was killed, or failed.
import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { ifThere, onDisk, textOf } from "../repo/disk.ts"
import type { RepositoryFileError } from "../repo/errors.ts"
import { digest } from "../repo/processes.ts"
import type { Repository } from "../repo/repository.ts"

const place = { ref: Schema.String, worktree: Schema.NullOr(Schema.String) }

/** An empty `from` makes the ref, and an empty `to` deletes it. */
const RefMove = Schema.Struct({ ref: Schema.String, from: Schema.String, to: Schema.String })
export type RefMove = typeof RefMove.Type

/** The refs that move in the same transaction as the branch, such as its record. */
const others = Schema.optional(Schema.Array(RefMove))

const Move = Schema.TaggedStruct("Move", {
  ...place,
  from: Schema.String,
  to: Schema.String,
  others,
  /** The tree that the worktree's index stands on. */
  staged: Schema.String,
  /** The writer has told its caller that the commit failed, so the ref must not be moved for it. */
  givenUp: Schema.optional(Schema.Boolean),
  /** The index has followed the branch, and the files have not. */
  filesBehind: Schema.optional(Schema.Boolean),
  /** The worktree lacks only this new file. git can check that out even while other files are unmerged. */
  onlyFile: Schema.optional(Schema.String),
})
export type Move = typeof Move.Type

const Step = Schema.Union([
  Move,
  // One git command, which needs no completing. Only its lock files may be left.
  Schema.TaggedStruct("Stage", place),
  Schema.TaggedStruct("Create", { ...place, others }),
  Schema.TaggedStruct("Restore", place),
  Schema.TaggedStruct("Retire", { ...place, others }),
])
export type Step = typeof Step.Type

/** The moves of refs that a step makes together. A record comes first, so that no work is ever ahead of it. */
export const refMovesOf = (step: Step): ReadonlyArray<RefMove> => {
  const ofBranch = step._tag === "Move" && step.from !== step.to ? [step] : []
  return [...(("others" in step && step.others) || []), ...ofBranch]
}

export interface PendingStep {
  readonly step: Step
  readonly begunAt: number
}

const folderOf = (repo: Repository): string => join(repo.commonDir, "forkleaf", "pending")

const fileOf = (repo: Repository, ref: string): string => join(folderOf(repo), `${digest(ref)}.json`)

const decodeStep = Schema.decodeUnknownOption(Schema.fromJsonString(Step))

const read = (file: string): PendingStep | undefined => {
  const step = Option.getOrUndefined(decodeStep(textOf(file)))
  const stats = step && ifThere(() => statSync(file))
  return step && stats && { step, begunAt: stats.mtimeMs }
}

export const pendingStepOf = (
  repo: Repository,
  ref: string,
): Effect.Effect<PendingStep | undefined, RepositoryFileError> => onDisk(() => read(fileOf(repo, ref)))

export const refsWithPendingSteps = (repo: Repository): Effect.Effect<ReadonlyArray<string>, RepositoryFileError> =>
  onDisk(() => {
    const names = ifThere(() => readdirSync(folderOf(repo))) ?? []
    return names
      .filter((name) => name.endsWith(".json"))
      .flatMap((name) => read(join(folderOf(repo), name))?.step.ref ?? [])
  })

export const beginStep = (repo: Repository, step: Step): Effect.Effect<void, RepositoryFileError> =>
  onDisk(() => {
    const file = fileOf(repo, step.ref)
    mkdirSync(folderOf(repo), { recursive: true })
    writeFileSync(`${file}.new`, JSON.stringify(step))
    renameSync(`${file}.new`, file)
  })

export const endStep = (repo: Repository, { ref }: Step): Effect.Effect<void, RepositoryFileError> =>
  onDisk(() => rmSync(fileOf(repo, ref), { force: true }))

/** Runs `body` as that step. If it fails or is interrupted, the note stays for the next operation. */
export const journaled = <A, E>(
  repo: Repository,
  step: Step,
  body: Effect.Effect<A, E>,
): Effect.Effect<A, E | RepositoryFileError> =>
  beginStep(repo, step).pipe(
    Effect.andThen(body),
    Effect.tap(() => endStep(repo, step)),
  )
