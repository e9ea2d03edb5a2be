// A lock among processes that a kill cannot leave stuck. Each contender makes a file named after itself, and holds the
// lock if it then sees no other. A dead contender's file is deleted by its unique name, so breaking a lock has no race.
import { randomInt, randomUUID } from "node:crypto"
import { mkdirSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { bestEffort, ifThere, onDisk, pause } from "../repo/disk.ts"
import type { RepositoryFileError } from "../repo/errors.ts"
import { digest, identify, isAlive } from "../repo/processes.ts"
import type { Repository } from "../repo/repository.ts"

/** A holder that cannot be asked whether it lives, such as one in another container, must show it this often. */
const LEASE_MILLIS = 30_000

const folderOf = (repo: Repository): string => join(repo.commonDir, "forkleaf", "locks")

const isAbandoned = (folder: string, claim: string): boolean => {
  const [, host = "", pid, , began = ""] = claim.split(".")
  const seenAt = ifThere(() => statSync(join(folder, claim)).mtimeMs) ?? 0
  return !(isAlive({ host, pid: Number(pid), began }, seenAt) ?? Date.now() - seenAt < LEASE_MILLIS)
}

/** Tells whether a lock is held now. It changes nothing. */
export const readLocks = (repo: Repository): ((name: string) => boolean) => {
  const claims = ifThere(() => readdirSync(folderOf(repo))) ?? []
  return (name) => claims.some((claim) => claim.startsWith(`${digest(name)}.`) && !isAbandoned(folderOf(repo), claim))
}

const liveClaims = (folder: string, key: string): ReadonlyArray<string> =>
  readdirSync(folder).filter((claim) => {
    if (!claim.startsWith(`${key}.`)) return false
    if (!isAbandoned(folder, claim)) return true
    rmSync(join(folder, claim), { force: true })
    return false
  })

/** Takes the lock and gives the way to release it, or nothing if it is taken. */
const claim = (folder: string, key: string): (() => void) | undefined => {
  mkdirSync(folder, { recursive: true })
  if (liveClaims(folder, key).length > 0) return undefined
  const { host, pid, began } = identify(process.pid)
  const file = join(folder, [key, host, pid, randomUUID(), began].join("."))
  writeFileSync(file, "")
  const heartbeat = setInterval(() => bestEffort(() => utimesSync(file, new Date(), new Date())), LEASE_MILLIS / 10)
  heartbeat.unref()
  const release = () => {
    clearInterval(heartbeat)
    bestEffort(() => rmSync(file))
  }
  if (liveClaims(folder, key).length === 1) return release
  release()
  return undefined
}

/** Runs `body` under the lock if that is free now. */
export const ifUnlocked = <A, E, R>(
  repo: Repository,
  name: string,
  body: Effect.Effect<A, E, R>,
): Effect.Effect<Option.Option<A>, E | RepositoryFileError, R> =>
  Effect.acquireUseRelease(
    onDisk(() => claim(folderOf(repo), digest(name))),
    (release) => (release === undefined ? Effect.succeedNone : Effect.asSome(body)),
    (release) => Effect.sync(() => release?.()),
  )

/** Runs `body` under the lock, waiting for as long as its holder lives. */
export const withLock = Effect.fnUntraced(function* <A, E, R>(
  repo: Repository,
  name: string,
  body: Effect.Effect<A, E, R>,
) {
  for (let waits = 0; ; waits++) {
    const outcome = yield* ifUnlocked(repo, name, body)
    if (Option.isSome(outcome)) return outcome.value
    // A write ends in a moment, but a runner may hold its lock for an hour.
    yield* pause(waits < 200 ? randomInt(3, 30) : randomInt(30, 300))
  }
})
