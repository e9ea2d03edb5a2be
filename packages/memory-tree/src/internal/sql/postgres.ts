import { connect, type NetConnectOpts, type Socket } from "node:net"
import * as PgClient from "@effect/sql-pg/PgClient"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Reactivity from "effect/reactivity/Reactivity"
import * as Redacted from "effect/Redacted"
import type * as Scope from "effect/Scope"
import type { SqlClient } from "effect/sql/SqlClient"
import type { SqlError } from "effect/sql/SqlError"
import { StoreError } from "../../errors.ts"
import { type Database, explain, failuresOf } from "./Database.ts"
import { FORMAT, migrate } from "./migrations.ts"
import { parseServerUrl } from "./postgresUrl.ts"

const SILENCE_SECONDS = 25
/** "leaf" in ASCII. */
const MIGRATION_LOCK = 0x6c656166

/** The driver has no deadline for an answer, so a frozen server or a cut cable would hang its caller for ever. */
const connectWithDeadline = (address: NetConnectOpts): Socket => {
  const socket = connect(address)
  return socket.setTimeout(SILENCE_SECONDS * 1000, () =>
    socket.destroy(new Error(`no answer in ${SILENCE_SECONDS} seconds`)),
  )
}

const reasonFor = ({ reason, message }: SqlError): StoreError["reason"] => {
  const { cause } = reason
  const code = Predicate.hasProperty(cause, "code") ? String(cause.code) : ""
  const detail = (cause instanceof Error && cause.message) || code || message
  if (reason._tag === "AuthenticationError" || /^(?:28|42501|25006)/.test(code)) return { _tag: "AccessDenied", detail }
  if (code === "53100") return { _tag: "Full", detail }
  if (/^(?:3D|3F|54|22)/.test(code) || /\bURL\b/.test(detail)) return { _tag: "CannotOpen", detail }
  return { _tag: /^(?:XX|42|23)/.test(code) ? "Damaged" : "Unavailable", detail }
}

const readFormat = Effect.fnUntraced(function* (sql: SqlClient, store: string) {
  // Read from the catalogue as a table: `to_regclass` may not yet see what another process has just made.
  const [found] = yield* sql<{ encoding: string; exists: boolean }>`
    SELECT current_setting('server_encoding') AS encoding,
    EXISTS (SELECT FROM pg_tables WHERE tablename = 'forkleaf_format' AND schemaname = ANY (current_schemas(false))) AS exists`
  if (found?.encoding !== "UTF8" && found?.encoding !== "SQL_ASCII") {
    return yield* new StoreError({
      store,
      reason: { _tag: "CannotOpen", detail: `its encoding is ${found?.encoding}, not UTF8` },
    })
  }
  return found.exists ? ((yield* sql<{ version: number }>`SELECT version FROM forkleaf_format`)[0]?.version ?? 0) : 0
})

export const openPostgres = Effect.fnUntraced(function* (
  url: Redacted.Redacted,
): Effect.fn.Return<Database, StoreError, Scope.Scope> {
  const server = parseServerUrl(Redacted.value(url))
  if (server === undefined) {
    const detail =
      "it is not of the form postgres://user:password@host:port/database, with the password percent-encoded"
    return yield* new StoreError({ store: "that URL", reason: { _tag: "CannotOpen", detail } })
  }
  const { location } = server
  const password = server.hasPassword ? undefined : process.env["PGPASSWORD"]
  const sql = yield* PgClient.make({
    url,
    password: password === undefined ? undefined : Redacted.make(password),
    applicationName: "forkleaf",
    stream: () => connectWithDeadline(server.address),
    acquireTimeout: `${SILENCE_SECONDS} seconds`,
    // A turn may be as large as a conversation.
    maxMessageSize: 2 ** 30,
  }).pipe(
    Effect.provideServiceEffect(Reactivity.Reactivity, Reactivity.make),
    // The pool keeps real time, or a test clock that jumps a year would run a year of its timers.
    Effect.provideService(Clock.Clock, Clock.Clock.defaultValue()),
    Effect.mapError(explain({ location, reasonFor })<never>),
  )

  const database: Database = {
    sql,
    location,
    beginSnapshot: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    beginWrite: "BEGIN ISOLATION LEVEL READ COMMITTED",
    // A writer whose host has died must not keep the namespace locked.
    guardWrite: sql.unsafe(`SET LOCAL idle_in_transaction_session_timeout = '${SILENCE_SECONDS - 5}s'`),
    isOneOf: (values) => sql`= ANY (${values.map(String)})`,
    // Dead rows, the WAL and backups are the server's to clear.
    scrub: Effect.succeed(false),
    scrubOnClose: Effect.void,
    integrityProblems: Effect.succeed([]),
    reasonFor,
  }
  yield* migrate(database, {
    dialect: { schema: "", bytes: "BYTEA", float: "DOUBLE PRECISION", long: "BIGINT", tableOptions: "" },
    readFormat: readFormat(sql, location),
    lock: sql`SELECT count(*) FROM pg_advisory_xact_lock(${MIGRATION_LOCK})`,
    writeFormat: Effect.all([
      sql`CREATE TABLE IF NOT EXISTS forkleaf_format (version INTEGER NOT NULL)`,
      sql`DELETE FROM forkleaf_format`,
      sql`INSERT INTO forkleaf_format VALUES (${FORMAT})`,
    ]),
  }).pipe(failuresOf({ location, reasonFor }))
  return database
})
