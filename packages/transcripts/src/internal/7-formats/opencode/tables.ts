// Only these tables are read: the same file holds the person's sign-in tokens.
import * as Predicate from "effect/Predicate"
import type { Warn } from "../../8-dialog/Dialog.ts"
import { type Fields, parseJson, textOf } from "../../fields.ts"
import type { Message } from "./session.ts"
import type { Query } from "./sqlite.ts"
import { fromVersion2 } from "./version2.ts"

/** Where one version of opencode keeps its sessions. */
export interface Tables {
  readonly sessions: string
  readonly messages: string
  /** The columns that are read of each table, other than that of the sessions. */
  readonly content: Readonly<Record<string, ReadonlyArray<string>>>
  readonly messagesOf: (sessionId: string, query: Query, warn: Warn) => Iterable<Message>
}

const sessionColumns = ["id", "parent_id", "directory", "title", "revert", "time_created", "time_updated"]
const messageColumns = ["id", "session_id", "time_created", "time_updated", "data"]
const data = "CAST(data AS TEXT) AS data"

const objectIn = ({ data: json, ...columns }: Fields, warn: Warn): ReadonlyArray<Fields> => {
  const value = parseJson(textOf(json) ?? "")
  if (Predicate.isObject(value)) return [{ ...value, ...columns }]
  warn(`the row ${String(columns.id)} is not JSON, and was skipped`)
  return []
}

const version1: Tables = {
  sessions: "session",
  messages: "message",
  content: { message: messageColumns, part: ["id", "message_id", "session_id", "time_updated", "data"] },
  *messagesOf(sessionId, query, warn) {
    const rows = query(`SELECT id, ${data} FROM message WHERE session_id = ? ORDER BY time_created, id`, sessionId)
    for (const info of rows.flatMap((row) => objectIn(row, warn))) {
      const parts = query(`SELECT id, ${data} FROM part WHERE message_id = ? ORDER BY id`, String(info.id))
      yield { info, parts: parts.flatMap((row) => objectIn(row, warn)) }
    }
  },
}

const version2: Tables = {
  sessions: "session_v2",
  messages: "session_message",
  content: { session_message: [...messageColumns, "type", "seq"] },
  // A row at a time, since each holds its tools' output.
  *messagesOf(sessionId, query, warn) {
    for (const { id } of query("SELECT id FROM session_message WHERE session_id = ? ORDER BY seq", sessionId)) {
      const rows = query(`SELECT id, type, ${data} FROM session_message WHERE id = ?`, String(id))
      yield* rows.flatMap((row) => objectIn(row, warn)).map(fromVersion2)
    }
  },
}

/** The versions whose tables a database has, the oldest first. Version 2 copies those of version 1, and leaves them. */
export const tablesIn = (query: Query): ReadonlyArray<Tables> | "newer" | "another app's" => {
  const columnsOf = (table: string): ReadonlyArray<unknown> =>
    query("SELECT name FROM pragma_table_info(?, 'app')", table).map(({ name }) => name)
  const neededBy = ({ sessions, content }: Tables) => Object.entries({ [sessions]: sessionColumns, ...content })

  const hasVersion1 = neededBy(version1).every(([table]) => columnsOf(table).length > 0)
  const hasVersion2 = columnsOf(version2.sessions).length > 0
  const present = [...(hasVersion1 ? [version1] : []), ...(hasVersion2 ? [version2] : [])]
  if (present.length === 0) return "another app's"
  const isKnown = present.flatMap(neededBy).every(([table, needed]) => {
    const found = columnsOf(table)
    return needed.every((column) => found.includes(column))
  })
  return isKnown ? present : "newer"
}
