import { existsSync, realpathSync, statSync } from "node:fs"
import { createRequire } from "node:module"
import { pathToFileURL } from "node:url"
import type * as Sqlite from "@photostructure/sqlite"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { type Reason, TranscriptError } from "../../../TranscriptError.ts"
import { type Fields, fieldsOf } from "../../fields.ts"
import { startOf } from "../../Place.ts"

/** Runs a query, in which the database's name is `app`. */
export type Query = (sql: string, ...values: ReadonlyArray<string | number>) => ReadonlyArray<Fields>

/** Runs some queries, which all see the database as it was at the first. */
export type Snapshot = <A>(read: (query: Query) => A) => Effect.Effect<A, TranscriptError>

const lockWaitMillis = 2000

const inUse = (input: string): TranscriptError => new TranscriptError({ input, reason: { _tag: "Locked" } })

/** The driver drops SQLite's error codes, so its messages have to do. */
const explain = (input: string, error: unknown): TranscriptError => {
  const message = error instanceof Error ? error.message : "unknown cause"
  if (/locked|busy/i.test(message)) return inUse(input)
  const reason: Reason = /malformed|not a database|corrupt/i.test(message)
    ? { _tag: "Damaged", detail: `SQLite cannot read it (${message})` }
    : { _tag: "CannotRead", detail: message }
  return new TranscriptError({ input, reason })
}

const stampOf = (file: string): string => {
  const { size, mtimeMs } = statSync(file)
  return `${size} ${mtimeMs}`
}

/** The byte of SQLite's header that is 2 for a database with a write-ahead log. */
const journalModeByte = 18

/**
 * While any program has such a database open, its log is beside it. If it is not, even a reader would make one, and
 * leave it in the app's folder. So the database is then read without locks, and watched for a change.
 */
const accessTo = (path: string): { readonly url: string; readonly hasChanged: () => boolean } => {
  const file = realpathSync(path)
  const url = `${pathToFileURL(file).href}?mode=ro`
  const isAtRest = !existsSync(`${file}-wal`) && startOf(file, 100)[journalModeByte] === 2
  if (!isAtRest) return { url, hasChanged: () => false }
  const stamp = stampOf(file)
  return { url: `${url}&immutable=1`, hasChanged: () => stampOf(file) !== stamp }
}

const connect = (url: string): Sqlite.DatabaseSyncInstance => {
  // Required here, so that reading any other format never loads the native addon.
  const { DatabaseSync }: typeof Sqlite = createRequire(import.meta.url)("@photostructure/sqlite")
  // A failed ATTACH does not say why, so the file is first tried by itself.
  const trial = new DatabaseSync(new URL(url), { readOnly: true, timeout: lockWaitMillis })
  try {
    trial.exec("SELECT count(*) FROM sqlite_master")
  } finally {
    trial.close()
  }
  // The driver closes a file only when its statements have been collected, but detaches one at once.
  const connection = new DatabaseSync(":memory:", { timeout: lockWaitMillis })
  connection.prepare("ATTACH ? AS app").run(url)
  return connection
}

/** Opens another app's database, in place and for reading only, until the scope closes. */
export const openReadOnly = Effect.fnUntraced(function* (
  path: string,
): Effect.fn.Return<Snapshot, TranscriptError, Scope.Scope> {
  const attempt = <A>(action: () => A): Effect.Effect<A, TranscriptError> =>
    Effect.try({ try: action, catch: (error) => explain(path, error) })

  const { url, hasChanged } = yield* attempt(() => accessTo(path))
  const connection = yield* Effect.acquireRelease(
    attempt(() => connect(url)),
    (open) => Effect.ignore(attempt(() => open.exec("DETACH app")).pipe(Effect.andThen(attempt(() => open.close())))),
  )

  const statements = new Map<string, Sqlite.StatementSyncInstance>()
  const query: Query = (sql, ...values) => {
    const statement = statements.get(sql) ?? connection.prepare(sql)
    statements.set(sql, statement)
    return statement.all(...values).map(fieldsOf)
  }

  const inTransaction = <A>(read: (query: Query) => A): A => {
    connection.exec("BEGIN")
    try {
      return read(query)
    } finally {
      if (connection.isTransaction) connection.exec("ROLLBACK")
    }
  }

  return Effect.fnUntraced(function* <A>(read: (query: Query) => A) {
    const result = yield* Effect.result(attempt(() => inTransaction(read)))
    // Whatever came of a file that changed meanwhile is void, even an error.
    if (yield* attempt(hasChanged)) return yield* inUse(path)
    return yield* Effect.fromResult(result)
  })
})
