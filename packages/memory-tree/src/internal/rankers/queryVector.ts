// Words always work: whatever goes wrong here costs a search its meaning and one warning, and nothing else.
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Scope from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import { askForVectors } from "../../models/ask.ts"
import { retried } from "../../models/attempts.ts"
import { isAtEndpoint, loadByName } from "../../models/load.ts"
import { type LoadedModel, ProvidedModel, unavailable } from "../../models/Model.ts"
import { identityOf } from "../meaning/choice.ts"
import { meaningfulPart } from "../meaning/passages.ts"
import { isReadable, quantise, type Vector } from "../meaning/vectors.ts"
import type { StoredModel } from "../sql/vectorRows.ts"

/** Someone is waiting, and words have an answer ready. */
const LONGEST_WAIT = Duration.seconds(5)

// Both outlive a Layer, since `mcp` opens one for each call.
const localModels = new Map<string, LoadedModel>()
const warnedOf = new Set<string>()

const oneAtATime = Semaphore.makeUnsafe(1)

/** A local model takes a third of a second to load, so it then stays for as long as the process does. */
const keptLoaded = Effect.fnUntraced(
  function* ({ settings }: StoredModel) {
    const known = localModels.get(identityOf(settings))
    if (known !== undefined) return known
    // One short text gains nothing from more threads.
    const loaded = yield* Scope.provide(loadByName(settings, { threads: 1 }), Scope.makeUnsafe())
    localModels.set(identityOf(settings), loaded)
    return loaded
  },
  // A page that searches as one types drops many searches. Each would leave a model behind, and the next load it again.
  Effect.uninterruptible,
  Semaphore.withPermit(oneAtATime),
)

/** A query's vector, and what the model that made it knows of words. */
export interface EmbeddedQuery extends Pick<LoadedModel, "knowsWord"> {
  readonly vector: Vector
}

const vectorFrom = Effect.fnUntraced(function* (stored: StoredModel, text: string) {
  const { settings, dimensions } = stored
  const byName = isAtEndpoint(settings) ? loadByName(settings, {}) : keptLoaded(stored)
  const loaded = (yield* ProvidedModel) ?? (yield* byName)
  if (identityOf(loaded.settings) !== identityOf(settings)) {
    return yield* unavailable(settings.name, `the model at hand is another. Run "forkleaf embed" to change to it.`)
  }
  const timeout = loaded.timeout && Duration.min(loaded.timeout, LONGEST_WAIT)
  const [values = []] = yield* askForVectors(loaded, [text], {
    as: "query",
    dimensions,
    timeout,
    retryPolicy: retried(0),
  })
  return { vector: quantise(values), knowsWord: loaded.knowsWord }
}, Effect.scoped)

/** Nothing, if the model cannot be had or cannot read the query. */
export const embedQuery = (model: StoredModel, query: string): Effect.Effect<EmbeddedQuery | undefined> => {
  const text = meaningfulPart(query)
  if (text === undefined) return Effect.undefined
  return Effect.matchEffect(vectorFrom(model, text), {
    onSuccess: (embedded) => Effect.succeed(isReadable(embedded.vector) ? embedded : undefined),
    onFailure: Effect.fnUntraced(function* ({ message }) {
      const isNews = !warnedOf.has(model.id)
      warnedOf.add(model.id)
      if (isNews) yield* Effect.logWarning(`Searching by words alone. ${message}`)
      return undefined
    }),
  })
}
