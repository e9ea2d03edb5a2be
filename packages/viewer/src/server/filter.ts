import * as Effect from "effect/Effect"
import { type ListOptions, type MemoryTree, readTimeBound, type StoreError } from "forkleaf/memory-tree"
import { BadInput } from "../api/errors.ts"
import type { Filter } from "../api/memory.ts"

const boundOf = Effect.fnUntraced(function* (side: "since" | "until", text: string | undefined) {
  if (text === undefined) return undefined
  const message = `${JSON.stringify(text)} is not a date. Write one such as 2025-03-31, 2025-03 or "2 weeks ago".`
  return (yield* readTimeBound(side, text, "local")) ?? (yield* new BadInput({ message }))
})

const projectOf = (memory: MemoryTree["Service"], name: string): Effect.Effect<string, BadInput | StoreError> =>
  Effect.catchTag(
    memory.resolveProject(name),
    ["AmbiguousProject", "ProjectNotFound"],
    ({ message }) => new BadInput({ message }),
  )

/** Reads the filters as the command reads its flags. */
export const readFilter = Effect.fnUntraced(function* (
  memory: MemoryTree["Service"],
  { project, source, since, until, file, commit }: Filter,
): Effect.fn.Return<ListOptions, BadInput | StoreError> {
  if (commit !== undefined && !/^[\da-f]{4,64}$/i.test(commit)) {
    return yield* new BadInput({
      message: `${JSON.stringify(commit)} is not a commit. Write 4 or more digits of its hash.`,
    })
  }
  return {
    project: project === undefined ? undefined : yield* projectOf(memory, project),
    since: yield* boundOf("since", since),
    until: yield* boundOf("until", until),
    source,
    file,
    commit,
  }
})
