import { createHash } from "node:crypto"
import { basename } from "node:path"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { TranscriptError } from "../../../TranscriptError.ts"
import { Dialog, type Warn } from "../../8-dialog/Dialog.ts"
import type { Draft } from "../../8-dialog/transcripts.ts"
import { type Fields, fieldsOf, parseJson, textOf } from "../../fields.ts"
import type { DatabaseFormat } from "../Format.ts"
import { readSession, sessionIdOf } from "./session.ts"
import { openReadOnly, type Query } from "./sqlite.ts"
import { type Tables, tablesIn } from "./tables.ts"

/** A database that cannot be looked into is a failure if its name says that it is opencode's, and else just unknown. */
const unknownUnlessNamed = (error: TranscriptError): TranscriptError => {
  const { input, reason } = error
  if (/opencode|kilo/i.test(basename(input))) return error
  const detail = reason._tag === "Locked" ? "it is a database that is locked" : reason.detail
  return new TranscriptError({ input, reason: { _tag: "NotUnderstood", detail } })
}

const open = Effect.fnUntraced(function* (input: string) {
  const snapshot = yield* Effect.mapError(openReadOnly(input), unknownUnlessNamed)
  const versions = yield* Effect.mapError(snapshot(tablesIn), unknownUnlessNamed)
  if (typeof versions !== "string") return { snapshot, versions }
  if (versions === "newer") {
    const reason = { _tag: "NewerFormat", detail: "its tables are those of a newer opencode" } as const
    return yield* new TranscriptError({ input, reason })
  }
  const reason = { _tag: "NotUnderstood", detail: "it is a SQLite database, but not opencode's" } as const
  return yield* new TranscriptError({ input, reason })
})

interface Session {
  readonly row: Fields
  readonly tables: Tables
}

/** Both versions can be in use on one database. A session that both have is taken from the one that changed it last. */
const sessionsAmong = (
  versions: ReadonlyArray<Tables>,
  rowsOf: (tables: Tables) => ReadonlyArray<Fields>,
): ReadonlyArray<Session> => {
  const all = versions.flatMap((tables) => rowsOf(tables).map((row) => ({ row, tables })))
  const byId = new Map<unknown, Session>()
  for (const session of all) {
    const isOutdated = Number(session.row.time_updated) < Number(byId.get(session.row.id)?.row.time_updated)
    if (!isOutdated) byId.set(session.row.id, session)
  }
  return [...byId.values()]
}

const sessionsWhere = ({ sessions }: Tables, condition: string): string => `
  SELECT s.id, s.parent_id, s.directory, s.title, s.revert, s.time_created, s.time_updated,
    parent.parent_id AS grandparent_id
  FROM ${sessions} s LEFT JOIN ${sessions} parent ON parent.id = s.parent_id
  WHERE ${condition} ORDER BY s.time_created, s.id`

/** A sync asks for one session at a time, so that must not cost a look at all the others. */
const sessionRows = (
  query: Query,
  tables: Tables,
  sessionIds: ReadonlyArray<string> | undefined,
): ReadonlyArray<Fields> => {
  if (sessionIds === undefined) return query(sessionsWhere(tables, "true"))
  const ownIds = sessionIds.map((id) => id.slice(id.lastIndexOf("/") + 1))
  const rows = query(sessionsWhere(tables, "s.id IN (SELECT value FROM json_each(?))"), JSON.stringify(ownIds))
  const wanted = new Set<unknown>(sessionIds)
  return rows.filter(({ id, parent_id }) => wanted.has(sessionIdOf(id, parent_id)))
}

/** Any message or part may change in place, later than the session's own time says. */
const allStates = ({ sessions, content }: Tables): string => {
  const states = Object.keys(content).map(
    (table) => `(SELECT json_array(count(*), sum(time_updated)) FROM ${table} WHERE session_id = s.id)`,
  )
  return `
    SELECT id, parent_id, time_updated, json_array(time_updated, title, revert, ${states.join()}) AS state
    FROM ${sessions} s ORDER BY time_created, id`
}

/** Version 1 does not mark a fork. But its copies are older than itself, and the parent has a message from that moment. */
const parentOfFork = ({ sessions, messages }: Tables): string => `
  WITH copied(time) AS (SELECT max(time_created) FROM ${messages} WHERE session_id = ?1 AND time_created < ?2)
  SELECT s.id, s.parent_id FROM ${sessions} s, copied
  WHERE s.time_created <= copied.time
    AND EXISTS (SELECT 1 FROM ${messages} WHERE session_id = s.id AND time_created = copied.time)
  ORDER BY s.time_created DESC LIMIT 1`

const readRow = ({ row, tables }: Session, query: Query, warn: Warn): Draft => {
  const id = String(row.id)
  const revert = fieldsOf(parseJson(textOf(row.revert) ?? ""))
  const info = { ...row, parentID: row.parent_id, revert, time: { created: row.time_created } }
  const draft = readSession(info, tables.messagesOf(id, query, warn), new Dialog(warn))
  const [parent] = draft.dialog.inheritedTurns > 0 ? query(parentOfFork(tables), id, Number(row.time_created)) : []
  return parent === undefined
    ? { ...draft, parentSessionId: sessionIdOf(row.parent_id, row.grandparent_id) }
    : { ...draft, parentSessionId: sessionIdOf(parent.id, parent.parent_id), isParentAtHand: true }
}

/** The SQLite database of opencode, and of Kilo Code, which is built on it. */
export const opencodeDatabase: DatabaseFormat<"opencode"> = {
  name: "opencode",
  kind: "database",
  list: Effect.fnUntraced(function* (path) {
    const { snapshot, versions } = yield* open(path)
    const sessions = yield* snapshot((query) => sessionsAmong(versions, (tables) => query(allStates(tables))))
    return sessions.map(({ row }) => ({
      sessionId: sessionIdOf(row.id, row.parent_id) ?? "",
      // A hash, since a stamp is stored, and may outlive the words in a title.
      stamp: createHash("sha256").update(String(row.state)).digest("hex").slice(0, 24),
    }))
  }, Effect.scoped),
  read: (path, sessionIds, warn) =>
    Stream.unwrap(
      Effect.gen(function* () {
        const { snapshot, versions } = yield* open(path)
        const chosen = yield* snapshot((query) =>
          sessionsAmong(versions, (tables) => sessionRows(query, tables, sessionIds)),
        )
        const source = /^kilo/i.test(basename(path)) ? "kilo" : "opencode"
        // A snapshot for each session: a long one would keep the app from emptying its journal.
        return Stream.fromArray(chosen).pipe(
          Stream.rechunk(1),
          Stream.mapEffect((session) => snapshot((query) => ({ source, ...readRow(session, query, warn) }))),
        )
      }),
    ),
}
