import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { DatabaseSync } from "@photostructure/sqlite"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { MemoryTree } from "forkleaf/memory-tree"
import { layerPostgres } from "forkleaf/memory-tree/postgres"
import { afterAll, beforeAll, vi } from "vitest"
import { postgresBin, startPostgres } from "../../../test/support/postgres.mjs"
import { tempDir } from "../../../test/support/sandbox.ts"
import { openSqlite } from "../src/internal/sqlite/openSqlite.ts"
import { layerOver } from "../src/MemoryTree.ts"
import { archive, archiveMany, chat, found, problems, using } from "./suite/support.ts"

const storeError = (reason: string, words: string) => ({
  _tag: "StoreError",
  reason: { _tag: reason },
  message: expect.stringContaining(words),
  cause: { _tag: "SqlError" },
})

/** With one session stored: both kinds of write fail with `error`, and the memory still reads as it did. */
const expectWritesToFail = Effect.fnUntraced(function* (error: ReturnType<typeof storeError>) {
  expect(yield* Effect.flip(archiveMany(1, {}, "new"))).toMatchObject({
    _tag: "SinkError",
    kind: error.reason._tag,
    cause: error,
  })
  expect(yield* Effect.flip(MemoryTree.use((memory) => memory.forget("s0")))).toMatchObject(error)
  expect([yield* found("topics0x"), yield* found("topicnew0x"), yield* problems]).toEqual([["s0"], [], []])
})

describe("on SQLite", () => {
  const newStore = (path = join(tempDir(), "memory.db")) => ({
    path,
    layer: () => MemoryTree.layerSqlite({ path }),
    tamper: () => {},
  })

  it.effect("a read-only file is AccessDenied", () =>
    Effect.gen(function* () {
      const store = newStore()
      yield* using(store)(archiveMany(1))
      // A file's mode does not stop root, but SQLite will only read a file whose header has a later write version.
      const WRITE_VERSION = 18
      writeFileSync(store.path, readFileSync(store.path).fill(3, WRITE_VERSION, WRITE_VERSION + 1))
      yield* using(store)(expectWritesToFail(storeError("AccessDenied", "readonly")))
    }),
  )

  it.effect("a file that may not grow is Full", () => {
    const store = newStore()
    const openFull = () => Effect.tap(openSqlite(store.path), ({ sql }) => sql`PRAGMA store.max_page_count = 1`)
    return Effect.gen(function* () {
      yield* using(store)(archiveMany(1))
      const full = using({ ...store, layer: () => layerOver(Effect.succeed({}), openFull) })
      const error = yield* Effect.flip(full(archive("big", chat("Many words. ".repeat(10_000)))))
      expect(error).toMatchObject({ _tag: "SinkError", kind: "Full", cause: storeError("Full", "no room") })
      expect(yield* using(store)(Effect.all([found("words"), problems]))).toEqual([[], []])
    })
  })

  it.effect("a lock that is held for minutes is Unavailable", () => {
    const store = newStore()
    return Effect.gen(function* () {
      yield* archiveMany(1)
      const writer = new DatabaseSync(store.path)
      writer.exec("BEGIN IMMEDIATE")
      let minutes = 0
      const clock = vi.spyOn(performance, "now").mockImplementation(() => 60_000 * minutes++)
      yield* Effect.ensuring(
        expectWritesToFail(storeError("Unavailable", "another process has been writing")),
        Effect.sync(() => [clock.mockRestore(), writer.close()]),
      )
    }).pipe(using(store))
  })

  it.effect("the children of nothing are NodeNotFound", () =>
    Effect.gen(function* () {
      const error = yield* Effect.flip(MemoryTree.use((memory) => memory.children("nobody")))
      expect(error).toMatchObject({ _tag: "NodeNotFound", id: "nobody", message: expect.stringContaining('"nobody"') })
    }).pipe(using(newStore())),
  )
})

describe.skipIf(!postgresBin)("on PostgreSQL", () => {
  let server: Awaited<ReturnType<typeof startPostgres>>
  beforeAll(async () => void (server = await startPostgres()))
  afterAll(() => server.remove())

  const storeAt = (url: string) => ({
    layer: () => layerPostgres({ url: Redacted.make(url) }),
    tamper: (statement: string) => server.psql(url, statement),
  })

  /** The URL of a database with one session, after `statements` have run in it. */
  const prepared = Effect.fnUntraced(function* (statements: string) {
    const url = server.createDatabase()
    yield* using(storeAt(url))(archiveMany(1))
    server.psql(url, statements.replace("$database", new URL(url).pathname.slice(1)))
    return url
  })

  it.live("a role that may only read is AccessDenied", () =>
    Effect.gen(function* () {
      const url = yield* prepared(`CREATE ROLE reader LOGIN PASSWORD '${server.password}' IN ROLE pg_read_all_data`)
      const asReader = storeAt(url.replace("//forkleaf:", "//reader:"))
      yield* using(asReader)(expectWritesToFail(storeError("AccessDenied", "permission denied")))
    }),
  )

  it.live("a read-only database is AccessDenied", () =>
    Effect.gen(function* () {
      const url = yield* prepared("ALTER DATABASE $database SET default_transaction_read_only = on")
      yield* using(storeAt(url))(expectWritesToFail(storeError("AccessDenied", "read-only transaction")))
    }),
  )

  it.live("a server that reports a full disk is Full", () =>
    Effect.gen(function* () {
      const url = yield* prepared(`
        CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
        CREATE TRIGGER no_room BEFORE INSERT OR UPDATE OR DELETE ON forkleaf_nodes EXECUTE FUNCTION no_room()`)
      yield* using(storeAt(url))(expectWritesToFail(storeError("Full", "no room to write")))
    }),
  )
})
