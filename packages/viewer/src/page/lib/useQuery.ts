import * as Effect from "effect/Effect"
import { useContext, useLayoutEffect, useState } from "preact/hooks"
import type { Failure } from "./client.ts"
import { Revision } from "./revision.ts"

/** The latest answer to a question. It has neither `value` nor `failure` until the first one comes. */
export interface Query<A> {
  readonly value?: A | undefined
  readonly failure?: Failure | undefined
  /** The answer is to an earlier question. It stays until the new one comes, so that nothing flickers. */
  readonly isStale: boolean
}

const SLOWEST_ANSWER = "1 minute"

interface Answer<A> extends Omit<Query<A>, "isStale"> {
  readonly key?: string
  readonly revision?: string
}

/**
 * Calls an endpoint, and again whenever the query or the revision changes. A new query cancels a call that is under way.
 * A new revision waits for it, or a busy agent would never be shown. `round` is for asking again for other reasons.
 */
export const useQuery = <Q, A>(
  endpoint: (request: { readonly query: Q }) => Effect.Effect<A, Failure>,
  query: Q,
  round = 0,
): Query<A> => {
  const key = JSON.stringify(query)
  const revision = `${useContext(Revision)} ${round}`
  const [answer, setAnswer] = useState<Answer<A>>({})
  const isCurrent = answer.key === key && answer.revision === revision

  useLayoutEffect(() => {
    if (isCurrent) return undefined
    // If the server has stopped or hangs, what is on the page can still be read.
    const kept = (failure: Failure): A | undefined =>
      ["HttpClientError", "TimeoutError"].includes(failure._tag) && answer.key === key ? answer.value : undefined
    const fiber = Effect.runFork(
      Effect.match(Effect.timeout(endpoint({ query }), SLOWEST_ANSWER), {
        onSuccess: (value) => setAnswer({ key, revision, value }),
        onFailure: (failure) => setAnswer({ key, revision, failure, value: kept(failure) }),
      }),
    )
    return () => fiber.interruptUnsafe()
  }, [key, isCurrent, answer])

  return { value: answer.value, failure: answer.failure, isStale: answer.key !== key }
}
