import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { quoted } from "../../runner/command.ts"
import type { RepositoryFileError } from "../errors.ts"
import { onDisk } from "../system.ts"
import type { Repository } from "./repository.ts"

/**
 * Working out a merge writes throw-away commits. `look` gets a repository that reads the real one's objects and keeps
 * new ones in a temporary folder, so that only looking leaves nothing behind, however often it is done.
 */
export const withScratchObjects = <A, E>(
  repo: Repository,
  look: (repo: Repository) => Effect.Effect<A, E>,
): Effect.Effect<A, E | RepositoryFileError> =>
  Effect.acquireUseRelease(
    onDisk(() => mkdtempSync(join(tmpdir(), "forkleaf-objects-"))),
    Effect.fnUntraced(function* (folder) {
      yield* onDisk(() => {
        for (const name of ["info", "pack"]) mkdirSync(join(folder, name))
        writeFileSync(join(folder, "info", "alternates"), `${quoted(join(repo.commonDir, "objects"))}\n`)
      })
      const git: Repository["git"] = (op, args, options) =>
        repo.git(op, args, { ...options, env: { ...options?.env, GIT_OBJECT_DIRECTORY: folder } })
      return yield* look({ ...repo, git })
    }),
    (folder) => Effect.ignore(onDisk(() => rmSync(folder, { recursive: true, force: true }))),
  )
