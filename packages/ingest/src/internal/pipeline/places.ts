import { existsSync } from "node:fs"
import { dirname, isAbsolute, join } from "node:path"
import * as Effect from "effect/Effect"
import type { Conversation, Place } from "forkleaf/core"
import { findPlace, type GitError, type GitRunner } from "forkleaf/git-layer"
import type { Found } from "../Input.ts"

type Asking<A> = Effect.Effect<A, GitError<"resolve project">, GitRunner>

/** The top of the worktree that a folder is in, if any. */
const topOf = (folder: string): string | undefined => {
  if (!isAbsolute(folder)) return undefined
  for (let above = folder; ; above = dirname(above)) {
    if (existsSync(join(above, ".git"))) return above
    if (dirname(above) === above) return undefined
  }
}

/**
 * Gives a function that fills in a conversation's places and project, and asks git once for each directory. If git twice
 * gives no answer it fails, because only git can tell whether the session belongs to an excluded project.
 */
export const makePlaceFinder = (): ((found: Found) => Asking<Conversation>) => {
  const known = new Map<string, Asking<Place>>()
  const placeAt = Effect.fnUntraced(function* (where: Parameters<typeof findPlace>[0]) {
    const key = JSON.stringify([where.cwd, where.remote, where.branch])
    const place = known.get(key) ?? (yield* findPlace(where).pipe(Effect.retry({ times: 1 }), Effect.cached))
    known.set(key, place)
    return yield* place
  })

  /** A session may pass through hundreds of folders, which lie in a few worktrees. */
  const placePassed = (folder: string): Asking<Place> => {
    const top = topOf(folder)
    return top === undefined
      ? Effect.succeed({ folder })
      : Effect.map(placeAt({ cwd: top }), (at) => ({ ...at, folder }))
  }

  return Effect.fnUntraced(function* ({ conversation, cwd, folders = [], remote }) {
    const { turns, footprint } = conversation
    const isAsked = cwd !== undefined && turns.length > 0
    // What was recorded at the time counts only for a folder that is gone.
    const recorded = isAsked && !existsSync(cwd) && { remote, branch: footprint?.branch }
    const first = isAsked ? [yield* placeAt({ cwd, ...recorded })] : []
    const others = yield* Effect.forEach(folders.slice(first.length), placePassed)
    if (first.length + others.length === 0) return conversation
    const project = conversation.project ?? first[0]?.project
    return { ...conversation, ...(project !== undefined && { project }), places: [...first, ...others] }
  })
}
