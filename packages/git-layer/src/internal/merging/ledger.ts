// A change that two branches both made is usually a transfer that lost its trailer, but it can be a coincidence. The
// ledger tells which: it lists the versions of files that were really sent from this repository, and to where.
import { appendFileSync, mkdirSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import type { RepositoryFileError } from "../errors.ts"
import type { Version } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { onDisk, textOf } from "../system.ts"
import { digest } from "../writing/lock.ts"

export interface FileVersion {
  readonly bytes: Buffer
  readonly version: Version | undefined
}

export interface Ledger {
  /** Whether the agent was born here, so that all of its transfers are listed. */
  readonly covers: (id: string) => boolean
  /** Whether this version was sent to the branch `ref` or, without one, to any. */
  readonly wasSent: (file: FileVersion, ref?: string) => boolean
}

const BORN = "born"

const fileOf = (repo: Repository): string => join(repo.commonDir, "forkleaf", "ledger")

const keyOf = ({ bytes, version }: FileVersion): string =>
  digest(`${version?.mode} ${version?.id} ${bytes.toString("latin1")}`)

/** One write of whole lines, so that writers need no lock. */
const append = (repo: Repository, lines: ReadonlyArray<string>): Effect.Effect<void, RepositoryFileError> =>
  onDisk(() => {
    mkdirSync(dirname(fileOf(repo)), { recursive: true })
    appendFileSync(fileOf(repo), lines.map((line) => `${line}\n`).join(""))
  })

export const recordBirth = (repo: Repository, id: string): Effect.Effect<void, RepositoryFileError> =>
  append(repo, [`${digest(id)} ${BORN}`])

export const recordSent = (
  repo: Repository,
  files: ReadonlyArray<FileVersion>,
  ref: string,
): Effect.Effect<void, RepositoryFileError> =>
  append(
    repo,
    files.map((file) => `${keyOf(file)} ${digest(ref)}`),
  )

export const readLedger = Effect.fnUntraced(function* (repo: Repository) {
  const text = yield* onDisk(() => textOf(fileOf(repo)) ?? "")
  // Few merges ask anything, so it is searched and not parsed.
  const ledger: Ledger = {
    covers: (id) => text.includes(`${digest(id)} ${BORN}`),
    wasSent: (file, ref) => text.includes(`${keyOf(file)} ${ref === undefined ? "" : digest(ref)}`),
  }
  return ledger
})
