import * as Effect from "effect/Effect"
import type { Conversation } from "forkleaf/core"
import { findProject, type GitError, type GitRunner } from "forkleaf/git-layer"
import type { Found } from "../Input.ts"

type NoAnswer = GitError<"resolve project">

/**
 * Gives a function that fills in a conversation's project, and asks git once for each directory. If git twice gives no
 * answer it fails, because a session keeps the project that it was first stored under, even a wrong one.
 */
export const makeProjectFinder = (): ((found: Found) => Effect.Effect<Conversation, NoAnswer, GitRunner>) => {
  const known = new Map<string, Effect.Effect<string, NoAnswer, GitRunner>>()
  const askOnce = (cwd: string, remote: string | undefined) =>
    findProject({ cwd, remote }).pipe(Effect.retry({ times: 1 }), Effect.cached)

  return Effect.fnUntraced(function* ({ conversation, cwd, remote }) {
    if (cwd === undefined || conversation.project !== undefined || conversation.turns.length === 0) return conversation
    const key = JSON.stringify([cwd, remote])
    const project = known.get(key) ?? (yield* askOnce(cwd, remote))
    known.set(key, project)
    return { ...conversation, project: yield* project }
  })
}
