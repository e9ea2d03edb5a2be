// choose the model → take the lock → load it → make it the namespace's → embed what is pending, a batch at a time
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { invalidInput, optionalFunction, Options, optionalText, optionalTexts } from "#core/input/decode"
import { EmbedError, type EmbedOptions, type EmbedReport } from "../../domain/embedding.ts"
import { askForVectors } from "../../models/ask.ts"
import { fullName, loadByName } from "../../models/load.ts"
import { type LoadedModel, Pooling, ProvidedModel, Threads, unavailable } from "../../models/Model.ts"
import { chooseModel, identityOf } from "../meaning/choice.ts"
import { baselineOf, PROBES, quantise } from "../meaning/vectors.ts"
import { countUnreadable } from "../sql/countRows.ts"
import { exclusively, type Namespace } from "../sql/Namespace.ts"
import { leavesOfSessions } from "../sql/nodeRows.ts"
import { deleteModel, insertModel, modelOf, pendingLeaves, type StoredModel } from "../sql/vectorRows.ts"
import { keysOf } from "../tree/Node.ts"
import { embedLeaves } from "./embedLeaves.ts"

export const EmbedInput = Options({
  model: Schema.optional(Schema.NonEmptyString),
  pooling: Schema.optional(Pooling),
  queryPrefix: optionalText,
  passagePrefix: optionalText,
  threads: Schema.optional(Threads),
  only: optionalTexts,
  onProgress: optionalFunction<NonNullable<EmbedOptions["onProgress"]>>(),
})

const reportOf = Effect.fnUntraced(function* (db: Namespace, embedded: number, busy = false) {
  const model = yield* modelOf(db)
  const pending = model === undefined ? 0 : (yield* pendingLeaves(db)).length
  const unreadable = model === undefined ? 0 : yield* countUnreadable(db)
  return { model: model?.settings.name ?? null, embedded, pending, unreadable, busy } satisfies EmbedReport
})

/** The old model's vectors go only once the new one has shown that it works. */
const adopt = Effect.fnUntraced(function* (db: Namespace, loaded: LoadedModel) {
  const probes = yield* askForVectors(loaded, PROBES, { as: "passage" })
  const model: StoredModel = {
    id: crypto.randomUUID(),
    version: crypto.randomUUID(),
    settings: loaded.settings,
    dimensions: probes[0]?.length ?? 0,
    baseline: baselineOf(probes.map(quantise)),
  }
  yield* exclusively(db, () => Effect.andThen(deleteModel(db), insertModel(db, model)))
  return model
})

/** The model that the program has brought, or else the one that the options and the namespace name. */
const wantedModel = Effect.fnUntraced(function* (stored: StoredModel | undefined, options: EmbedOptions) {
  const { model, pooling, queryPrefix, passagePrefix } = options
  const provided = yield* ProvidedModel
  if (provided === undefined) {
    return { provided, settings: chooseModel(stored?.settings, { ...options, model: model && fullName(model) }) }
  }
  if ([model, pooling, queryPrefix, passagePrefix].some((option) => option !== undefined)) {
    return yield* new EmbedError({
      reason: invalidInput("layerEmbedder has set the model, so embed must not set it too."),
    })
  }
  return { provided, settings: provided.settings }
})

/** Gives vectors to the sessions that lack any. */
export const embed = Effect.fnUntraced(function* (db: Namespace, options: EmbedOptions) {
  const { only, threads, onProgress = () => Effect.void } = options
  if (only !== undefined && (yield* modelOf(db)) === undefined) return yield* reportOf(db, 0)
  const onlyThese = only === undefined ? undefined : new Set(keysOf(yield* leavesOfSessions(db, only)))
  const findPending = Effect.map(pendingLeaves(db), (leaves) => leaves.filter((leaf) => onlyThese?.has(leaf) ?? true))
  if (only !== undefined && (yield* findPending).length === 0) return yield* reportOf(db, 0)

  // A store that cannot be written to says so now, before anything is downloaded.
  yield* exclusively(db, () => Effect.void)
  const hasLock = yield* db.vectors.tryLock
  const stored = yield* modelOf(db)
  const { provided, settings } = yield* wantedModel(stored, options)
  const isStored = (candidate: LoadedModel["settings"]): boolean =>
    stored !== undefined && identityOf(candidate) === identityOf(stored.settings)
  if (!hasLock) {
    // With no model yet, the holder is still loading its own.
    const asksForChange = stored === undefined ? (options.model ?? provided) !== undefined : !isStored(settings)
    return asksForChange ? yield* new EmbedError({ reason: { _tag: "Busy" } }) : yield* reportOf(db, 0, true)
  }

  yield* db.vectors.prepare
  const download = only === undefined ? { onProgress } : undefined
  const loaded = provided ?? (yield* loadByName(settings, { threads, download }))
  const current = isStored(loaded.settings) ? stored : undefined
  if (current === undefined && only !== undefined) {
    return yield* unavailable(settings.name, `the memory's vectors are another model's. Run "forkleaf embed".`)
  }
  const model = current ?? (yield* adopt(db, loaded))
  return yield* reportOf(db, yield* embedLeaves({ db, model, loaded }, findPending, onProgress))
}, Effect.scoped)
