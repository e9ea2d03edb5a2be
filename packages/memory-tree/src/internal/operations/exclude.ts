import * as Effect from "effect/Effect"
import { deleteBookmarks } from "../sql/bookmarkRows.ts"
import { exclusively, type Namespace, type Query } from "../sql/Namespace.ts"
import { allExclusions, deleteExclusion, saveExclusion, saveKeepFootprint, settingsOf } from "../sql/privacyRows.ts"

/** Adds a rule, and gives all that there are. */
export const exclude = (db: Namespace, rule: string): Query<ReadonlyArray<string>> =>
  exclusively(db, () => Effect.andThen(saveExclusion(db, rule), allExclusions(db)))

/** Takes a rule back, and gives those that are left. */
export const unexclude = (db: Namespace, rule: string): Query<ReadonlyArray<string>> =>
  exclusively(
    db,
    Effect.fnUntraced(function* () {
      // Sources that were passed over under the rule have to be read again.
      if (yield* deleteExclusion(db, rule)) yield* deleteBookmarks(db)
      return yield* allExclusions(db)
    }),
  )

/** Says whether footprints are stored from now on, and gives whether that is a change. */
export const keepFootprints = Effect.fnUntraced(function* (db: Namespace, isKept: boolean) {
  // A hook says it after every reply, and need not wait for the lock each time.
  if ((yield* settingsOf(db)).keepFootprint === isKept) return false
  yield* exclusively(
    db,
    Effect.fnUntraced(function* () {
      yield* saveKeepFootprint(db, isKept)
      // Sources that were stored without theirs have to be read again.
      if (isKept) yield* deleteBookmarks(db)
    }),
  )
  return true
})
