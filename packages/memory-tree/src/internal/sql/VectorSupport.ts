import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { SqlError } from "effect/sql/SqlError"
import type { EmbedError } from "../../domain/EmbedError.ts"
import type { Vector } from "../meaning/vectors.ts"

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
