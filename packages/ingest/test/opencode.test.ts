import { readdirSync, readFileSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, it, onTestFinished } from "@effect/vitest"
import { DatabaseSync } from "@photostructure/sqlite"
import * as Effect from "effect/Effect"
import { claudeSession, save } from "../../../test/e2e/sessions.ts"
import { tempDir } from "../../../test/support/sandbox.ts"
import { intoMemory, said, sync } from "./support.ts"

/** A home with one Claude Code session, and a database that opencode has open, with the sessions `a` and `b`. */
const setUp = (journal = "WAL") => {
  const home = tempDir()
  save(join(home, ".claude/projects/-shop/c.jsonl"), claudeSession("c", ["crane"]))
  const path = save(join(home, ".local/share/opencode/opencode.db"), "")
  const app = new DatabaseSync(path)
  onTestFinished(() => (app.isOpen ? app.close() : undefined))
  app.exec(`PRAGMA journal_mode = ${journal}; PRAGMA synchronous = OFF;
    CREATE TABLE session (id TEXT PRIMARY KEY, parent_id, directory, title, revert, time_created, time_updated);
    CREATE TABLE message (id TEXT PRIMARY KEY, session_id, time_created, time_updated, data);
    CREATE TABLE part (id TEXT PRIMARY KEY, message_id, session_id, time_updated, data);
    CREATE TABLE todo (text);
    INSERT INTO session (id, time_created, time_updated) VALUES ('a', 1e12, 1e12), ('b', 1e12, 1e12)`)

  let time = 1e12
  const say = (session, role, text) => {
    time += 1000
    const message = JSON.stringify({ role, time: { created: time, completed: time } })
    app.exec(`INSERT INTO message VALUES ('m${time}', '${session}', ${time}, ${time}, '${message}');
      INSERT INTO part VALUES ('p${time}', 'm${time}', '${session}', ${time}, '${JSON.stringify({ type: "text", text })}')`)
  }
  say("a", "user", "heron")
  say("b", "user", "ibis")
  return { home, path, app, say }
}

it.effect("reads only the session that changed, though its rows are still in the log", () =>
  Effect.gen(function* () {
    const { home, app, say } = setUp()
    expect(yield* sync(home)).toMatchObject({ statuses: { added: 3 }, changedFiles: 2 })
    expect(yield* sync(home)).toMatchObject({ changedFiles: 0, unchangedFiles: 2 })

    say("a", "assistant", "egr")
    expect(yield* sync(home)).toMatchObject({ statuses: { updated: 1, unchanged: 0 }, changedFiles: 1 })
    // A reply grows in place, and the session's own time does not move.
    app.exec(
      "UPDATE part SET data = replace(data, 'egr', 'egret'), time_updated = time_updated + 1 WHERE data LIKE '%egr%'",
    )
    expect(yield* sync(home)).toMatchObject({ statuses: { updated: 1, unchanged: 0 } })
    expect(yield* said).toEqual({ a: ["heron", "egret"], b: ["ibis"], c: ["crane"] })

    app.exec("INSERT INTO todo VALUES ('Not a conversation')")
    expect(yield* sync(home)).toMatchObject({ changedFiles: 0, unchangedFiles: 2 })
  }).pipe(Effect.provide(intoMemory())),
)

it.effect("leaves the app's folder as it was", () =>
  Effect.gen(function* () {
    const { home, path, app } = setUp()
    app.close()
    const before = readFileSync(path)
    expect(yield* sync(home)).toMatchObject({ statuses: { added: 3 } })
    expect(readdirSync(dirname(path))).toEqual(["opencode.db"])
    expect(readFileSync(path).equals(before)).toBe(true)
  }).pipe(Effect.provide(intoMemory())),
)

/** Each spoils the database, and gives the function that mends it. */
const mishaps = {
  locked: ({ app }) => {
    app.exec("BEGIN EXCLUSIVE")
    return () => app.exec("ROLLBACK")
  },
  newer: ({ app }) => {
    app.exec("CREATE TABLE session_v2 (id)")
    return () => app.exec("DROP TABLE session_v2")
  },
  damaged: ({ path }) => {
    const whole = readFileSync(path)
    writeFileSync(path, whole.subarray(0, 5000))
    return () => writeFileSync(path, whole)
  },
}

it.effect.each(Object.keys(mishaps))("a %s database costs only itself, and is tried again", (mishap) =>
  Effect.gen(function* () {
    const box = setUp("DELETE")
    const mend = mishaps[mishap](box)
    const { failures } = yield* sync(box.home)
    expect(failures.map(({ path, error }) => [path, error.message])).toEqual([
      [box.path, expect.stringContaining(mishap)],
    ])
    expect(yield* said).toEqual({ c: ["crane"] })
    mend()
    expect(yield* sync(box.home)).toMatchObject({ statuses: { added: 2 }, failures: [] })
  }).pipe(Effect.provide(intoMemory())),
)
