import { renameSync, rmSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { DatabaseSync } from "@photostructure/sqlite"
import * as Effect from "effect/Effect"
import { findPlace } from "forkleaf/git-layer"
import { MemoryTree } from "forkleaf/memory-tree"
import { tempDir } from "../../../test/support/sandbox.ts"
import { archive, git, intoMemory, repositoryAt, sessionIn, sync } from "./support.ts"

const test = (name, body) =>
  it.live(name, () =>
    MemoryTree.use((memory) => Effect.gen(() => body(tempDir(), memory))).pipe(Effect.provide(intoMemory())),
  )

const projects = MemoryTree.use((memory) =>
  Effect.map(memory.list(), (all) => Object.fromEntries(all.map(({ sessionId, project }) => [sessionId, project]))),
)

const [shop, store] = ["https://example.com/acme/shop", "https://example.com/acme/store"]

test("a project stays one as it gains, renames and loses its origin, and moves", function* (home, memory) {
  const folder = repositoryAt(join(home, "shop"))
  const changes = [
    ["status"],
    ["remote", "add", "origin", shop],
    ["remote", "set-url", "origin", store],
    ["remote", "rm", "origin"],
  ]
  for (const [at, change] of changes.entries()) {
    git(folder, ...change)
    sessionIn(home, `s${at}`, "shop")
    yield* Effect.andThen(sync(home), memory.seal({ force: true }))
  }
  expect(yield* projects).toEqual({ s0: store, s1: store, s2: store, s3: store })
  expect(yield* memory.resolveProject("acme/shop")).toBe(store)
  for (const project of [folder, shop]) expect(yield* memory.search("heron", { project })).toHaveLength(4)

  // No sync is needed first.
  const moved = join(home, "moved")
  renameSync(folder, moved)
  const project = yield* Effect.flatMap(findPlace({ cwd: moved }), memory.projectAt)
  expect(yield* memory.check).toMatchObject({ problems: [] })
  expect((yield* memory.forgetProject(project)).sessionIds).toHaveLength(4)
})

test("two projects that began as clones of one template stay two, even in one folder", function* (home) {
  for (const [at, origin] of [shop, store].entries()) {
    rmSync(join(home, "app"), { recursive: true, force: true })
    const folder = repositoryAt(join(home, "app"), "https://example.com/templates/app")
    sessionIn(home, `before${at}`, "app")
    yield* sync(home)
    git(folder, "remote", "set-url", "origin", origin)
    sessionIn(home, `after${at}`, "app")
    yield* sync(home)
  }
  expect(yield* projects).toEqual({ before0: shop, after0: shop, before1: store, after1: store })
})

test("a removed worktree is known by where it lay, its branch, or an earlier sighting", function* (home) {
  const folder = repositoryAt(join(home, "shop"), shop)
  git(folder, "worktree", "add", "-q", "../anywhere")
  sessionIn(home, "first", "anywhere")
  yield* sync(home)
  git(folder, "worktree", "remove", "../anywhere")
  const gone = ["anywhere/src", "shop.worktrees/a", "shop-worktrees/b", "worktrees/shop/c", "shop-fix", "shop-front"]
  for (const [at, cwd] of gone.entries()) sessionIn(home, `s${at}`, cwd, ["heron"], { gitBranch: "bugs/fix" })
  yield* sync(home)
  expect(yield* projects).toEqual({
    first: shop,
    s0: shop,
    s1: shop,
    s2: shop,
    s3: shop,
    s4: shop,
    s5: join(home, "shop-front"),
  })
})

test("a file's path in one worktree finds the sessions that edited it in another", function* (home, memory) {
  git(repositoryAt(join(home, "shop")), "worktree", "add", "-q", "../fix")
  for (const folder of ["fix", "blog"]) {
    const edit = { type: "tool_use", id: "e", name: "Edit", input: { file_path: join(home, folder, "src/tax.ts") } }
    sessionIn(home, folder, folder, ["heron", [edit], [{ type: "tool_result", tool_use_id: "e", content: "Done" }]])
  }
  yield* sync(home)
  expect(yield* memory.list({ file: join(home, "shop/src/tax.ts") })).toMatchObject([{ sessionId: "fix" }])
})

test("the first sync joins the projects that were named after folders, with no file left", function* (home) {
  repositoryAt(join(home, "shop"), shop)
  const names = { a: join(home, "shop"), b: join(home, "shop.worktrees/fix"), c: shop, d: join(home, "notes") }
  const turns = [{ role: "user", content: "heron" }]
  yield* archive(Object.entries(names).map(([sessionId, project]) => ({ sessionId, project, turns })))
  yield* sync(home)
  expect(yield* projects).toEqual({ ...names, a: shop, b: shop })
})

it.live("it also joins a project of an earlier release to its renamed origin, but not to a stranger at its path", () =>
  Effect.gen(function* () {
    const home = tempDir()
    const path = join(home, "memory.db")
    const inMemory = Effect.provide(intoMemory(undefined, MemoryTree.layerSqlite({ path })), { local: true })
    const footprint = { files: [], commands: [], commits: [], cwd: repositoryAt(join(home, "shop"), store) }
    const names = { a: shop, b: store, c: "https://example.com/other/blog" }
    const turns = [{ role: "user", content: "heron" }]
    yield* inMemory(
      archive(Object.entries(names).map(([sessionId, project]) => ({ sessionId, project, turns, footprint }))),
    )
    const file = new DatabaseSync(path)
    file.exec("INSERT INTO forkleaf_settings SELECT namespace, 'upgraded_at_key', last_key FROM forkleaf_namespaces")
    file.close()
    expect(yield* inMemory(Effect.andThen(sync(home), projects))).toEqual({ ...names, a: store })
  }),
)
