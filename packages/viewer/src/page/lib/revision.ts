// The page stays current by polling a revision, which costs the server little. Only when that changes does it read again.
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { type Context, createContext } from "preact"
import { useLayoutEffect, useState } from "preact/hooks"
import { api, type Failure, QUICK_ANSWER } from "./client.ts"

/** What can be watched. */
export type Topic = "memory" | "agents"

/** The revision that the views below are to show. */
export const Revision: Context<string> = createContext("")

const POLL_EVERY = "1500 millis"

/** The last revision that was read, and why the latest try failed, if it did. */
interface Watched {
  readonly revision?: string | undefined
  readonly failure?: Failure | undefined
}

const watch = Effect.fnUntraced(function* (topic: Topic, report: (watched: Watched) => void) {
  // Revisions from before and after a gap cannot be compared: the server may be a new one.
  let gaps = 0
  let revision: string | undefined
  while (true) {
    if (document.hidden && revision !== undefined) gaps++
    else {
      const answer = yield* Effect.result(Effect.timeout(api[topic].revision(), QUICK_ANSWER))
      if (Result.isSuccess(answer)) revision = `${gaps} ${answer.success}`
      else gaps++
      report({ revision, failure: Result.isFailure(answer) ? answer.failure : undefined })
    }
    yield* Effect.sleep(POLL_EVERY)
  }
})

/** Follows a topic for as long as the tab can be seen. */
export const useWatched = (topic: Topic): Watched => {
  const [watched, setWatched] = useState<Watched>({})
  useLayoutEffect(() => {
    const isSame = (a: Watched, b: Watched): boolean => a.revision === b.revision && a.failure?._tag === b.failure?._tag
    const fiber = Effect.runFork(watch(topic, (now) => setWatched((before) => (isSame(before, now) ? before : now))))
    return () => fiber.interruptUnsafe()
  }, [topic])
  return watched
}
