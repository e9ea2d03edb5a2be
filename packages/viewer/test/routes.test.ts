import { rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { MemoryTree } from "forkleaf/memory-tree"
import { linkTo } from "forkleaf/viewer"
import { expect, it } from "vitest"
import { slow } from "../../../test/support/effort.ts"
import { calls, family, write } from "../../git-layer/test/support.ts"
import { hrefTo, linkOf } from "../src/api/links.ts"
import { viewerOf } from "./support.ts"

const turns = [{ role: "user", content: "Water the fern." }]

it.each(["a/b", "..", "a b?c=d#e&f", "100%", "%2F", "語\n", "-"])("a link keeps the id %j", (id) => {
  const link = linkOf(hrefTo("session", id, { mark: [id, "x"], turn: 3, find: "" }))
  expect([link.view, link.id, ...link.params]).toEqual(["session", id, ["mark", id], ["mark", "x"], ["turn", "3"]])
})

it("a link that was typed needs no encoding", () => {
  expect(linkOf("#/session/a/100%?turn=2").id).toBe("a/100%")
})

it("reads filters as the command does, and says what is wrong with one", async () => {
  const { get, archive } = await viewerOf(MemoryTree.layerMemory())
  await archive({ sessionId: "a", project: "/work/shop", turns })
  const list = (filter: Record<string, string>) => get("/api/memory/list", { limit: "9", ...filter })

  expect((await list({ project: "shop", since: "2 weeks ago" })).body).toMatchObject([{ sessionId: "a" }])
  expect((await list({ until: "2001-03" })).body).toEqual([])
  const refusals = { since: "is not a date", commit: "is not a commit", project: 'The memory has "/work/shop"' }
  for (const [name, words] of Object.entries(refusals))
    expect((await list({ [name]: "01/02" })).body).toEqual({
      _tag: "BadInput",
      message: expect.stringContaining(words),
    })
  expect((await get("/api/agents/revision")).body._tag).toBe("NoRepository")
})

it("cuts a diff into its files, whatever they hold or are called", slow, async () => {
  const box = await family({ link: "a file\n", "x.txt": "-- one\n" })
  const child = await box.fork()
  rmSync(join(child.worktree!, "link"))
  symlinkSync("x.txt", join(child.worktree!, "link"))
  const lookAlike = "diff --git a/z b/z\n++ two\rdiff --git a/y b/y\nGIT binary patch\n"
  write(child.worktree, { 'a\n"b': "", logo: "\0\0", "x.txt": lookAlike, "z.txt": "last" })
  await box.agents.edit(child, {})

  const { get } = await viewerOf(MemoryTree.layerMemory(), box)
  expect((await get("/api/agents/diff", { id: child.id })).body.files).toMatchObject([
    { path: 'a\n"b', added: 0, removed: 0 },
    { path: "link", added: 1, removed: 1 },
    { path: "logo", isBinary: true, patch: "" },
    { path: "x.txt", added: 3, removed: 1, isBinary: false },
    { path: "z.txt", added: 1, patch: expect.stringContaining("+last") },
  ])
})

it(
  "compares a root with the branch that it started from, else main or master, and otherwise asks for a branch",
  slow,
  async () => {
    const box = await family()
    const { get } = await viewerOf(MemoryTree.layerMemory(), box)
    const diff = async (query = {}) => (await get("/api/agents/diff", { id: "root", ...query })).body
    expect((await diff()).into).toBe("main")
    box.git("branch", "-m", "master")
    expect((await diff()).into).toBe("master")
    box.git("branch", "-m", "trunk")
    expect(await diff()).toMatchObject({ _tag: "BadInput", message: expect.stringContaining("Name a branch") })
    expect((await diff({ into: "trunk" })).into).toBe("trunk")
  },
)

it("gives the last entries of a dialog, numbered as in the whole", slow, async () => {
  const box = await family()
  const content = [{ type: "text", text: "ok" }]
  await box.agents.append("root", calls("c"))
  await box.agents.append("root", { kind: "tool", content: [{ type: "tool_result", tool_use_id: "c", content }] })
  const { get } = await viewerOf(MemoryTree.layerMemory(), box)
  for (const route of ["context", "history"]) {
    expect((await get(`/api/agents/${route}`, { id: "root", last: "2" })).body).toMatchObject({
      total: 3,
      messages: [
        { number: 2, parts: [{ label: "Calls run" }] },
        { number: 3, parts: [{ label: "Result", text: "ok" }] },
      ],
    })
  }
})

it("an id opens a live agent, else a session, else a retired agent", slow, async () => {
  const box = await family()
  const [archived, removed] = [await box.fork(), await box.fork()]
  const { archive, runtime, agents } = await viewerOf(MemoryTree.layerMemory(), box)
  for (const sessionId of [box.root.id, archived.id, "garden"]) await archive({ sessionId, turns })
  for (const { id } of [archived, removed]) await box.agents.remove(id)
  const open = (id: string) => runtime.runPromise(linkTo(id, agents))

  expect(await open("root")).toMatchObject({ view: "agent", id: box.root.id })
  expect(await open("gard")).toMatchObject({ view: "session", id: "garden" })
  expect(await open(archived.id)).toMatchObject({ view: "session", id: archived.id })
  expect(await open(removed.id)).toMatchObject({ view: "agent", id: removed.id })
  await expect(open("nothing")).rejects.toMatchObject({ _tag: "NodeNotFound" })
})
