import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { lineOf } from "../../runner/command.ts"
import { isRegular, isSame, readBlobs, type Version } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { onDisk } from "../system.ts"

export interface MergedFile {
  /** Where the two sides conflict, it follows the preferred one. */
  readonly version: Version | undefined
  readonly hasConflicts: boolean
}

/** No version stands for no file. */
export type Maybe = Version | undefined

/** `git merge-file` exits with the number of conflicts. */
const CONFLICT_COUNTS = Array.from({ length: 127 }, (_, index) => index + 1)

const scratchFolder = Effect.acquireRelease(
  onDisk(() => mkdtempSync(join(tmpdir(), "forkleaf-merge-"))),
  (folder) => Effect.ignore(onDisk(() => rmSync(folder, { recursive: true }))),
)

const mergeTexts = Effect.fnUntraced(function* (repo: Repository, texts: ReadonlyArray<string>) {
  const folder = yield* scratchFolder
  const files = texts.map((_, index) => join(folder, `${index}`))
  yield* onDisk(() => files.forEach((file, index) => writeFileSync(file, texts[index] ?? "", "latin1")))
  const merge = (...flags: ReadonlyArray<string>) =>
    repo.git("merge", ["merge-file", "--stdout", ...flags, ...files], { okExitCodes: CONFLICT_COUNTS })
  const plain = yield* merge()
  const hasConflicts = plain.exitCode !== 0
  const { stdout } = hasConflicts ? yield* merge("--ours") : plain
  const id = lineOf(yield* repo.git("merge", ["hash-object", "-w", "--stdin"], { stdin: stdout }))
  return { id, hasConflicts }
}, Effect.scoped)

/** A three-way merge of one file. */
export const mergeFile = Effect.fnUntraced(function* (repo: Repository, base: Maybe, preferred: Maybe, other: Maybe) {
  const result = (version: Maybe, hasConflicts = false): MergedFile => ({ version, hasConflicts })
  if (isSame(preferred, other) || isSame(base, other)) return result(preferred)
  if (isSame(base, preferred)) return result(other)
  if (preferred === undefined || other === undefined || !isRegular(preferred) || !isRegular(other)) {
    return result(preferred, true)
  }
  const mode = preferred.mode === base?.mode ? other.mode : preferred.mode
  if (preferred.id === other.id || base?.id === other.id) return result({ mode, id: preferred.id })
  if (base?.id === preferred.id) return result({ mode, id: other.id })

  const ids = [preferred.id, other.id, ...(base === undefined ? [] : [base.id])]
  const [ofPreferred = "", ofOther = "", ofBase = ""] = yield* readBlobs(repo, ids, "latin1")
  const texts = [ofPreferred, ofBase, ofOther]
  const isBinary = texts.some((text) => text.includes("\0"))
  if (isBinary) return result(preferred, true)
  const { id, hasConflicts } = yield* mergeTexts(repo, texts)
  return result({ mode, id }, hasConflicts)
})
