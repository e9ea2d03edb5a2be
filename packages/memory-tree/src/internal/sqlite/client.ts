import type { DatabaseSyncInstance, StatementSyncInstance } from "@photostructure/sqlite"
import * as Effect from "effect/Effect"
import * as Reactivity from "effect/reactivity/Reactivity"
import * as Result from "effect/Result"
import * as Semaphore from "effect/Semaphore"
import * as SqlClient from "effect/sql/SqlClient"
import type { Connection, Row } from "effect/sql/SqlConnection"
import { SqlError, UnknownError } from "effect/sql/SqlError"
import * as Statement from "effect/sql/Statement"
import * as Stream from "effect/Stream"

const LOCK_WAIT_MS = 120_000
const CACHED_STATEMENTS = 64
export const CLOSED = "its Layer has been closed"
const CHANGED = "it was written to while it was open for reading only, and has to be opened again"

/** Whatever the driver threw, as a `SqlError`. */
export const sqlErrorOf = (cause: unknown): SqlError =>
  new SqlError({ reason: new UnknownError({ cause, message: cause instanceof Error ? cause.message : String(cause) }) })

/** Whether another connection is in the way. The driver drops the error's code, so only the message tells. */
export const isLocked = (error: SqlError): boolean =>
  /database (?:table |schema )?is locked|locking protocol/.test(error.message)

/** Waits in real time, not the `Clock`'s, since a test clock does not hold the other process back. */
export const pause: Effect.Effect<void> = Effect.interruptible(
  Effect.callback((resume) => {
    const timer = setTimeout(() => resume(Effect.void), 1 + Math.random() * 12)
    return Effect.sync(() => clearTimeout(timer))
  }),
)

/** SQLite's own busy handler would block the event loop, and with it any other connection in this process. */
const whenUnlocked = <A>(attempt: Effect.Effect<A, SqlError>, since?: number): Effect.Effect<A, SqlError> =>
  Effect.catch(attempt, (error) => {
    const start = since ?? performance.now()
    const keepWaiting = isLocked(error) && performance.now() - start < LOCK_WAIT_MS
    return keepWaiting ? Effect.andThen(pause, whenUnlocked(attempt, start)) : Effect.fail(error)
  })

/** What can put a client out of use. */
interface Guards {
  readonly isClosed: () => boolean
  readonly hasChanged: (() => boolean) | undefined
}

/** Kept with the connection, which may outlive a client. */
const statementCaches = new WeakMap<DatabaseSyncInstance, Map<string, StatementSyncInstance>>()

const connectionTo = (database: DatabaseSyncInstance, { isClosed, hasChanged }: Guards): Connection => {
  const statements = statementCaches.get(database) ?? new Map<string, StatementSyncInstance>()
  statementCaches.set(database, statements)
  const prepare = (text: string): StatementSyncInstance => {
    const statement = statements.get(text) ?? database.prepare(text)
    if (statements.size >= CACHED_STATEMENTS) statements.clear()
    statements.set(text, statement)
    return statement
  }
  const execute = (text: string, params: ReadonlyArray<unknown>): Effect.Effect<ReadonlyArray<Row>, SqlError> =>
    whenUnlocked(
      Effect.suspend(() => {
        if (isClosed()) return Effect.fail(sqlErrorOf(CLOSED))
        const rows = Result.try({ try: (): ReadonlyArray<Row> => prepare(text).all(...params), catch: sqlErrorOf })
        // Rows, and errors too, may then come from a mix of old and new pages.
        return hasChanged?.() ? Effect.fail(sqlErrorOf(CHANGED)) : Effect.fromResult(rows)
      }),
    )
  const executeValues: Connection["executeValues"] = (text, params) =>
    Effect.map(execute(text, params), (rows) => rows.map((row) => Object.values(row)))
  return {
    execute,
    executeRaw: execute,
    executeUnprepared: execute,
    executeValues,
    executeValuesUnprepared: executeValues,
    executeStream: (text, params) => Stream.fromArrayEffect(execute(text, params)),
  }
}

/** A `SqlClient` over one connection. Effect's own SQLite client needs Node 22. */
export const sqliteClient = (database: DatabaseSyncInstance, guards: Guards): Effect.Effect<SqlClient.SqlClient> =>
  SqlClient.make({
    ...SqlClient.makeSqliteAcquirers({
      connection: Effect.succeed(connectionTo(database, guards)),
      semaphore: Semaphore.makeUnsafe(1),
      isTransaction: () => !guards.isClosed() && database.isTransaction,
    }),
    compiler: Statement.makeCompilerSqlite(),
    driver: "sqlite",
    spanAttributes: [["db.system.name", "sqlite"]],
  }).pipe(Effect.provideServiceEffect(Reactivity.Reactivity, Reactivity.make))
