import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { identity } from "effect/Function"
import { EmbedError } from "../domain/embedding.ts"
import {
  asSentence,
  type FailedAttempt,
  failedWith,
  failForGood,
  type RetryPolicy,
  retried,
  within,
} from "./attempts.ts"
import { discreetly } from "./environment.ts"
import type { LoadedModel } from "./Model.ts"

type Vectors = ReadonlyArray<ReadonlyArray<number>>

interface Request {
  readonly as: "query" | "passage"
  /** The size of the vectors that this model gave before. */
  readonly dimensions?: number | undefined
  readonly timeout?: Duration.Duration | undefined
  readonly retryPolicy?: RetryPolicy | undefined
}

const problemWith = (vectors: Vectors, count: number, dimensions = vectors[0]?.length): string | undefined => {
  if (vectors.length !== count) return `it gave ${vectors.length} for ${count} texts`
  if (dimensions === 0) return "it gave an empty one"
  const odd = vectors.find((vector) => vector.length !== dimensions)
  if (odd !== undefined)
    return `it gave one of ${odd.length} numbers, where its others have ${dimensions}. If it is another model now, run "forkleaf embed --off" first`
  return vectors.every((vector) => vector.every(Number.isFinite)) ? undefined : "it gave NaN or infinity"
}

/** Servers refuse JSON that has half of a surrogate pair. */
const wellFormed = (text: string): string => Buffer.from(text).toString()

/** One vector for each text, in their order, all of one size and all finite. */
export const askForVectors = (
  { model, settings, key, timeout: ownTimeout }: LoadedModel,
  texts: ReadonlyArray<string>,
  { as, dimensions, timeout = ownTimeout, retryPolicy = retried() }: Request,
): Effect.Effect<Vectors, EmbedError> => {
  const prefix = (as === "query" ? settings.queryPrefix : settings.passagePrefix) ?? ""
  const toError = ({ message, cause }: FailedAttempt): EmbedError => {
    const detail = asSentence(discreetly(message, key))
    // The cause would quote a key that the server quoted.
    return new EmbedError({
      reason: { _tag: "ModelFailed", model: settings.name, detail },
      cause: key ? undefined : cause,
    })
  }
  return Effect.suspend(() => model.embedMany(texts.map((text) => wellFormed(prefix + text)))).pipe(
    Effect.map(({ embeddings }) => embeddings.map(({ vector }) => vector)),
    Effect.catch(failedWith),
    // Effect AI throws when a model gives it NaN.
    Effect.catchDefect((defect) => failForGood(String(defect))),
    Effect.tap((vectors) => {
      const problem = problemWith(vectors, texts.length, dimensions)
      return problem === undefined ? Effect.void : failForGood(problem)
    }),
    timeout === undefined ? identity : within(timeout),
    retryPolicy,
    Effect.mapError(toError),
  )
}
