import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { BeginTransaction, type SqlClient } from "effect/sql/SqlClient"
import { isSqlError, type SqlError } from "effect/sql/SqlError"
import type { Fragment } from "effect/sql/Statement"
import type { EmbedError } from "../../domain/embedding.ts"
import { StoreError } from "../../domain/errors.ts"
import type { Vector } from "../meaning/vectors.ts"

/** All that differs between SQLite and PostgreSQL once the store is open. */
export interface Database {
  readonly sql: SqlClient
  /** For messages: a path, or a URL without its password. */
  readonly location: string
  /** It has format 1, and we may not write to migrate it. The tables that came later then count as empty. */
  readonly isOutdated: boolean
  /** It has format 1 or 2, and the same goes for what came with format 3. */
  readonly lacksFormat3?: boolean
  /** The statement that begins a read-only snapshot. */
  readonly beginSnapshot: string
  readonly beginWrite: string
  /** Runs first in each write. */
  readonly guardWrite: Effect.Effect<unknown, SqlError>
  /** Follows a column: true if it is in the list. The list is one parameter, so the statement can be reused. */
  readonly isOneOf: (values: ReadonlyArray<string> | ReadonlyArray<number>) => Fragment
  /** Follows a column: true if it fits this pattern of `LIKE`, with ASCII letters in either case. `!` is the escape. */
  readonly isLike: (pattern: string) => Fragment
  /** The bytes that all of the store takes. */
  readonly size: Effect.Effect<number, SqlError>
  /** A text that changes when the namespace that `namespaceFilter` picks is written to. It may change at other times too. */
  readonly revisionOf: (namespaceFilter: Fragment) => Effect.Effect<string, SqlError>
  /** Removes deleted rows from the files too. False if they may still be there. */
  readonly scrub: Effect.Effect<boolean>
  /** Has that done once, when the store is closed, for writes that come in their thousands. */
  readonly scrubOnClose: Effect.Effect<void>
  /** The database's own findings about its files. */
  readonly integrityProblems: Effect.Effect<ReadonlyArray<string>, SqlError>
  readonly vectors: VectorSupport
  readonly reasonFor: (error: SqlError) => StoreError["reason"]
}

/** A `SqlError` as a `StoreError` that keeps it as its cause. Any other error stays as it is. */
export const explain =
  ({ location, reasonFor }: Pick<Database, "location" | "reasonFor">) =>
  <E>(error: E | SqlError): E | StoreError =>
    isSqlError(error) ? new StoreError({ store: location, reason: reasonFor(error), cause: error }) : error

/** Turns the database's errors into ours, including that of a rollback, which `SqlClient` reports as a defect. */
export const failuresOf =
  (database: Pick<Database, "location" | "reasonFor">) =>
  <A, R, E = never>(effect: Effect.Effect<A, E | SqlError, R>): Effect.Effect<A, E | StoreError, R> =>
    effect.pipe(
      // Any other defect is passed on as it came.
      Effect.catchDefect((defect) => (isSqlError(defect) ? Effect.fail(defect) : Effect.die(defect))),
      Effect.mapError(explain(database)<E>),
    )

/** Runs `body` in one transaction, which the statement `begin` starts. */
export const transaction = <A, E>(
  { sql }: Database,
  begin: string,
  body: Effect.Effect<A, E>,
): Effect.Effect<A, E | SqlError> => Effect.provideService(sql.withTransaction(body), BeginTransaction, begin)

export interface NearestQuery {
  readonly namespace: string
  /** That of the namespace's model. Centres that were read under the same version are still right. */
  readonly version: string
  readonly vector: Vector
  readonly count: number
  /** The leaves to choose among, if not all. */
  readonly within: ReadonlySet<number> | undefined
}

/** What SQLite and PostgreSQL do differently for search by meaning. */
export interface VectorSupport {
  /** Makes the database ready for vectors, or says what it lacks. */
  readonly prepare: Effect.Effect<void, SqlError | EmbedError>
  /** True if no one else is embedding. The lock then lasts until the scope closes or the process dies, and blocks no write. */
  readonly tryLock: Effect.Effect<boolean, SqlError, Scope.Scope>
  readonly insertCentres: (
    namespace: string,
    leaf: number,
    centres: ReadonlyArray<Vector>,
  ) => Effect.Effect<unknown, SqlError>
  /** The leaves of the `count` centres that are nearest to a vector, nearest first. A leaf may occur more than once. */
  readonly nearest: (query: NearestQuery) => Effect.Effect<ReadonlyArray<number>, SqlError>
}
