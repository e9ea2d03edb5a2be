import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { quoted } from "../runner/command.ts"
import { onDisk } from "./disk.ts"
import type { Repository } from "./repository.ts"

/** A temporary folder that lasts as long as the scope. */
export const scratchFolder = Effect.acquireRelease(
  onDisk(() => mkdtempSync(join(tmpdir(), "forkleaf-"))),
  (folder) => Effect.ignore(onDisk(() => rmSync(folder, { recursive: true, force: true }))),
)

/** To unpack a small pack takes a process, and is of no use for objects that are about to be deleted. */
const KEEP_PACKS = ["-c", "fastimport.unpackLimit=0"]

/**
 * Working out a merge writes throw-away commits. This repository reads the real one's objects and keeps new ones in a
 * temporary folder, so that only looking leaves nothing behind, however often it is done.
 */
export const withScratchObjects = Effect.fnUntraced(function* (repo: Repository) {
  const folder = yield* scratchFolder
  yield* onDisk(() => {
    for (const name of ["info", "pack"]) mkdirSync(join(folder, name))
    writeFileSync(join(folder, "info", "alternates"), `${quoted(join(repo.commonDir, "objects"))}\n`)
  })
  const git: Repository["git"] = (op, args, options) =>
    repo.git(op, [...KEEP_PACKS, ...args], { ...options, env: { ...options?.env, GIT_OBJECT_DIRECTORY: folder } })
  const scratch: Repository = { ...repo, git }
  return scratch
})
