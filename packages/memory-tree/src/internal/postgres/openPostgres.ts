import { connect, type Socket } from "node:net"
import * as PgClient from "@effect/sql-pg/PgClient"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Reactivity from "effect/reactivity/Reactivity"
import type * as Redacted from "effect/Redacted"
import type * as Scope from "effect/Scope"
import type { SqlClient } from "effect/sql/SqlClient"
import type { SqlError } from "effect/sql/SqlError"
import { StoreError } from "../../domain/errors.ts"
import { type Database, explain, failuresOf } from "../sql/Database.ts"
import { FORMAT, migrate } from "../sql/migrations.ts"
import { type Connection, connectionFor } from "./connection.ts"
import { pgvector } from "./pgvector.ts"
import { NO_TLS, tlsProblem, type Transport } from "./tls.ts"

const SILENCE_SECONDS = 25
/** "leaf" in ASCII. */
const MIGRATION_LOCK = 0x6c656166
/** The SQLSTATE of a connection that pg_hba.conf turns away. */
const NO_RULE_ADMITS = "28000"

const IS_OUR_TABLE = "relkind = 'r' AND starts_with(relname, 'forkleaf_') AND pg_table_is_visible(oid)"

/** Gives a migration's tables the rights that the older ones have, or it would lock every other role out. */
const SHARE_NEW_TABLES = `DO $$ DECLARE statement TEXT; BEGIN
  FOR statement IN
    SELECT format('GRANT %s ON %I TO %s', privilege_type, relname, coalesce(CAST(CAST(nullif(grantee, 0) AS regrole) AS TEXT), 'PUBLIC'))
    FROM pg_class, aclexplode((SELECT coalesce(relacl, acldefault('r', relowner)) FROM pg_class WHERE oid = 'forkleaf_nodes'::regclass))
    WHERE ${IS_OUR_TABLE} AND pg_class.xmin = pg_current_xact_id()::xid AND grantee <> relowner
  LOOP EXECUTE statement; END LOOP;
END $$`

/** The driver has no deadline for an answer, so a frozen server or a cut cable would hang its caller for ever. */
const connectWithDeadline = (address: Connection["address"]): Socket => {
  const socket = connect(address).setNoDelay()
  return socket.setTimeout(SILENCE_SECONDS * 1000, () =>
    socket.destroy(new Error(`no answer in ${SILENCE_SECONDS} seconds`)),
  )
}

const causeOf = ({ reason, message }: SqlError): { readonly code: string; readonly detail: string } => {
  const { cause } = reason
  const code = Predicate.hasProperty(cause, "code") ? String(cause.code) : ""
  return { code, detail: (cause instanceof Error && cause.message) || code || message }
}

const reasonFor = (error: SqlError): StoreError["reason"] => {
  const { code, detail } = causeOf(error)
  const problem = tlsProblem(code, detail)
  if (problem !== undefined) return { _tag: "CannotOpen", detail: problem }
  if (error.reason._tag === "AuthenticationError" || /^(?:28|42501|25006)/.test(code))
    return { _tag: "AccessDenied", detail }
  if (code === "53100") return { _tag: "Full", detail }
  if (/^(?:3D|3F|54|22)/.test(code)) return { _tag: "CannotOpen", detail }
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

/** A pool that has made its first connection. */
const poolOver = (server: Connection, ssl: Transport): Effect.Effect<SqlClient, SqlError, Scope.Scope> =>
  PgClient.make({
    host: server.host,
    port: server.port,
    database: server.database,
    username: server.user,
    password: server.password,
    applicationName: server.applicationName,
    startupOptions: server.options,
    connectTimeout: server.connectSeconds && Duration.seconds(server.connectSeconds),
    ssl,
    // A pooler may give each transaction another connection, so nothing is kept on one.
    prepare: false,
    stream: () => connectWithDeadline(server.address),
    acquireTimeout: `${SILENCE_SECONDS} seconds`,
    // A turn may be as large as a conversation.
    maxMessageSize: 2 ** 30,
  }).pipe(
    Effect.provideServiceEffect(Reactivity.Reactivity, Reactivity.make),
    // The pool keeps real time, or a test clock that jumps a year would run a year of its timers.
    Effect.provideService(Clock.Clock, Clock.Clock.defaultValue()),
    Effect.tap((sql) => sql`SELECT 1`),
  )

/** Whether the server is there, but will not have this way of connecting. */
const isWrongTransport = (error: SqlError): boolean => {
  const { code, detail } = causeOf(error)
  return code === NO_RULE_ADMITS || /before secure TLS/.test(detail) || tlsProblem(code, detail) !== undefined
}

/** With `prefer` or `allow` there is a second way to try. The one that works is kept for as long as the store is open. */
const poolFor = (server: Connection): Effect.Effect<SqlClient, SqlError, Scope.Scope> => {
  const [first, second] = server.transports
  return Effect.catch(poolOver(server, first), (firstError) => {
    if (second === undefined || !isWrongTransport(firstError)) return Effect.fail(firstError)
    return Effect.mapError(poolOver(server, second), (secondError) => {
      // If neither is admitted, what went wrong with TLS says more, unless the server has none.
      const [ofTls, ofPlain] = first === false ? [secondError, firstError] : [firstError, secondError]
      if (!isWrongTransport(secondError)) return secondError
      return causeOf(ofTls).detail === NO_TLS ? ofPlain : ofTls
    })
  })
}

/** Connects, and brings the tables up to today's format. The pool lasts as long as the scope. */
export const openPostgres = Effect.fnUntraced(function* (
  url: Redacted.Redacted,
): Effect.fn.Return<Database, StoreError, Scope.Scope> {
  const server = yield* connectionFor(url)
  const { location } = server
  const sql = yield* Effect.mapError(poolFor(server), explain({ location, reasonFor })<never>)

  const database: Database = {
    sql,
    location,
    isOutdated: false,
    beginSnapshot: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    beginWrite: "BEGIN ISOLATION LEVEL READ COMMITTED",
    // A writer whose host has died must not keep the namespace locked.
    guardWrite: sql.unsafe(`SET LOCAL idle_in_transaction_session_timeout = '${SILENCE_SECONDS - 5}s'`),
    isOneOf: (values) => sql`= ANY (${values.map(String)})`,
    isLike: (pattern) => sql`COLLATE "C" ILIKE ${pattern} ESCAPE '!'`,
    // Every write begins by updating the namespace's row, which then bears that transaction's number.
    revisionOf: (namespaceFilter) =>
      Effect.map(
        sql<{ writer: string }>`SELECT CAST(xmin AS TEXT) AS writer FROM forkleaf_namespaces WHERE ${namespaceFilter}`,
        ([row]) => row?.writer ?? "",
      ),
    size: Effect.map(
      sql<{ bytes: number }>`SELECT CAST(sum(pg_total_relation_size(oid)) AS DOUBLE PRECISION) AS bytes
        FROM pg_class WHERE ${sql.literal(IS_OUR_TABLE)}`,
      ([row]) => row?.bytes ?? 0,
    ),
    // Dead rows, the WAL and backups are the server's to clear.
    scrub: Effect.succeed(false),
    scrubOnClose: Effect.void,
    integrityProblems: Effect.succeed([]),
    vectors: pgvector(sql),
    reasonFor,
  }
  return yield* migrate(database, {
    dialect: { schema: "", bytes: "BYTEA", float: "DOUBLE PRECISION", long: "BIGINT", tableOptions: "" },
    readFormat: readFormat(sql, location),
    lock: sql`SELECT count(*) FROM pg_advisory_xact_lock(${MIGRATION_LOCK})`,
    writeFormat: Effect.all([
      sql`CREATE TABLE IF NOT EXISTS forkleaf_format (version INTEGER NOT NULL)`,
      sql`DELETE FROM forkleaf_format`,
      sql`INSERT INTO forkleaf_format VALUES (${FORMAT})`,
      sql.unsafe(SHARE_NEW_TABLES).unprepared,
    ]),
  }).pipe(failuresOf({ location, reasonFor }))
})
