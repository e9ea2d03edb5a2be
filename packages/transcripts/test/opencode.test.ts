import { readdirSync, readFileSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { DatabaseSync } from "@photostructure/sqlite"
import * as Effect from "effect/Effect"
import { findSessions } from "forkleaf/transcripts"
import { describe, expect, it, onTestFinished } from "vitest"
import { tempDir } from "../../../test/support/sandbox.ts"
import { fixture, read, readAt } from "./support.ts"

const schema = `
  CREATE TABLE session (id TEXT PRIMARY KEY, parent_id, directory, title, revert, time_created, time_updated);
  CREATE TABLE message (id TEXT PRIMARY KEY, session_id, time_created, time_updated, data);
  CREATE TABLE part (id TEXT PRIMARY KEY, message_id, session_id, time_updated, data);`

const exported = JSON.parse(fixture("opencode/export.json").toString())
const start: number = exported.info.time.created

/** A database that the app has open. `exec` alone is used, since a prepared statement would keep it from closing. */
const app = (journal = "WAL", name = "opencode.db") => {
  const path = join(tempDir(), name)
  const database = new DatabaseSync(path)
  onTestFinished(() => (database.isOpen ? database.close() : undefined))
  database.exec(`PRAGMA journal_mode = ${journal}; PRAGMA synchronous = OFF; ${schema}`)
  const literal = (value: unknown) =>
    value === undefined
      ? "NULL"
      : typeof value === "string"
        ? `'${value.replaceAll("'", "''")}'`
        : JSON.stringify(value)
  const insert = (table: string, ...values: Array<unknown>) =>
    database.exec(`INSERT INTO ${table} VALUES (${values.map(literal).join()})`)
  const add = ({ info, messages }: any) => {
    insert(
      "session",
      info.id,
      info.parentID,
      info.directory,
      info.title,
      JSON.stringify(info.revert),
      info.time.created,
      0,
    )
    for (const {
      info: { id, ...message },
      parts,
    } of messages) {
      insert("message", id, info.id, message.time.created, 0, JSON.stringify(message))
      for (const { id: partId, ...part } of parts) insert("part", partId, id, info.id, 0, JSON.stringify(part))
    }
  }
  add(exported)
  return { path, database, add, insert }
}

const session = (id: string, created: number, prompts: Record<string, number>, more = {}) => ({
  info: { id, time: { created }, ...more },
  messages: Object.entries(prompts).map(([text, time], place) => ({
    info: { id: `${id}-${place}`, role: "user", time: { created: time } },
    parts: [{ id: `${id}-${place}`, type: "text", text }],
  })),
})

const stampsIn = async (path: string) => (await Effect.runPromise(findSessions(path))).map(({ stamp }) => stamp)

it("reads from the database what the export has, while the app is writing", async () => {
  const { path, database } = app()
  database.exec("BEGIN IMMEDIATE; DELETE FROM part")
  expect(await readAt(path)).toEqual(await read(fixture("opencode/export.json")))
})

it.each(["WAL", "DELETE"])("leaves a closed database in %s mode, and its folder, as they were", async (journal) => {
  const { path, database } = app(journal, "open code #1?.db")
  database.close()
  const before = readFileSync(path)
  expect((await readAt(path)).said).toHaveLength(6)
  expect([readdirSync(dirname(path)).length, readFileSync(path).equals(before)]).toEqual([1, true])
})

it("lists sessions by the ids that they are read with, and reads only those asked for", async () => {
  const { path, add } = app()
  add(session("ses_a", start + 10, { A: start + 11 }, { parentID: "ses_gate" }))
  add(session("ses_b", start + 20, { B: start + 21 }, { parentID: "ses_a", title: "Child session - 2026-03-10" }))
  const found = await Effect.runPromise(findSessions(path))
  expect(found.map(({ sessionId }) => sessionId)).toEqual(["ses_gate", "ses_gate/ses_a", "ses_a/ses_b"])
  const { conversations } = await readAt(path, { sessionIds: ["ses_a/ses_b", "gone"] })
  expect(conversations).toMatchObject([{ sessionId: "ses_a/ses_b", parentSessionId: "ses_gate/ses_a" }])
  expect(conversations[0]).not.toHaveProperty("title")
})

it.each([
  "UPDATE part SET time_updated = 5 WHERE id = 'prt_080'",
  "UPDATE part SET time_updated = 5 WHERE id = 'prt_010'",
  "DELETE FROM part WHERE id = 'prt_010'",
  "UPDATE session SET title = 'Other' WHERE id = 'ses_gate'",
  "UPDATE session SET revert = NULL",
])("changes the stamp of that session alone after %j", async (change) => {
  const { path, database, add } = app()
  add(session("ses_other", start + 10, { A: start + 11 }))
  const [changed, other] = await stampsIn(path)
  database.exec(change)
  expect(await stampsIn(path)).toEqual([expect.not.stringContaining(changed!), other])
})

it("gives a fork only its own turns, unless its parent has been deleted", async () => {
  const { path, database, add } = app()
  add(session("ses_fork", start + 60_000, { copied: start + 1000, own: start + 61_000 }))
  const fork = () => readAt(path, { sessionIds: ["ses_fork"] })
  expect((await fork()).conversations).toMatchObject([{ parentSessionId: "ses_gate", turns: [{ content: "own" }] }])
  database.exec("DELETE FROM session WHERE id = 'ses_gate'")
  expect((await fork()).said).toEqual(["user: copied", "user: own"])
})

it("keeps the parts before the one that a session was reverted to", async () => {
  const revert = { messageID: "msg_02", partID: "prt_022" }
  const { said } = await read(JSON.stringify({ ...exported, info: { ...exported.info, revert } }))
  expect(said.slice(1)).toEqual(["assistant: I will read the schedule."])
})

it("skips a row that is not JSON, with a warning", async () => {
  const { path, database } = app()
  database.exec("UPDATE part SET data = '{' WHERE id = 'prt_021'")
  const { said, warnings } = await readAt(path)
  expect([said.length, warnings]).toEqual([5, [expect.stringContaining("prt_021")]])
})

describe("a database that cannot be read says why", () => {
  const failureOf = async (path: string) => {
    const { error } = await readAt(path)
    return `${error?.reason._tag}: ${error?.message}`
  }

  it.each([
    ["CREATE TABLE session_v2 (id)", /^NewerFormat: .*newer opencode\. Update forkleaf/],
    ["ALTER TABLE part DROP COLUMN data", /^NewerFormat: .*newer opencode/],
    ["DROP TABLE part", /^NotUnderstood: .*a SQLite database, but not opencode's/],
    ["BEGIN EXCLUSIVE", /^Locked: .*is locked.*Try again/],
  ])("after %j", async (change, expected) => {
    const { path, database } = app("DELETE")
    database.exec(change)
    expect(await failureOf(path)).toMatch(expected)
  })

  it.each([
    ["opencode.db", /^Damaged: .*malformed/],
    ["places.sqlite", /^NotUnderstood: .*malformed/],
  ])("if %s is damaged", async (name, expected) => {
    const { path, database } = app("DELETE", name)
    database.close()
    writeFileSync(path, readFileSync(path).fill(0xff, 100))
    expect(await failureOf(path)).toMatch(expected)
    expect((await Effect.runPromise(Effect.flip(findSessions(path)))).message).toContain("malformed")
  })

  it("if it comes as a stream", async () => {
    expect((await read(readFileSync(app("DELETE").path))).error?.message).toContain("SQLite database")
  })
})

it("says when the database is Kilo Code's", async () => {
  expect((await readAt(app("WAL", "kilo.db").path)).conversations).toMatchObject([{ source: "kilo" }])
})

describe("version 2", () => {
  const pond = JSON.parse(fixture("opencode/export-2.json").toString())

  /** A database of version 1 that version 2 has opened, with the pond's messages in a session of this id. */
  const upgraded = (id: string) => {
    const { path, database, insert } = app()
    database.exec(`
      CREATE TABLE session_v2 (id TEXT PRIMARY KEY, parent_id, directory, title, revert, time_created, time_updated);
      CREATE TABLE session_message (id TEXT PRIMARY KEY, session_id, type, seq, time_created, time_updated, data);`)
    insert("session_v2", id, undefined, "/garden", pond.info.title, undefined, pond.info.time.created, 0)
    for (const [seq, { id: messageId, type, ...data }] of [...pond.messages.entries()].reverse()) {
      insert("session_message", messageId, id, type, seq, data.time.created, 0, JSON.stringify(data))
    }
    return { path, database }
  }

  it("gives what its export has, with no tables of version 1", async () => {
    const { path, database } = upgraded("ses_pond")
    database.exec("DROP TABLE session; DROP TABLE message; DROP TABLE part")
    const found = await readAt(path)
    expect(found).toEqual(await read(fixture("opencode/export-2.json")))
    expect(found.conversations[0]?.footprint).toEqual({
      cwd: "/garden",
      files: ["pump.ts"],
      commands: ["git commit -am Slow", "ls pond"],
      commits: ["1a2b3c4"],
    })
  })

  it("lists the sessions of both versions, and notices a message that changes in place", async () => {
    const { path, database } = upgraded("ses_pond")
    const [gate, before] = await stampsIn(path)
    database.exec("UPDATE session_message SET time_updated = 5 WHERE id = 'msg_2'")
    expect(await stampsIn(path)).toEqual([gate, expect.not.stringContaining(before!)])
  })

  it("takes a session that both have from the one that changed it last", async () => {
    const { path, database } = upgraded("ses_gate")
    expect((await readAt(path)).conversations).toMatchObject([{ title: "Pond pump" }])
    database.exec("UPDATE session SET time_updated = 5")
    expect((await readAt(path)).conversations).toMatchObject([{ title: exported.info.title }])
  })

  it("drops the whole of a message that was reverted to", async () => {
    const { said } = await read(JSON.stringify({ ...pond, info: { ...pond.info, revert: { messageID: "msg_2" } } }))
    expect(said).toEqual(["user: Slow the pump at night."])
  })
})
