// Only the tables `session`, `message` and `part` are read: the same file holds the person's sign-in tokens.
import { createHash } from "node:crypto"
import { basename } from "node:path"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { TranscriptError } from "../../../TranscriptError.ts"
import { Dialog, type Warn } from "../../8-dialog/Dialog.ts"
import type { Draft } from "../../8-dialog/transcripts.ts"
import { type Fields, fieldsOf, parseJson, textOf } from "../../fields.ts"
import type { DatabaseFormat } from "../Format.ts"
import { type Message, readSession, sessionIdOf } from "./session.ts"
import { openReadOnly, type Query, type Snapshot } from "./sqlite.ts"

const neededColumns = {
  session: ["id", "parent_id", "directory", "title", "revert", "time_created", "time_updated"],
  message: ["id", "session_id", "time_created", "time_updated", "data"],
  part: ["id", "message_id", "session_id", "time_updated", "data"],
}

const layoutOf = (query: Query): "known" | "newer" | "another app's" => {
  const columnsOf = (table: string): ReadonlyArray<unknown> =>
    query("SELECT name FROM pragma_table_info(?, 'app')", table).map(({ name }) => name)
  // Version 2 leaves the old tables behind, frozen, so reading them would hide all that came since.
  if (columnsOf("session_v2").length > 0) return "newer"
  const tables = Object.entries(neededColumns).map(([table, needed]) => ({ needed, found: columnsOf(table) }))
  if (tables.some(({ found }) => found.length === 0)) return "another app's"
  return tables.every(({ needed, found }) => needed.every((column) => found.includes(column))) ? "known" : "newer"
}

/** A database that cannot be looked into is a failure if its name says that it is opencode's, and else just unknown. */
const unknownUnlessNamed = (error: TranscriptError): TranscriptError => {
  const { input, reason } = error
  if (/opencode|kilo/i.test(basename(input))) return error
  return new TranscriptError({ input, reason: { _tag: "NotUnderstood", detail: reason.detail } })
}

const open = Effect.fnUntraced(function* (input: string): Effect.fn.Return<Snapshot, TranscriptError, Scope.Scope> {
  const snapshot = yield* Effect.mapError(openReadOnly(input), unknownUnlessNamed)
  const layout = yield* Effect.mapError(snapshot(layoutOf), unknownUnlessNamed)
  if (layout === "known") return snapshot
  if (layout === "newer") {
    const reason = { _tag: "CannotRead", detail: "its tables are those of a newer opencode" } as const
    return yield* new TranscriptError({ input, reason, advice: "Update forkleaf." })
  }
  const reason = { _tag: "NotUnderstood", detail: "it is a SQLite database, but not opencode's" } as const
  return yield* new TranscriptError({ input, reason })
})

const sessionsWhere = (condition: string): string => `
  SELECT s.id, s.parent_id, s.directory, s.title, s.revert, s.time_created, parent.parent_id AS grandparent_id
  FROM session s LEFT JOIN session parent ON parent.id = s.parent_id
  WHERE ${condition} ORDER BY s.time_created, s.id`

/** A sync asks for one session at a time, so that must not cost a look at all the others. */
const sessionRows = (query: Query, sessionIds: ReadonlyArray<string> | undefined): ReadonlyArray<Fields> => {
  if (sessionIds === undefined) return query(sessionsWhere("true"))
  const ownIds = sessionIds.map((id) => id.slice(id.lastIndexOf("/") + 1))
  const rows = query(sessionsWhere("s.id IN (SELECT value FROM json_each(?))"), JSON.stringify(ownIds))
  const wanted = new Set<unknown>(sessionIds)
  return rows.filter(({ id, parent_id }) => wanted.has(sessionIdOf(id, parent_id)))
}

// Any message or part may change in place, later than the session's own time says.
const allStates = `
  SELECT id, parent_id, json_array(
    time_updated, title, revert,
    (SELECT json_array(count(*), sum(time_updated)) FROM message WHERE session_id = s.id),
    (SELECT json_array(count(*), sum(time_updated)) FROM part WHERE session_id = s.id)
  ) AS state
  FROM session s ORDER BY time_created, id`

// Nothing marks a fork. But its copies are older than itself, and the parent has a message of its own from that moment.
const parentOfFork = `
  WITH copied(time) AS (SELECT max(time_created) FROM message WHERE session_id = ?1 AND time_created < ?2)
  SELECT s.id, s.parent_id FROM session s, copied
  WHERE s.time_created <= copied.time
    AND EXISTS (SELECT 1 FROM message WHERE session_id = s.id AND time_created = copied.time)
  ORDER BY s.time_created DESC LIMIT 1`

const messagesOf = function* (sessionId: string, query: Query, warn: Warn): Iterable<Message> {
  const objectIn = ({ id, data }: Fields): ReadonlyArray<Fields> => {
    const value = parseJson(textOf(data) ?? "")
    if (Predicate.isObject(value)) return [{ ...value, id }]
    warn(`the row ${String(id)} is not JSON, and was skipped`)
    return []
  }
  const columns = "id, CAST(data AS TEXT) AS data"
  const rows = query(`SELECT ${columns} FROM message WHERE session_id = ? ORDER BY time_created, id`, sessionId)
  for (const info of rows.flatMap(objectIn)) {
    const parts = query(`SELECT ${columns} FROM part WHERE message_id = ? ORDER BY id`, String(info.id))
    yield { info, parts: parts.flatMap(objectIn) }
  }
}

const readRow = (row: Fields, query: Query, warn: Warn): Draft => {
  const id = String(row.id)
  const revert = fieldsOf(parseJson(textOf(row.revert) ?? ""))
  const info = { ...row, parentID: row.parent_id, revert, time: { created: row.time_created } }
  const draft = readSession(info, messagesOf(id, query, warn), new Dialog(warn))
  const [parent] = draft.dialog.inheritedTurns > 0 ? query(parentOfFork, id, Number(row.time_created)) : []
  return parent === undefined
    ? { ...draft, parentSessionId: sessionIdOf(row.parent_id, row.grandparent_id) }
    : { ...draft, parentSessionId: sessionIdOf(parent.id, parent.parent_id), isParentAtHand: true }
}

/** The SQLite database of opencode 1. */
export const opencodeDatabase: DatabaseFormat<"opencode"> = {
  name: "opencode",
  kind: "database",
  list: Effect.fnUntraced(function* (path) {
    const snapshot = yield* open(path)
    const rows = yield* snapshot((query) => query(allStates))
    return rows.map(({ id, parent_id, state }) => ({
      sessionId: sessionIdOf(id, parent_id) ?? "",
      // A hash, since a stamp is stored, and may outlive the words in a title.
      stamp: createHash("sha256").update(String(state)).digest("hex").slice(0, 24),
    }))
  }, Effect.scoped),
  read: (path, sessionIds, warn) =>
    Stream.unwrap(
      Effect.gen(function* () {
        const snapshot = yield* open(path)
        const chosen = yield* snapshot((query) => sessionRows(query, sessionIds))
        // Kilo Code is built on opencode, and has the same tables.
        const source = /^kilo/i.test(basename(path)) ? "kilo" : "opencode"
        // A snapshot for each session: a long one would keep the app from emptying its journal.
        return Stream.fromArray(chosen).pipe(
          Stream.rechunk(1),
          Stream.mapEffect((row) => snapshot((query) => ({ source, ...readRow(row, query, warn) }))),
        )
      }),
    ),
}
