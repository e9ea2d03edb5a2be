// What a harness needs of the record: usage, stale thinking, appends that happen once, and an unfinished step's edits.
import { existsSync, rmSync } from "node:fs"
import { join } from "node:path"
import type { NewEntry } from "forkleaf/git-layer"
import { describe, expect, it } from "vitest"
import { slow } from "../../../test/support/effort.ts"
import { agentsOf, answers, bothForms, calls, family, output, read, say, write } from "./support.ts"

const spent = (input: number): NewEntry => ({
  kind: "model",
  model: "m",
  content: [],
  usage: { input_tokens: input, output_tokens: 1 },
})
const thinks = output({ type: "thinking", thinking: "Hm", signature: "s" }, { type: "text", text: "So." })

describe.each(bothForms)("in %s", (_, makeFamily) => {
  it("usage counts each step once, through compactions, keepers, a resume and a retirement", async () => {
    const { agents, root, fork } = await makeFamily()
    for (const input of [1, 10]) await agents.append(root.id, spent(input))
    const [keeper, resumed] = [await fork("compactor"), await agents.start({ from: root.id })]
    await agents.compact(root.id, { summary: "s", usage: { inputTokens: 100, outputTokens: 1, totalTokens: 101 } })
    // These take the numbers that the compaction freed.
    for (const input of [1000, 10_000]) await agents.append(root.id, spent(input))
    await agents.append(keeper.id, spent(100_000))
    await agents.remove(keeper.id, { force: true })
    const inputs = (await agents.status({ retired: true })).map(({ id, usage }) => [id, usage.inputTokens])
    expect(Object.fromEntries(inputs)).toEqual({ [root.id]: 11_111, [keeper.id]: 100_000, [resumed.id]: 0 })
    expect(await agents.usage(root.id)).toEqual({ inputTokens: 111_111, outputTokens: 6, totalTokens: 111_117 })
    expect((await agents.usage(keeper.id)).inputTokens).toBe(100_000)
  })

  it("thinking is stale up to the last change of the prompt, in this process and in another", slow, async () => {
    const box = await makeFamily()
    const { agents, root, own } = box
    const expectStale = async (id: string, through: number | undefined) => {
      for (const reader of [agents, await agentsOf(box)]) expect((await reader.context(id)).staleThrough).toBe(through)
    }
    await agents.append(root.id, thinks)
    await agents.edit(root, { "work.txt": "" })
    await expectStale(root.id, undefined)
    await expectStale((await agents.start({ from: root.id })).id, undefined)
    await expectStale((await agents.start({ from: root.id, goal: "another" })).id, 3)
    await agents.edit(root, { [`${own}skills/a.md`]: "a" })
    await expectStale(root.id, 4)
    await agents.append(root.id, thinks)
    await expectStale(root.id, 4)
    await agents.compact(root.id, { summary: "s", keep: 1 })
    await agents.append(root.id, thinks)
    await expectStale(root.id, 5)
  })

  it("setAside takes away every kind of edit, and keeps it", async () => {
    const { agents, root, own, git, gitIn, commit, status } = await makeFamily({ a: "a", b: "b", ".gitignore": "log" })
    await agents.edit(root, { [`${own}skills/old.md`]: "old" })
    await agents.append(root.id, calls("c"))
    expect(await agents.setAside(root.id)).toEqual({ paths: [], ref: null })
    const before = git("rev-parse", root.branch)
    write(root.worktree, { a: "twice", "new/c": "c", staged: "s", log: "l" })
    write(root.worktree, { [`${own}skills/old.md`]: "edited", [`${own}skills/new.md`]: "new" })
    gitIn(root.worktree, "add", "staged")
    rmSync(join(root.worktree!, "b"))
    // Where the branch is the record, a commit is on record.
    if (own !== "") commit(root.worktree, { committed: "c" })
    const { paths } = await agents.setAside(root.id, { dryRun: true })
    expect(paths).toEqual(expect.arrayContaining(["a", "b", "new/c", "staged", `${own}skills/new.md`]))

    const { ref } = await agents.setAside(root.id)
    expect([git("rev-parse", root.branch), status(root.worktree)]).toEqual([before, ""])
    const kept = ["a", "b", "log", `${own}skills/old.md`].map((path) => read(root.worktree, path))
    expect(kept).toEqual(["a", "b", "l", "old"])
    expect(["new", `${own}skills/new.md`].filter((path) => existsSync(join(root.worktree!, path)))).toEqual([])
    expect(["a", "new/c", `${own}skills/old.md`].map((path) => git("show", `${ref}:${path}`))).toEqual([
      "twice",
      "c",
      "edited",
    ])
    await agents.append(root.id, answers("c"), { all: true })
    expect((await agents.context(root.id)).skills).toEqual([{ name: "old.md", text: "old" }])
    expect(await agents.audit()).toEqual([])
  })

  it("a key appends once, even after a compaction, and is each agent's own", async () => {
    const { agents, root, fork } = await makeFamily()
    const first = await agents.append(root.id, say("once"), { key: "k\n" })
    await agents.compact(root.id, { summary: "s" })
    expect(await agents.append(root.id, say("once"), { key: "k\n" })).toEqual(first)
    const child = await fork()
    await agents.append(child.id, say("mine"), { key: "k\n" })
    expect([await agents.words(root.id), await agents.words(child.id)]).toEqual([["for the root", "once"], ["mine"]])
  })
})

it("setAside leaves a transfer that has arrived since the last entry", async () => {
  const { agents, root, fork, commit } = await family()
  const child = await fork()
  await agents.edit(child, { taken: "t" })
  await agents.transfer(child.id)
  commit(root.worktree, { later: "l" })
  expect((await agents.setAside(root.id)).paths).toEqual(["later"])
  expect(read(root.worktree, "taken")).toBe("t")
})

it("a summary takes the place of those that it replaces, and of nothing else", async () => {
  const { agents, root } = await family()
  for (const summary of ["one", "two"]) await agents.compact(root.id, { summary })
  await agents.compact(root.id, { summary: "both", replaces: ["001.md", "../goal.md"] })
  const { goal, summaries } = await agents.context(root.id)
  expect([goal, summaries.map(({ text }) => text)]).toEqual(["lead", ["two", "both"]])
  expect([await agents.words(root.id), await agents.audit()]).toEqual([["for the root"], []])
})
