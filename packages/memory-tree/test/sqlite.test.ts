import { execFileSync } from "node:child_process"
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { DatabaseSync } from "@photostructure/sqlite"
import * as Effect from "effect/Effect"
import { MemoryTree } from "forkleaf/memory-tree"
import { afterAll } from "vitest"
import { openSqlite } from "../src/internal/sqlite/openSqlite.ts"
import { behavesAsAMemoryTree } from "./suite/index.ts"
import { searchesByMeaning } from "./suite/meaning.ts"
import { archiveWith } from "./suite/privacy.ts"
import { save, secret } from "./suite/redacting.ts"
import { archive, archiveMany, chat, found, using, walkedSessions } from "./suite/support.ts"

const root = mkdtempSync(join(tmpdir(), "forkleaf-"))
afterAll(() => rmSync(root, { recursive: true }))

const newStore = (path = join(mkdtempSync(join(root, "store-")), "new", "memory.db")) => ({
  path,
  layer: (options = {}) => MemoryTree.layerSqlite({ path, ...options }),
  tamper: (statement: string) => {
    const database = new DatabaseSync(path)
    database.exec(statement)
    database.close()
  },
})

/** Read by another process: closing a file here would drop this process's locks on it. */
const filesWith = (word: string, path: string) => {
  const script = `for (const f of process.argv.slice(1)) if (fs.readFileSync(f).includes("${word}")) console.log(f)`
  const files = readdirSync(dirname(path)).map((name) => join(dirname(path), name))
  return execFileSync(process.execPath, ["-e", script, ...files], { encoding: "utf8" })
    .split("\n")
    .filter(Boolean)
}

const refusal = (path: string) => Effect.flip(using(newStore(path))(Effect.void))

behavesAsAMemoryTree(newStore)
searchesByMeaning(newStore)

describe("the SQLite file", () => {
  it.effect("is made on first use, for its owner alone", () => {
    const store = newStore()
    return Effect.gen(function* () {
      yield* archiveMany(1)
      const modes = [dirname(store.path), store.path, `${store.path}-wal`].map((path) => statSync(path).mode & 0o777)
      expect(modes).toEqual([0o700, 0o600, 0o600])
    }).pipe(using(store))
  })

  it.effect("grows in line with the text of a chat that is saved after every reply", () =>
    Effect.gen(function* () {
      const said = Array.from({ length: 400 }, (_, turn) =>
        `Turn ${turn} says that the quick fox is by gate ${turn}. `.repeat(10),
      )
      const sizeAfter = Effect.fnUntraced(function* (saves: number) {
        const store = newStore()
        const save = (replies: number) =>
          archive("s", [{ role: "system", content: `Minute ${replies}.` }, ...chat(...said.slice(0, replies * 2))])
        yield* using(store)(
          Effect.forEach(
            Array.from({ length: saves }, (_, index) => index + 1),
            save,
          ),
        )
        return statSync(store.path).size
      })
      expect((yield* sizeAfter(200)) - (yield* sizeAfter(1))).toBeLessThan(said.join("").length * 3)
    }),
  )

  it.effect("holds no byte of a forgotten word, and says so when a reader delays that", () => {
    const store = newStore()
    return Effect.gen(function* () {
      const memory = yield* MemoryTree
      for (const word of ["zyxquark", "vortumnal"]) {
        yield* archive(word.toUpperCase(), chat(`About ${word}`), { title: `${word} notes` })
        yield* archiveMany(60, {}, word[0])
        yield* archive(word.toUpperCase(), chat(`About ${word}`, `${word} `.repeat(3000)))
      }
      yield* memory.seal({ force: true })
      expect(filesWith("zyxquark", store.path)).not.toEqual([])
      expect(yield* memory.forget("ZYXQUARK")).toEqual({ sessionIds: ["ZYXQUARK"], erased: true })
      expect(filesWith("zyxquark", store.path)).toEqual([])

      const reader = new DatabaseSync(store.path)
      reader.exec("BEGIN; SELECT count(*) FROM forkleaf_nodes")
      expect(yield* memory.forget("VORTUMNAL")).toMatchObject({ erased: false })
      expect(yield* found("vortumnal")).toEqual([])
      reader.close()
      expect(yield* memory.forget("VORTUMNAL")).toEqual({ sessionIds: [], erased: true })
      expect(filesWith("vortumnal", store.path)).toEqual([])
    }).pipe(using(store))
  })

  it.effect.each(["redact", "forget", "forgetProject"])("holds no byte of titles and footprints after %s", (method) => {
    const store = newStore()
    return Effect.gen(function* () {
      const memory = yield* MemoryTree
      yield* archive("s", chat("Start"), { project: "shop" })
      yield* Effect.all([archiveWith("zyxquark"), archiveMany(3, { project: "shop" }), archiveMany(3, {}, "t")])
      yield* memory.seal({ force: true })
      expect(filesWith("zyxquark", store.path)).not.toEqual([])
      const argument = { redact: "zyxquark", forget: "s", forgetProject: "shop" }[method]
      expect(yield* memory[method](argument)).toMatchObject({ erased: true })
      if (method === "redact") yield* archiveWith("zyxquark")
      expect(filesWith("zyxq", store.path)).toEqual([])
    }).pipe(using(store))
  })

  it.effect("holds no byte of a secret that was redacted later, once it is closed", () =>
    Effect.gen(function* () {
      const store = newStore()
      const said = [`${"Pad ".repeat(5000)}API_KEY=${secret} ${"pad ".repeat(5000)}`, `API_KEY=${secret}`]
      yield* using(store)(Effect.andThen(save(false, said), archiveMany(60)))
      expect(filesWith(secret, store.path)).toEqual([store.path])
      yield* using(store)(save(true, said))
      expect(filesWith(secret, store.path)).toEqual([])
    }),
  )

  it.effect("is closed with its Layer, and then holds everything by itself, even while another has it open", () =>
    Effect.gen(function* () {
      const store = newStore()
      const sessionsInCopy = Effect.suspend(() => {
        const copy = newStore(join(mkdtempSync(join(root, "copy-")), "copy.db"))
        execFileSync("cp", [store.path, copy.path])
        return using(copy)(walkedSessions)
      })
      yield* using(store)(archiveMany(1))
      expect([readdirSync(dirname(store.path)), yield* sessionsInCopy]).toEqual([["memory.db"], ["s0"]])
      const whileOpen = Effect.andThen(using(store)(archiveMany(2)), sessionsInCopy)
      expect(yield* using(store)(whileOpen)).toEqual(["s0", "s1"])
      expect(readdirSync(dirname(store.path))).toEqual(["memory.db"])
    }),
  )

  it.effect("is out of reach of a service whose Layer has closed, as is the next store", () =>
    Effect.gen(function* () {
      const closed = yield* using(newStore())(MemoryTree.useSync((memory) => memory))
      const late = Effect.andThen(archiveMany(1), Effect.flip(closed.search("topics0x")))
      expect((yield* using(newStore())(late)).reason).toEqual({ _tag: "Closed" })
    }),
  )

  it.effect("is synced in full at each commit, and takes every table that is made", () =>
    Effect.gen(function* () {
      const { sql } = yield* openSqlite(newStore().path)
      const settings = yield* Effect.all([
        sql`PRAGMA fullfsync`,
        sql`PRAGMA store.synchronous`,
        sql`PRAGMA store.journal_mode`,
      ])
      expect(settings.flat()).toEqual([{ fullfsync: 1 }, { synchronous: 2 }, { journal_mode: "wal" }])
      expect((yield* Effect.flip(sql`CREATE TABLE astray (name)`))._tag).toBe("SqlError")
    }),
  )

  it.effect("can be open twice in one process", () => {
    const store = newStore()
    return Effect.gen(function* () {
      yield* Effect.forEach(["a", "b", "c"], (prefix) => using(store)(archiveMany(60, {}, prefix)), { concurrency: 3 })
      expect(yield* using(store)(MemoryTree.use((memory) => memory.check))).toMatchObject({
        sessions: 180,
        summaries: 3,
        problems: [],
      })
    })
  })

  it.effect("is refused, and left as it is, if it is newer, someone else's, or no database", () =>
    Effect.gen(function* () {
      const [newer, foreign, text] = [newStore(), newStore(join(root, "foreign.db")), newStore(join(root, "notes.txt"))]
      yield* using(newer)(archiveMany(1))
      newer.tamper("PRAGMA user_version = 99")
      foreign.tamper("CREATE TABLE accounts (name)")
      writeFileSync(text.path, "Buy milk\n".repeat(100))
      for (const [{ path }, reason] of [
        [newer, "NewerFormat"],
        [foreign, "NotAStore"],
        [text, "NotAStore"],
      ] as const) {
        const before = readFileSync(path)
        expect(yield* refusal(path)).toMatchObject({ _tag: "StoreError", store: path, reason: { _tag: reason } })
        expect(readFileSync(path).equals(before)).toBe(true)
      }
      expect((yield* refusal(newer.path)).message).toContain("format 99")
      for (const path of [root, join(text.path, "memory.db"), "nul\0"])
        expect((yield* refusal(path)).reason._tag).toBe("CannotOpen")
    }),
  )
})
