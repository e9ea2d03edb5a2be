// status, compact, checkout and exclusively.
import { existsSync, rmSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it, vi } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { slow } from "../../../test/support/effort.ts"
import { agentsOf, answers, bothForms, calls, family, oldFamily, output, read, say, write } from "./support.ts"

const reply = (text: string) => output({ type: "text", text })

describe("status", () => {
  it("follows a conversation, and a keeper's starts after what it inherited", slow, async () => {
    const { agents, fork, git } = await family()
    const { id, record } = await fork()
    const states = [(await agents.status(id)).state]
    for (const entry of [say("go"), calls("a"), say("meanwhile"), answers("a"), reply("done"), calls("b")]) {
      await agents.append(id, entry)
      states.push((await agents.status(id)).state)
    }
    expect(states).toEqual(["new", "waiting", "pending", "pending", "waiting", "answered", "pending"])
    const keeper = await agents.fork(id, { goal: "g", role: "compactor" })
    expect((await agents.status(keeper.id)).state).toBe("new")
    expect((await agents.status(id)).updatedAt.epochMilliseconds).toBe(
      Number(git("log", "-1", "--format=%at", record)) * 1000,
    )
  })

  it("names uncommitted and untransferred files, as remove would", slow, async () => {
    const { agents, root, fork, git, gitIn } = await family()
    const [fresh, continued, reworded, reverted, updated] = [
      await fork(),
      await fork(),
      await fork(),
      await fork(),
      await fork(),
    ]
    await agents.edit(fresh, { fresh: "1", "a.txt": "tried" })
    await agents.edit(fresh, { "a.txt": "a\n" })
    write(fresh.worktree, { draft: "" })
    for (const [name, agent] of Object.entries({ continued, reworded })) {
      await agents.edit(agent, { [name]: "1" })
      await agents.transfer(agent.id)
    }
    gitIn(root.worktree, "commit", "--amend", "-m", "Mine")
    await agents.edit(continued, { more: "1" })
    await agents.update(updated.id)
    const untransferred = async () => {
      const all = await agents.status()
      return [fresh, continued, reworded, reverted, updated].map(
        ({ id }) => all.find((one) => one.id === id)!.untransferred,
      )
    }
    expect(await untransferred()).toEqual([["fresh"], ["more"], [], [], []])
    await agents.edit(reverted, { reverted: "1" })
    await agents.transfer(reverted.id)
    gitIn(root.worktree, "revert", "--no-edit", "HEAD")
    git("branch", "backup", fresh.branch)
    expect((await untransferred()).slice(1)).toEqual([["more"], [], ["reverted"], []])
    expect(await agents.status(fresh.id)).toMatchObject({ role: "worker", uncommitted: ["draft"] })

    await agents.remove(reworded.id)
    const retiredIn = (all: ReadonlyArray<{ id: string; retired: boolean }>) =>
      all.filter(({ retired }) => retired).map(({ id }) => id)
    expect([retiredIn(await agents.status()), retiredIn(await agents.status({ retired: true }))]).toEqual([
      [],
      [reworded.id],
    ])
  })
})

describe("compact", () => {
  it.each(bothForms)(
    "keeps the newest entries, open calls and whole pairs, and history keeps all, in %s",
    async (_, make) => {
      const { agents, root, status, own } = await make()
      for (const entry of [calls("open"), reply("old"), calls("a"), answers("a"), say("newest")])
        await agents.append(root.id, entry)
      const words = await agents.words(root.id)
      expect(await agents.compact(root.id, { summary: "in short", keep: 2 })).toMatchObject({
        path: `${own}summary/001.md`,
        removed: [`${own}messages/001-user.md`, `${own}messages/003-m.json`],
        leftOut: [`${own}messages/002-m.json`, `${own}messages/004-m.json`],
      })
      await agents.compact(root.id, { summary: "shorter", through: 5 })
      expect(await agents.context(root.id)).toMatchObject({
        summaries: [{ text: "in short" }, { text: "shorter" }],
        transcript: [{ seq: 2 }, { seq: 6 }],
      })
      expect([await agents.words(root.id), await agents.audit(), status(root.worktree)]).toEqual([words, [], ""])
      expect((await agents.transfer(root.id, { into: "main" })).leftOut).toEqual([])
      for (const options of [{ summary: " " }, { summary: "s", keep: -1 }])
        await expect(agents.compact(root.id, options)).rejects.toMatchObject({ _tag: "InvalidRequest" })
    },
  )
})

describe("a new worktree", () => {
  it("gets the ignored files that .worktreeinclude names, from its parent if it has one", async () => {
    const box = await family({ ".gitignore": ".env*\nbuild/\n", ".worktreeinclude": ".env\n*.key\nconfig/\n" })
    write(box.repo, {
      ".env": "main",
      "app/.env": "nested",
      ".env.other": "",
      "build/x": "",
      "loose.key": "not ignored",
    })
    const root = await box.agents.start({ goal: "g" })
    const has = (dir: string | null) =>
      [".env", "app/.env", ".env.other", "build/x", "loose.key"].filter((path) => existsSync(join(dir!, path)))
    expect([has(root.worktree), box.status(root.worktree)]).toEqual([[".env", "app/.env"], ""])
    write(root.worktree, { ".env": "the parent's" })
    expect(read((await box.agents.fork(root.id, { goal: "g" })).worktree, ".env")).toBe("the parent's")
  })

  it("is made by checkout, where there was none or it was deleted, but never over other files", async () => {
    const { agents, root, status, repo } = await family()
    const bare = await agents.fork(root.id, { goal: "help", worktree: false })
    const worktree = join(`${repo}.agents`, bare.id)
    write(worktree, { precious: "" })
    await expect(agents.checkout(bare.id)).rejects.toMatchObject({
      _tag: "InvalidRequest",
      reason: { _tag: "AlreadyExists" },
    })
    for (let round = 0; round < 2; round++) {
      rmSync(worktree, { recursive: true })
      expect(await agents.checkout(bare.id)).toEqual({ worktree })
      expect([read(worktree, "a.txt"), status(worktree)]).toEqual(["a\n", ""])
    }
    write(worktree, { "a.txt": "uncommitted" })
    await agents.checkout(bare.id)
    expect(read(worktree, "a.txt")).toBe("uncommitted")
  })

  it("lets agents go on, on another machine, after the fetch that the manual gives", slow, async () => {
    const box = await family()
    const [child, done] = [await box.fork(), await box.fork()]
    await box.agents.edit(child, { "a.txt": "first" })
    await box.agents.transfer(child.id)
    await box.agents.append(done.id, say("of the retired one"))
    await box.agents.remove(done.id)
    const clone = join(box.home, "elsewhere")
    box.git("clone", "-q", "--single-branch", box.repo, clone)
    box.gitIn(clone, "fetch", "origin", "refs/heads/agents/*:refs/heads/agents/*", "refs/forkleaf/*:refs/forkleaf/*")

    const agents = await agentsOf(box, { repo: clone })
    expect(await agents.words(done.id)).toEqual(["of the retired one"])
    await agents.edit({ ...child, ...(await agents.checkout(child.id)) }, { "a.txt": "second" })
    await agents.transfer(child.id)
    await agents.transfer("root", { into: "main" })
    expect([read(clone, "a.txt"), await agents.audit()]).toEqual(["second", []])
  })
})

it("an agent has one runner at a time, and an append can insist on the tip that it saw", async () => {
  const { agents, root } = await family()
  const events: Array<string> = []
  let finish = () => {}
  const hold = Effect.promise(() => new Promise<void>((resolve) => ((finish = resolve), events.push("first"))))
  const first = agents.exclusively(root.id, hold)
  await vi.waitUntil(() => events.length > 0, 30_000)
  const second = agents.exclusively(
    "root",
    Effect.sync(() => events.push("second")),
  )
  await expect(agents.exclusively(root.id, Effect.void, { wait: false })).rejects.toMatchObject({
    _tag: "InvalidRequest",
    reason: { _tag: "AgentBusy" },
  })

  const { commit: after } = await agents.get(root.id)
  await agents.append(root.id, reply("one"), { after })
  await expect(agents.append(root.id, reply("two"), { after })).rejects.toMatchObject({
    _tag: "InvalidRequest",
    reason: { _tag: "TipMoved" },
  })
  events.push("ends")
  finish()
  await Promise.all([first, second])
  expect(events).toEqual(["first", "ends", "second"])
})

it("where the record is the branch, history sees what was done to entries between appends", async () => {
  const { agents, root, commit } = await oldFamily()
  await agents.append(root.id, say("two"))
  await agents.edit(root, { "messages/002-user.md": "corrected", "messages/003-user.md": "by hand" })
  await agents.compact(root.id, { summary: "s" })
  await agents.append(root.id, say("number reused"))
  commit(root.worktree, { "messages/002-user.md": "plain git" })
  await agents.append(root.id, say("last"))
  const edited = `edited by ${root.id}`
  expect(await agents.words(root.id)).toEqual([
    "for the root",
    "corrected",
    "by hand",
    edited,
    "number reused",
    "plain git",
    "last",
  ])
})
