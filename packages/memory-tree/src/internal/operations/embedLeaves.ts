// Each batch is read, embedded with no transaction open, and then stored. Words may be corrected or forgotten in between,
// so a vector is stored only if its very words are still there.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import type { EmbedError, EmbedEvent } from "../../domain/embedding.ts"
import { askForVectors } from "../../models/ask.ts"
import { type RetryPolicy, waitingOutLimits } from "../../models/attempts.ts"
import type { LoadedModel } from "../../models/Model.ts"
import { safeCut } from "../../text/clip.ts"
import { centreOf, isReadable, PROBES, quantise, type Vector } from "../meaning/vectors.ts"
import { partsOf, textOf } from "../sql/leafRows.ts"
import { exclusively, type Namespace, type Query } from "../sql/Namespace.ts"
import { modelOf, type StoredModel } from "../sql/vectorRows.ts"
import { fromParts } from "../tree/parts.ts"
import { alignVectors, compareVectors } from "./vectors.ts"

interface Job {
  readonly db: Namespace
  readonly model: StoredModel
  readonly loaded: LoadedModel
}

/** Passages in a request, and the most that a kill loses. OpenAI takes 2,048 of them, and 300,000 tokens. */
const BATCH_SIZE = 64

/** The first leaves of the queue, and a batch of the texts that they lack. */
const nextBatch = Effect.fnUntraced(function* (
  { db, model }: Job,
  queue: ReadonlySet<number>,
  refused: ReadonlyMap<string, EmbedError>,
) {
  const leaves: Array<number> = []
  const texts = new Set<string>()
  for (const leaf of queue) {
    const { missing } = yield* compareVectors(db, model, leaf, yield* textOf(db, leaf))
    leaves.push(leaf)
    for (const { text } of missing) if (!refused.has(text)) texts.add(text)
    if (texts.size >= BATCH_SIZE || leaves.length >= BATCH_SIZE) break
  }
  return { leaves, texts: [...texts].slice(0, BATCH_SIZE) }
})

/** Every model takes a text of this length, so one that is refused is not too long. */
const SHORT_TEXT = 64

/**
 * Each text's vector, or why the model refuses it. Servers have limits on a request and on a text, and word them each in
 * their own way. So a batch that fails is halved, and so is a single text, whose vector is then the mean of its halves'.
 */
const embedTexts = Effect.fnUntraced(function* (
  job: Job,
  texts: ReadonlyArray<string>,
  retryPolicy?: RetryPolicy,
): Effect.fn.Return<ReadonlyArray<Result.Result<Vector, EmbedError>>, EmbedError> {
  const request = { as: "passage", dimensions: job.model.dimensions } as const
  const answer = yield* Effect.result(askForVectors(job.loaded, texts, { ...request, retryPolicy }))
  if (Result.isSuccess(answer)) return answer.success.map((values) => Result.succeed(quantise(values)))
  // If a harmless text fails too, the model is at fault, and that ends the run. If not, to ask the same again is no use.
  yield* askForVectors(job.loaded, [PROBES[0]], request)
  const again = (some: ReadonlyArray<string>) => embedTexts(job, some, waitingOutLimits)

  if (texts.length > 1) return (yield* Effect.forEach(Arr.split(texts, 2), again)).flat()
  const [text = ""] = texts
  if (text.length <= SHORT_TEXT) return [Result.fail(answer.failure)]
  const middle = safeCut(text, Math.floor(text.length / 2))
  const halves = yield* again([text.slice(0, middle), text.slice(middle)])
  return [Result.map(Result.all(halves), (vectors) => centreOf(vectors.filter(isReadable)))]
})

/** Gives the texts that each leaf still lacks, if it is still there. Nothing, if the model has gone meanwhile. */
const save = (
  { db, model }: Job,
  leaves: ReadonlyArray<number>,
  made: ReadonlyMap<string, Vector>,
): Query<ReadonlyMap<number, ReadonlyArray<string>> | undefined> =>
  exclusively(
    db,
    Effect.fnUntraced(function* () {
      if ((yield* modelOf(db))?.id !== model.id) return undefined
      const lacking = new Map<number, ReadonlyArray<string>>()
      for (const [leaf, parts] of yield* partsOf(db, leaves)) {
        const missing = yield* alignVectors(db, model, leaf, fromParts(parts), made)
        lacking.set(
          leaf,
          missing.map(({ text }) => text),
        )
      }
      return lacking
    }),
  )

/** Embeds the leaves that `findPending` gives, and those that it gives meanwhile. Counts those that it completed. */
export const embedLeaves = Effect.fnUntraced(function* (
  job: Job,
  findPending: Query<ReadonlyArray<number>>,
  onProgress: (event: EmbedEvent) => Effect.Effect<void>,
) {
  const queue = new Set(yield* findPending)
  const done = new Set<number>()
  const refused = new Map<string, EmbedError>()
  let embedded = 0

  while (queue.size > 0) {
    yield* onProgress({ _tag: "Embedding", done: done.size, total: done.size + queue.size })
    const { leaves, texts } = yield* nextBatch(job, queue, refused)
    const made = new Map<string, Vector>()
    for (const [text, answer] of Arr.zip(texts, yield* embedTexts(job, texts))) {
      if (Result.isSuccess(answer)) made.set(text, answer.success)
      else refused.set(text, answer.failure)
    }
    const lacking = yield* save(job, leaves, made)
    if (lacking === undefined) return 0

    for (const leaf of leaves) {
      const stillMissing = lacking.get(leaf)
      if (stillMissing?.some((text) => !refused.has(text))) continue
      if (stillMissing?.length === 0) embedded++
      queue.delete(leaf)
      done.add(leaf)
    }
    if (queue.size === 0) for (const leaf of yield* findPending) if (!done.has(leaf)) queue.add(leaf)
  }

  yield* onProgress({ _tag: "Embedding", done: done.size, total: done.size })
  const [refusal] = refused.values()
  if (refusal !== undefined) {
    yield* Effect.logWarning(`${refusal.message} Passages left out: ${refused.size}. The next embed tries them again.`)
  }
  return embedded
})
