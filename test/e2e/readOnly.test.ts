import { spawnSync } from "node:child_process"
import { chmodSync, copyFileSync, mkdirSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { DatabaseSync } from "@photostructure/sqlite"
import { expect, it, onTestFinished } from "vitest"
import { root, tempDir } from "../support/sandbox.ts"

// Modes do not stop root, so root first loads everything, and then becomes nobody.
const reader = `
  import "@photostructure/sqlite"
  import * as Effect from "effect/Effect"
  import * as Stream from "effect/Stream"
  import { MemoryTree } from "forkleaf/memory-tree"
  const open = (path, use) => Effect.runPromise(Effect.provide(MemoryTree.use(use), MemoryTree.layerSqlite({ path })))
  await open(":memory:", () => Effect.void)
  if (process.getuid() === 0) process.setuid(65534)
  const failure = (effect) => Effect.map(Effect.flip(effect), ({ reason, message }) => reason._tag + ": " + message)
  const results = []
  for (const path of process.argv.slice(1)) {
    results.push(await open(path, (memory) => Effect.all({
      hits: Effect.map(memory.search("cafe"), (hits) => hits.length),
      turns: Effect.map(memory.read("grown"), (leaf) => leaf.turnCount),
      others: Effect.map(
        Effect.all([memory.list({ file: "a.ts" }), memory.search("ETRY", { exact: true }), memory.exclusions, memory.brief(), memory.stats, memory.check]),
        ([listed, exact, rules, brief, stats, check]) => [listed, exact.length, rules, brief.length > 0, stats.sessions, check.problems],
      ),
      lines: Stream.runCount(memory.export),
      bookmarks: Effect.map(memory.bookmarks("late"), (found) => found.size),
      write: failure(memory.forget("grown")),
    })))
  }
  console.log(JSON.stringify(results))
`

it.skipIf(process.platform === "win32")("a read-only store is read whole, refuses a write, and gains no file", () => {
  const base = tempDir()
  chmodSync(base, 0o755)
  const live = join(base, "live.db")
  copyFileSync(join(root, "test/fixtures/memory-format-1.db"), live)
  const writer = new DatabaseSync(live)
  writer.exec("PRAGMA journal_mode = WAL; INSERT INTO forkleaf_bookmarks VALUES ('default', 'k', 'late', '1')")

  const copy = (endings: Array<string>) => (path: string) =>
    endings.forEach((ending) => copyFileSync(live + ending, path + ending))
  const kinds = [
    { make: copy([""]), bookmarks: 0 },
    { make: copy(["", "-wal"]), bookmarks: 1 },
    { make: copy(["", "-wal", "-shm"]), bookmarks: 1 },
    { make: (path: string) => writer.exec(`VACUUM INTO '${path}'`), bookmarks: 1 },
  ]
  const modes = [
    { file: 0o444, folder: 0o555 },
    { file: 0o444, folder: 0o777 },
    { file: 0o666, folder: 0o555 },
  ]
  const cases = kinds.flatMap((kind) => modes.map((mode) => ({ ...kind, ...mode })))
  const folders = cases.map(({ make, file, folder }, index) => {
    const dir = join(base, `a ?#%41 ${index}`)
    mkdirSync(dir)
    make(join(dir, "m.db"))
    for (const name of readdirSync(dir)) chmodSync(join(dir, name), name === "m.db" ? file : 0o444)
    chmodSync(dir, folder)
    onTestFinished(() => chmodSync(dir, 0o755))
    return dir
  })
  writer.close()

  const files = () => folders.map((dir) => readdirSync(dir))
  const before = files()
  const args = ["--input-type=module", "-e", reader, ...folders.map((dir) => join(dir, "m.db"))]
  const { stdout, stderr } = spawnSync(process.execPath, args, { cwd: root, encoding: "utf8" })
  expect(stderr).toBe("")
  const others = [[], 1, [], true, 54, []]
  const write = expect.stringMatching(/^AccessDenied: .*read-only/)
  expect(JSON.parse(stdout)).toEqual(
    cases.map(({ bookmarks }) => ({ hits: 1, turns: 2, others, lines: 55, bookmarks, write })),
  )
  expect(files()).toEqual(before)
})
