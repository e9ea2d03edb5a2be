import { readFile } from "node:fs/promises"
import { basename } from "node:path"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import type { Dispatched } from "forkleaf/git-layer"
import { UnreadableInput, UsageError } from "../failure.ts"
import { optionalFlag, textFlag } from "../flags.ts"
import type { Globals } from "../globals.ts"
import { dim, oneLine, printResult, warn } from "../output.ts"

/** The flags that `start` and `fork` share. */
export const birthFlags = {
  name: optionalFlag("name", "NAME", "A name that commands take in place of the id"),
  soul: optionalFlag("soul", "FILE", "A file with the agent's standing instructions"),
  pins: textFlag("pin", "FILE", "A file that the agent always sees; repeatable").pipe(Flag.atLeast(0)),
  worktree: Flag.Boolean("worktree").pipe(
    Flag.withDescription("Check the agent out beside the repository (the default); --no-worktree makes only the refs"),
    Flag.withDefault(true),
  ),
}

const read = (path: string) =>
  Effect.tryPromise({
    try: () => readFile(path),
    catch: (cause) =>
      new UnreadableInput({
        message: `Cannot read ${path} (${cause instanceof Error ? cause.message : "no reason given"}). Check the path.`,
      }),
  })

export const readBirthFiles = Effect.fnUntraced(function* (soul: string | undefined, pins: ReadonlyArray<string>) {
  if (new Set(pins.map((path) => basename(path))).size < pins.length) {
    return yield* new UsageError({ message: "Two pins have the same file name. Rename one." })
  }
  const files = yield* Effect.forEach(pins, (path) =>
    Effect.map(read(path), (bytes) => [basename(path), bytes] as const),
  )
  return { soul: soul === undefined ? undefined : (yield* read(soul)).toString(), pins: Object.fromEntries(files) }
})

/** In a pipe, only the id, so that a script can keep it: `id=$(forkleaf start …)`. */
export const printDispatched = Effect.fnUntraced(function* (agent: Dispatched): Effect.fn.Return<void, never, Globals> {
  const { id, worktree } = agent
  yield* printResult(agent, () => [id, ...(process.stdout.isTTY && worktree !== null ? [dim(oneLine(worktree))] : [])])
  yield* warnOfUninherited(agent)
})

export const warnOfUninherited = ({ leftOut }: Dispatched): Effect.Effect<void> =>
  leftOut.length === 0
    ? Effect.void
    : warn(`the child lacks its parent's uncommitted files: ${leftOut.map(oneLine).join(", ")}`)
