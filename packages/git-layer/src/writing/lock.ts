// A lock among processes that a kill cannot leave stuck. Each contender makes a file named after itself, and holds the
// lock if it then sees no other. A dead contender's file is deleted by its unique name, so breaking a lock has no race.
import { createHash, randomInt, randomUUID } from "node:crypto"
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs"
import { hostname } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { bestEffort, ifThere, onDisk, pause } from "../repo/disk.ts"
import type { RepositoryFileError } from "../repo/errors.ts"
import type { Repository } from "../repo/repository.ts"

/** A holder that cannot be asked whether it lives, such as one in another container, must show it this often. */
const LEASE_MILLIS = 30_000

export const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 24)

/** Process ids mean something only within one host and one container. */
const thisHost = (): string => digest(`${hostname()} ${bestEffort(() => readlinkSync("/proc/self/ns/pid"))}`)

const isRunning = (pid: number): boolean => {
  try {
    process.kill(pid, 0)
  } catch (error) {
    return error instanceof Error && "code" in error && error.code === "EPERM"
  }
  // A killed process stays a zombie until its parent has noticed.
  return !bestEffort(() => readFileSync(`/proc/${pid}/stat`, "utf8"))?.includes(") Z ")
}

const isAbandoned = (folder: string, claim: string): boolean => {
  const [, host, pid] = claim.split(".")
  const seen = ifThere(() => statSync(join(folder, claim)).mtimeMs) ?? 0
  return Date.now() - seen > LEASE_MILLIS || (host === thisHost() && !isRunning(Number(pid)))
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
  const file = join(folder, [key, thisHost(), process.pid, randomUUID()].join("."))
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
    onDisk(() => claim(join(repo.commonDir, "forkleaf", "locks"), digest(name))),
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
