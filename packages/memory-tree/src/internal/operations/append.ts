import * as Arr from "effect/Array"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Request from "effect/Request"
import * as RequestResolver from "effect/RequestResolver"
import type { SqlError } from "effect/sql/SqlError"
import type { AppendResult } from "forkleaf/archivist"
import type { StoreError } from "../../domain/errors.ts"
import { extractive, type Summariser } from "../../domain/Summariser.ts"
import type { Namespace } from "../sql/Namespace.ts"
import type { SessionSnapshot } from "../tree/leaves.ts"
import { commit, type Committed } from "./commit.ts"
import { catchUp } from "./lateInsert.ts"
import { sealTree } from "./seal.ts"

class Append extends Request.Class<
  { readonly db: Namespace; readonly copy: SessionSnapshot },
  Committed,
  SqlError | StoreError
> {}

const MAX_APPENDS_PER_COMMIT = 1024

/** Appends that are made together share a transaction, and so one write to disk and one index segment. */
const groupCommit = RequestResolver.makeGrouped<Append, string>({
  key: ({ request }) => request.db.name,
  resolver: Effect.fnUntraced(function* (entries) {
    const copies = Arr.map(entries, ({ request }) => request.copy)
    const results = yield* commit(entries[0].request.db, copies)
    results.forEach((result, index) => entries[index]?.completeUnsafe(Exit.succeed(result)))
  }),
})

/** The leaf is stored, so whatever stopped the seal must not fail the append. The log keeps the cause instead. */
const logPendingSeal = (cause: Cause.Cause<unknown>): Effect.Effect<void> =>
  Cause.hasDies(cause)
    ? Effect.logError("The session is stored, but sealing met a defect, perhaps in the summariser.", cause)
    : Effect.logWarning("The session is stored, but its summary has to wait for a later seal.", cause)

/** Makes the append of one open store: commit the leaf, then seal its tree if a buffer is full. */
export const makeAppend = Effect.fnUntraced(function* (autoSeal: boolean) {
  /** The namespaces whose summaries an import has left stale. They catch up as the store closes. */
  const behind = new Map<string, Namespace>()
  yield* Effect.addFinalizer(() =>
    Effect.forEach(behind.values(), (db) => Effect.catchCause(catchUp(db), logPendingSeal), { discard: true }),
  )

  // A resolver of its own, since batches are kept by resolver and two stores must not share one.
  const resolver = RequestResolver.batchN(groupCommit, MAX_APPENDS_PER_COMMIT)
  /** The trees that are being sealed, and whether more has come for them meanwhile. */
  const sealsUnderWay = new Map<string, { hasMore: boolean }>()

  /** One append at a time seals a tree. Any other leaves its work to that one, and does not wait. */
  const seal = Effect.fnUntraced(function* (db: Namespace, project: string | undefined, summariser: Summariser) {
    const newSummaryIds: Array<string> = []
    const tree = JSON.stringify([db.name, project])
    const underWay = sealsUnderWay.get(tree)
    if (underWay !== undefined) {
      underWay.hasMore = true
      return { newSummaryIds, sealPending: true }
    }

    const state = { hasMore: true }
    sealsUnderWay.set(tree, state)
    const sealed = yield* Effect.gen(function* () {
      while (state.hasMore) {
        state.hasMore = false
        yield* sealTree(db, { project, flush: "none", summariser }, (id) => newSummaryIds.push(id))
      }
    }).pipe(Effect.ensuring(Effect.sync(() => sealsUnderWay.delete(tree))), Effect.exit)

    if (Exit.isFailure(sealed)) yield* logPendingSeal(sealed.cause)
    return { newSummaryIds, sealPending: Exit.isFailure(sealed) }
  })

  return Effect.fnUntraced(function* (db: Namespace, copy: SessionSnapshot, summariser: Summariser) {
    const { status, inserted, toSeal } = yield* Effect.request(new Append({ db, copy }), resolver)
    if (inserted?.isBehind) behind.set(db.name, db)
    const sealed = toSeal && autoSeal ? yield* seal(db, toSeal.project, summariser) : undefined
    // A late insert runs only the default summariser, so any other has work left for the next `seal`.
    const awaitsSummariser = inserted !== undefined && summariser.name !== extractive.name
    return {
      status,
      newSummaryIds: [...(inserted?.newSummaryIds ?? []), ...(sealed?.newSummaryIds ?? [])],
      sealPending: awaitsSummariser || (sealed?.sealPending ?? toSeal !== undefined),
    } satisfies AppendResult
  })
})
