import * as Effect from "effect/Effect"
import type { History } from "../../merging/history.ts"
import { type Sending, writeSending } from "../../merging/sendings.ts"
import { type Branch, nameOf } from "../../repo/branches.ts"
import type { Change } from "../../repo/objects.ts"
import { moveRefsBeside } from "../../writing/steps.ts"
import { applying } from "../../writing/writeCommits.ts"
import { commitOn, type CommitOptions } from "../../writing/writer.ts"

interface Landing extends Pick<CommitOptions, "verify" | "isNew"> {
  readonly changes: ReadonlyArray<Change>
  /** Without one, there is no commit to make. */
  readonly message: string | undefined
  /** The branch that the caller is the writer of, if that is not the receiver. */
  readonly locked?: string | undefined
}

/** An amend keeps the author's time, and is known by it. So that time must differ from that of any later commit. */
const AUTHORED_AGO = 1

/** Commits the changes on the receiver, and writes down what was sent, in one transaction. Gives the commit, if any. */
export const land = Effect.fnUntraced(function* (
  { repo, nextOrder: order }: History,
  receiver: Branch,
  sent: Pick<Sending, "kind" | "from" | "source" | "base" | "declined" | "conflicts">,
  { changes, message, locked = receiver.ref, ...options }: Landing,
) {
  const ends = { order, to: nameOf(receiver), onto: receiver.commit }
  const alongside = (landing: string) => Effect.map(writeSending(repo, { ...sent, ...ends, landing }), (move) => [move])
  if (message !== undefined)
    return yield* commitOn(repo, receiver, applying(changes), message, {
      ...options,
      authoredAgo: AUTHORED_AGO,
      alongside,
    })
  yield* moveRefsBeside(repo, { ...receiver, ref: locked }, yield* alongside(receiver.commit))
  return null
})
