import { isUtf8 } from "node:buffer"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { bufferOf } from "../runner/command.ts"
import type { Repository } from "./repository.ts"
import { scratchFolder } from "./scratch.ts"

export interface Patch {
  /** As `git diff --binary` prints it. A text that is not UTF-8 is given as binary, so that the patch always applies. */
  readonly patch: string
  /** Only where there is such a text: the same patch in git's own bytes, with that text's lines. */
  readonly rawPatch?: Uint8Array
}

const PATCH = ["diff-tree", "-p", "--binary", "-M", "--ignore-submodules=none"]

const filesOf = (patch: Buffer): ReadonlyArray<Buffer> =>
  patch
    .toString("latin1")
    .split(/(?<=\n)(?=diff --git )/)
    .map((file) => Buffer.from(file, "latin1"))

export const patchBetween = Effect.fnUntraced(function* (repo: Repository, from: string, to: string) {
  const raw = bufferOf(yield* repo.git("read", ["-c", "core.quotePath=false", ...PATCH, from, to, "--"]))
  if (isUtf8(raw)) return { patch: raw.toString() } satisfies Patch
  // In an empty folder, no attribute of the project's says that a file is text.
  const cwd = yield* scratchFolder
  const env = { GIT_DIR: repo.commonDir, GIT_WORK_TREE: cwd, GIT_INDEX_FILE: join(cwd, "index") }
  const asBinary = ["-c", "core.quotePath=true", "-c", "diff.default.binary=true", ...PATCH, from, to, "--"]
  const binary = filesOf(bufferOf(yield* repo.git("read", asBinary, { cwd, env })))
  const patch = filesOf(raw).map((file, index) => String(isUtf8(file) ? file : binary[index]))
  return { patch: patch.join(""), rawPatch: raw } satisfies Patch
})
