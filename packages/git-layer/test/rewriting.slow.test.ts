// What a transfer brings after a person has changed the history that it builds on.
import { rmSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { describe, expect, it } from "@effect/vitest"
import { agentsOf, type Files, read, repository, write } from "./support.ts"

const lines = (changed: Record<number, string> = {}) =>
  Array.from({ length: 12 }, (_, n) => `${changed[n] ?? `line ${n}`}\n`).join("")

/** A root on `main`, and a `release` that parted from `main` before its last commit. */
const shop = async () => {
  const box = repository({ "a.txt": lines(), "b.txt": "b\n" })
  box.git("branch", "release")
  box.commit(box.repo, { "feature.txt": "", "a.txt": lines({ 11: "feature" }) })
  const agents = await agentsOf(box)
  const agent = await agents.start({ goal: "g" })
  const edit = (files: Files, ...deleted: Array<string>) => {
    for (const path of deleted) rmSync(join(agent.worktree!, path))
    return agents.edit(agent, files)
  }
  const transfer = async (into = "main", answer = {}) => (await agents.transfer(agent.id, { into, ...answer })).paths
  const show = (name: string) => `${box.git("show", name)}\n`
  return { ...box, agents, agent, edit, transfer, show }
}

const onMain = (changed: Record<number, string> = {}) => lines({ 11: "feature", ...changed })

type Shop = Awaited<ReturnType<typeof shop>>

const squash = ({ git }: Shop, ...message: Array<string>) => {
  git("reset", "--soft", "HEAD~")
  git("commit", "--amend", ...message)
}

/** Each leaves `main` with line 8 as "person" and the transfer in it. */
const habits: Record<string, (box: Shop) => void> = {
  "is reworded": ({ git }) => git("commit", "--amend", "-m", "Mine"),
  "is squashed into the commit before": (box) => squash(box, "--no-edit"),
  "is rebased and reworded": (box) => {
    box.git("commit", "--amend", "-m", "Mine")
    box.git("switch", "-c", "upstream", "main~2")
    box.commit(box.repo, { "a.txt": onMain({ 6: "upstream" }) })
    box.git("rebase", "upstream", "main")
    box.commit(box.repo, { "a.txt": read(box.repo, "a.txt").replace("upstream", "line 6") })
  },
  "comes through a pull request": ({ git }) => {
    git("branch", "request")
    git("reset", "--hard", "HEAD~")
    git("merge", "--no-ff", "request")
  },
  "comes through a squashed pull request": ({ git }) => {
    git("branch", "request")
    git("reset", "--hard", "HEAD~")
    git("merge", "--squash", "request")
    git("commit", "-m", "Squashed")
  },
  "is reverted": ({ git }) => git("revert", "--no-edit", "HEAD"),
  "is reverted under another message": ({ git }) => {
    git("revert", "--no-edit", "HEAD")
    git("commit", "--amend", "-m", "Not yet")
  },
  "is reverted and put back": ({ git }) => {
    git("revert", "--no-edit", "HEAD")
    git("revert", "--no-edit", "HEAD")
  },
  "is dropped": ({ git }) => git("reset", "--hard", "HEAD~"),
  "loses a file by an amend": ({ git }) => {
    git("rm", "-q", "new.txt")
    git("commit", "--amend", "--no-edit")
  },
}

const takeOut = new Set(["is reverted", "is reverted under another message", "loses a file by an amend"])

describe.each(Object.entries(habits))("when a transfer %s", (name, habit) => {
  it("the next brings edits, undoings and deletions, and leaves the person's line", async () => {
    const box = await shop()
    const { edit, transfer, repo, tree, agents, agent } = box
    await edit({ "a.txt": onMain({ 0: "first", 3: "mistake" }), "debug.txt": "d\n", "new.txt": "n\n" })
    box.commit(repo, { "a.txt": onMain({ 8: "person" }) })
    await transfer()
    habit(box)
    await edit({ "a.txt": onMain({ 0: "second" }) }, "debug.txt")
    await expect(agents.remove(agent.id)).rejects.toMatchObject({ reason: { _tag: "UntransferredWork" } })
    const asked = await transfer().then(
      () => "nothing",
      ({ _tag }) => _tag,
    )
    expect(asked).toBe(takeOut.has(name) ? "WorkTakenOut" : "nothing")
    await transfer("main", { again: true })
    expect(read(repo, "a.txt")).toBe(onMain({ 0: "second", 8: "person" }))
    expect(tree("main")).toEqual(["a.txt", "b.txt", "feature.txt", "new.txt"])
    await agents.remove(agent.id)
  })
})

describe("the person's own changes", () => {
  it.each([["--no-edit"], ["-m", "Mine"]])("stay, where an amend (%s) corrects the work", async (...message) => {
    const { edit, transfer, git, repo, agents, agent } = await shop()
    await edit({ "new.txt": lines({ 1: "teh" }) })
    await transfer()
    write(repo, { "new.txt": lines({ 1: "the" }) })
    git("commit", "-a", "--amend", ...message)
    await edit({ "new.txt": lines({ 1: "teh", 9: "more" }) })
    await transfer()
    expect(read(repo, "new.txt")).toBe(lines({ 1: "the", 9: "more" }))
    await agents.remove(agent.id)
  })

  it("stay, where a later commit deletes a file of a reworded transfer", async () => {
    const { edit, transfer, git, commit, repo } = await shop()
    await edit({ "new.txt": "n\n", "other.txt": "o\n" })
    await transfer()
    git("commit", "--amend", "-m", "Mine")
    git("rm", "-q", "new.txt")
    commit(repo)
    expect(await transfer()).toEqual([])
  })

  it("stay, where the agent once tried the same and dropped it", async () => {
    const { edit, transfer, commit, repo } = await shop()
    await edit({ "a.txt": onMain({ 0: "an import" }) }, "b.txt")
    await edit({ "a.txt": onMain(), "b.txt": "b\n" })
    rmSync(join(repo, "b.txt"))
    commit(repo, { "a.txt": onMain({ 0: "an import" }) })
    expect(await transfer()).toEqual([])
  })

  it("do not hide work that the person once tried and dropped", async () => {
    const { edit, transfer, commit, repo } = await shop()
    commit(repo, { "b.txt": "on\n" })
    commit(repo, { "b.txt": "b\n" })
    await edit({ "b.txt": "on\n" })
    expect(await transfer()).toEqual(["b.txt"])
  })

  it("do not come back once they are dropped, though the agent was born or updated with them", async () => {
    const { edit, transfer, commit, repo, git, agents, agent, tree } = await shop()
    commit(repo, { "later.txt": "", "a.txt": onMain({ 5: "later" }) })
    await edit({ "a.txt": onMain({ 0: "agent" }) })
    await agents.update(agent.id, { from: "main" })
    git("reset", "--hard", "release")
    await transfer()
    expect([tree("main"), read(repo, "a.txt")]).toEqual([["a.txt", "b.txt"], lines({ 0: "agent" })])
  })

  it("are followed through a rename", async () => {
    const { edit, transfer, git, commit, repo } = await shop()
    git("mv", "a.txt", "moved.txt")
    commit(repo)
    await edit({ "a.txt": onMain({ 0: "first", 3: "mistake" }) })
    await transfer()
    git("commit", "--amend", "-m", "Mine")
    await edit({ "a.txt": onMain({ 0: "second" }) })
    expect([await transfer(), read(repo, "moved.txt")]).toEqual([["moved.txt"], onMain({ 0: "second" })])
  })
})

describe("between two branches of the project", () => {
  it("a transfer carries none of the commits that the agent started from", async () => {
    const { edit, transfer, show, tree } = await shop()
    await edit({ "a.txt": onMain({ 0: "fix" }) })
    await transfer("release")
    expect([tree("release"), show("release:a.txt")]).toEqual([["a.txt", "b.txt"], lines({ 0: "fix" })])
  })

  it("work that needs those commits is a conflict that says so", async () => {
    const { edit, transfer } = await shop()
    await edit({ "feature.txt": "improved" })
    await expect(transfer("release")).rejects.toMatchObject({
      _tag: "TransferConflict",
      needsCommits: ["feature.txt"],
      message: expect.stringContaining("merge those into release first"),
    })
  })

  it.each(["release", "the other agent"])("a transfer picked to %s is credited with nothing more", async (where) => {
    const { edit, transfer, git, gitIn, agents, repo, tree } = await shop()
    await edit({ "a.txt": onMain({ 0: "fix" }) })
    await transfer()
    const pick = (dir: string | null) => gitIn(dir, "cherry-pick", "main")
    if (where === "release") {
      git("switch", "release")
      pick(repo)
      git("switch", "main")
    }
    const second = await agents.start({ goal: "g", from: "release" })
    if (where !== "release") pick(second.worktree)
    await agents.edit(second, { "a.txt": lines({ 0: "fix", 4: "second" }) })
    await agents.transfer(second.id, { into: "main" })
    expect([tree("main").includes("feature.txt"), read(repo, "a.txt")]).toEqual([
      true,
      onMain({ 0: "fix", 4: "second" }),
    ])
  })

  it("picking only the second transfer leaves the first to come", async () => {
    const { edit, transfer, git, repo } = await shop()
    await edit({ "a.txt": onMain({ 0: "first" }), one: "1" })
    await transfer()
    await edit({ "a.txt": onMain({ 0: "first", 4: "second" }), two: "2" })
    await transfer()
    git("switch", "release")
    git("cherry-pick", "main")
    expect(await transfer("release")).toEqual(["a.txt", "one"])
    expect(read(repo, "a.txt")).toBe(lines({ 0: "first", 4: "second" }))
  })

  it("reverted work is untransferred, though another agent was born with it", async () => {
    const { edit, transfer, git, agents, agent } = await shop()
    await edit({ "new.txt": "n\n" })
    await transfer()
    await agents.start({ goal: "g" })
    git("revert", "--no-edit", "HEAD")
    await expect(agents.remove(agent.id)).rejects.toMatchObject({ reason: { paths: ["new.txt"] } })
  })

  it("an undoing is untransferred, though another branch never had the change", async () => {
    const { edit, transfer, agents, agent } = await shop()
    await edit({ "b.txt": "bad\n" })
    await transfer()
    await edit({ "b.txt": "b\n" })
    await expect(agents.remove(agent.id)).rejects.toMatchObject({ reason: { paths: ["b.txt"] } })
  })
})

describe("the agent's own habits", () => {
  it("an amended commit that was transferred is corrected", async () => {
    const { transfer, commit, gitIn, agent, repo, tree } = await shop()
    commit(agent.worktree, { "new.txt": "draft\n", "debug.txt": "d\n" })
    await transfer()
    write(agent.worktree, { "new.txt": "final\n" })
    gitIn(agent.worktree, "rm", "-q", "debug.txt")
    gitIn(agent.worktree, "commit", "-a", "--amend", "--no-edit")
    await transfer()
    expect([read(repo, "new.txt"), tree("main").includes("debug.txt")]).toEqual(["final\n", false])
  })

  it.each([["--no-edit"], ["-m", "Work"]])("work amended into the dispatch commit (%s) is work", async (...message) => {
    const { agents, agent, gitIn } = await shop()
    const child = await agents.fork(agent.id, { goal: "g" })
    write(child.worktree, { "b.txt": "work\n" })
    gitIn(child.worktree, "commit", "-a", "--amend", ...message)
    await expect(agents.remove(child.id)).rejects.toMatchObject({ reason: { paths: ["b.txt"] } })
    expect((await agents.transfer(child.id)).paths).toEqual(["b.txt"])
  })

  it("a real merge of main, with a conflict settled, is not a conflict again", async () => {
    const { edit, transfer, commit, gitIn, agent, repo } = await shop()
    await edit({ "b.txt": "agent\n", "a.txt": onMain({ 0: "agent" }) })
    commit(repo, { "b.txt": "person\n", "a.txt": onMain({ 5: "person" }) })
    expect(() => gitIn(agent.worktree, "merge", "main")).toThrow("merge")
    commit(agent.worktree, { "b.txt": "agreed\n" })
    commit(repo, { "a.txt": onMain() })
    await transfer()
    expect([read(repo, "b.txt"), read(repo, "a.txt")]).toEqual(["agreed\n", onMain({ 0: "agent" })])
  })

  it("a conflict stays settled when main is reworded, or when a child settled it", async () => {
    const { edit, transfer, commit, git, agents, agent, repo } = await shop()
    await edit({ "b.txt": "agent\n" })
    commit(repo, { "b.txt": "person\n" })
    const child = await agents.fork(agent.id, { goal: "g" })
    await agents.update(child.id, { from: "main" })
    await agents.edit(child, { "b.txt": "agreed\n" })
    await agents.transfer(child.id)
    git("commit", "--amend", "-m", "Other words")
    await transfer()
    expect(read(repo, "b.txt")).toBe("agreed\n")
  })

  it("an undoing survives an update from the branch where its transfer was squashed", async () => {
    const box = await shop()
    const { edit, transfer, commit, agents, agent, repo } = box
    await edit({ "a.txt": onMain({ 0: "kept", 3: "mistake" }) })
    commit(repo, { "a.txt": onMain({ 6: "person", 8: "person too" }) })
    await transfer()
    squash(box, "--no-edit")
    await edit({ "a.txt": onMain({ 0: "kept" }) })
    await agents.update(agent.id, { from: "main" })
    await transfer()
    expect(read(repo, "a.txt")).toBe(onMain({ 0: "kept", 6: "person", 8: "person too" }))
  })

  it("an update keeps work that was reverted, and passes the revert on to others", async () => {
    const { edit, transfer, git, agents, agent, tree } = await shop()
    const other = await agents.start({ goal: "g" })
    await edit({ "new.txt": "n\n" })
    await transfer()
    await agents.update(other.id, { from: "main" })
    git("revert", "--no-edit", "HEAD")
    for (const { id } of [agent, other]) await agents.update(id, { from: "main" })
    expect([agent, other].map(({ branch }) => tree(branch).includes("new.txt"))).toEqual([true, false])
  })
})

it("a shallow clone that lacks the base is refused, until it is deepened", async () => {
  const box = repository({ old: "", "b.txt": "" })
  const clone = join(box.home, "clone")
  box.git("clone", "-q", "--depth=1", `file://${box.repo}`, clone)
  const agents = await agentsOf(box, { repo: clone })
  const agent = await agents.start({ goal: "g" })
  rmSync(join(agent.worktree!, "b.txt"))
  await agents.edit(agent, { w: "" })
  box.git("rm", "-q", "old")
  box.commit(box.repo)
  box.commit(box.repo)
  box.gitIn(clone, "fetch", "-q", "--depth=1")
  box.gitIn(clone, "reset", "--hard", "origin/main")
  const refusal = {
    _tag: "InvalidRequest",
    reason: { _tag: "ShallowClone" },
    message: expect.stringContaining("git fetch --unshallow"),
  }
  await expect(agents.transfer(agent.id, { into: "main" })).rejects.toMatchObject(refusal)
  await expect(agents.update(agent.id, { from: "main" })).rejects.toMatchObject(refusal)
  await expect(agents.remove(agent.id)).rejects.toMatchObject({ reason: { _tag: "UntransferredWork" } })
  box.gitIn(clone, "fetch", "-q", "--unshallow")
  await agents.transfer(agent.id, { into: "main" })
  expect(box.gitIn(clone, "ls-files")).toBe("w")
})

describe("in a workspace that litany wrote", () => {
  const open = async (name: string) => {
    const box = repository()
    const repo = join(box.home, "repo.git")
    box.git("clone", "-q", "--mirror", fileURLToPath(new URL(`fixtures/litany/${name}.bundle`, import.meta.url)), repo)
    return agentsOf(box, { repo })
  }

  it("a squashed parent does not get back the file that it deleted", async () => {
    expect((await (await open("compacted-parent")).transfer("kid")).paths).toEqual(["z.txt"])
  })

  it("work that litany delivered is not delivered again", async () => {
    const agents = await open("already-delivered")
    expect((await agents.transfer("kid")).commit).toBeNull()
    await agents.remove("kid")
  })
})
