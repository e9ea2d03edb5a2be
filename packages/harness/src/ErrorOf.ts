import type * as Effect from "effect/Effect"
import type { Agents } from "forkleaf/git-layer"

/** What these methods of `Agents` can fail with. */
export type ErrorOf<Method extends Exclude<keyof Agents["Service"], "repo">> = Effect.Error<
  ReturnType<Agents["Service"][Method]>
>
