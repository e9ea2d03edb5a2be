// Work that was sent is received, never received, or taken out.
import { rmSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { slow } from "../../../test/support/effort.ts"
import { agentsOf, type Files, read, repository, write } from "./support.ts"

const lines = (changed: Record<number, string> = {}) =>
  Array.from({ length: 12 }, (_, n) => `${changed[n] ?? `line ${n}`}\n`).join("")

const shop = async () => {
  const box = repository({ "a.txt": lines() })
  const { git, gitIn, commit, repo } = box
  git("branch", "release")
  const agents = await agentsOf(box)
  const agent = await agents.start({ goal: "g" })
  const edit = (files: Files, ...deleted: Array<string>) => {
    for (const path of deleted) rmSync(join(agent.worktree!, path))
    return agents.edit(agent, files)
  }
  const transfer = async (options = {}) => (await agents.transfer(agent.id, { into: "main", ...options })).paths
  /** A pull request, reviewed on its branch and squashed under a title of its own. */
  const request = async (review = () => {}) => {
    await transfer({ into: "request", createBranch: true })
    git("switch", "request")
    review()
    commit(repo)
    git("switch", "main")
    git("merge", "--squash", "request")
    git("commit", "-m", "A title")
    git("branch", "-D", "request")
  }
  const worker = (...args: Array<string>) => gitIn(agent.worktree, ...args)
  const asks = (paths: Array<string>) => expect(transfer()).rejects.toMatchObject({ _tag: "WorkTakenOut", paths })
  return { ...box, agents, agent, edit, transfer, request, worker, asks }
}

describe("work that was taken out", () => {
  const reverted = async () => {
    const box = await shop()
    await box.edit({ "cache.js": "cache\n", "a.txt": lines({ 1: "cached" }) })
    await box.transfer()
    box.git("revert", "--no-edit", "HEAD")
    await box.edit({ "more.js": "" })
    return box
  }

  it("is asked about, with nothing changed, and diff, status and remove all count it", async () => {
    const { agents, agent, git, asks } = await reverted()
    const [refs, paths] = [git("for-each-ref"), ["a.txt", "cache.js", "more.js"]]
    await asks(["a.txt", "cache.js"])
    expect(git("for-each-ref")).toBe(refs)
    const { files, takenOut } = await agents.diff(agent.id, { into: "main" })
    expect([files.map(({ path }) => path), takenOut]).toEqual([paths, ["a.txt", "cache.js"]])
    expect((await agents.diff(agent.id, { into: "main", onlyNew: true })).files).toMatchObject([{ path: "more.js" }])
    expect((await agents.status(agent.id)).untransferred).toEqual(paths)
    await expect(agents.remove(agent.id)).rejects.toMatchObject({ reason: { paths } })
  })

  it("stays out with onlyNew, and is not asked about again, even on another machine", slow, async () => {
    const box = await reverted()
    expect(await box.transfer({ onlyNew: true })).toEqual(["more.js"])
    box.git("reset", "--hard", "HEAD~")
    const repo = join(box.home, "elsewhere")
    box.git("clone", "-q", "--no-local", "--single-branch", box.repo, repo)
    box.gitIn(repo, "fetch", "origin", "refs/heads/agents/*:refs/heads/agents/*", "refs/forkleaf/*:refs/forkleaf/*")
    for (const agents of [box.agents, await agentsOf(box, { repo })]) {
      expect((await agents.transfer(box.agent.id, { into: "main" })).paths).toEqual(["more.js"])
      await agents.remove(box.agent.id)
    }
  })

  it("stays declined when the transfer and its revert are both dropped", slow, async () => {
    const { transfer, git } = await reverted()
    await transfer({ onlyNew: true })
    git("reset", "--hard", "release")
    expect(await transfer()).toEqual(["more.js"])
  })

  it("is declined even when nothing else is new, but not while newer work builds on it", slow, async () => {
    const { edit, transfer, agents, agent } = await reverted()
    await edit({ "cache.js": "better\n" }, "more.js")
    await expect(transfer({ onlyNew: true })).rejects.toMatchObject({ _tag: "WorkTakenOut", builtOn: ["cache.js"] })
    await expect(transfer({ onlyNew: true, again: true })).rejects.toMatchObject({ _tag: "InvalidRequest" })
    await edit({ "cache.js": "cache\n" })
    expect([await transfer({ onlyNew: true }), await transfer()]).toEqual([[], []])
    await agents.remove(agent.id)
  })

  it("is not asked about once the agent has undone it too", async () => {
    const { edit, transfer } = await reverted()
    await edit({ "a.txt": lines() }, "cache.js")
    expect(await transfer()).toEqual(["more.js"])
  })

  it.each(["merge", "rebase"])("is still asked about after the worker's own %s", async (command) => {
    const { edit, transfer, worker, git, asks } = await shop()
    await edit({ "cache.js": "cache\n" })
    await transfer()
    worker(command, "main")
    git("revert", "--no-edit", "HEAD")
    await asks(["cache.js"])
  })

  it("comes back whole where two transfers that build on each other were backed out at once", slow, async () => {
    const { edit, transfer, commit, repo, asks } = await shop()
    for (const word of ["first", "second"]) {
      await edit({ "a.txt": lines({ 1: word }) })
      await transfer()
    }
    commit(repo, { "a.txt": lines({ 9: "person" }) })
    await asks(["a.txt"])
    await transfer({ again: true })
    expect(read(repo, "a.txt")).toBe(lines({ 1: "second", 9: "person" }))
  })

  it("of a child is known through its parent's transfer", async () => {
    const { agents, agent, transfer, git, commit, repo } = await shop()
    const child = await agents.fork(agent.id, { goal: "g" })
    await agents.edit(child, { "a.txt": lines({ 1: "child" }), "b.txt": "" })
    await agents.transfer(child.id)
    await transfer()
    commit(repo, { "a.txt": lines({ 1: "person" }) })
    expect((await agents.transfer(child.id, { into: "main" })).commit).toBeNull()
    git("revert", "--no-edit", "HEAD", "HEAD~")
    await expect(agents.transfer(child.id, { into: "main" })).rejects.toMatchObject({ paths: ["a.txt", "b.txt"] })
  })
})

describe("a squashed pull request", () => {
  it(
    "is received, with a reviewer's correction, but a file that the reviewer removed is asked about",
    slow,
    async () => {
      const { edit, request, transfer, git, commit, repo, asks } = await shop()
      await edit({ "new.txt": lines({ 1: "teh" }), "debug.log": "junk\n" })
      await request(() => {
        git("rm", "-q", "debug.log")
        commit(repo, { "new.txt": lines({ 1: "the" }) })
      })
      await edit({ "new.txt": lines({ 1: "teh", 9: "more" }) })
      await asks(["debug.log"])
      expect([await transfer({ onlyNew: true }), read(repo, "new.txt")]).toEqual([
        ["new.txt"],
        lines({ 1: "the", 9: "more" }),
      ])
    },
  )

  it("is followed by one that restores nothing, also where only the remote has the first", slow, async () => {
    const { edit, request, transfer, git, commit, repo, tree, agents, agent } = await shop()
    await edit({ "feature.js": "1\n", "shim.js": "old\n" })
    await request()
    git("rm", "-q", "shim.js")
    commit(repo)
    git("update-ref", "refs/remotes/origin/main", "main")
    git("reset", "--hard", "release")
    expect((await agents.status(agent.id)).untransferred).toEqual([])
    await edit({ "second.js": "" })
    await transfer({ into: "second", createBranch: true })
    git("merge", "origin/main")
    git("merge", "--no-edit", "second")
    expect(tree("main")).toEqual(["a.txt", "feature.js", "second.js"])
  })

  it(
    "that rewrote every line cannot be told from dropped work, so the conflict offers both answers",
    slow,
    async () => {
      const { edit, request, transfer, commit, repo } = await shop()
      await edit({ "a.txt": lines({ 1: "agent" }) })
      await request(() => commit(repo, { "a.txt": lines({ 1: "reviewer" }) }))
      await edit({ "b.txt": "" })
      await expect(transfer()).rejects.toMatchObject({ _tag: "TransferConflict", reason: { _tag: "SentBefore" } })
      expect([await transfer({ onlyNew: true }), await transfer()]).toEqual([["b.txt"], []])
    },
  )
})

describe("a transfer whose every line was rewritten is received", slow, () => {
  it("if it was amended, under any message", async () => {
    const { edit, transfer, git, repo } = await shop()
    await edit({ "a.txt": lines({ 1: "agent" }) })
    await transfer()
    write(repo, { "a.txt": lines({ 1: "person" }) })
    git("commit", "--all", "--amend", "-m", "Mine")
    expect(await transfer()).toEqual([])
  })

  it("if it was squashed with a later one", async () => {
    const { edit, transfer, git, commit, repo } = await shop()
    await edit({ "a.txt": lines({ 1: "agent" }) })
    await transfer()
    commit(repo, { "a.txt": lines({ 1: "person" }) })
    await edit({ "b.txt": "" })
    await transfer()
    git("reset", "--soft", "release")
    git("commit", "-m", "All of it")
    expect(await transfer()).toEqual([])
  })
})

describe("work that went to another branch", slow, () => {
  it("comes unasked, though a part of it came earlier", async () => {
    const { edit, transfer, git } = await shop()
    await edit({ "x.txt": "x\n" })
    await transfer()
    git("commit", "--amend", "-m", "Reworded")
    await edit({ "y.txt": "y\n" })
    expect([await transfer({ into: "release" }), await transfer()]).toEqual([["x.txt", "y.txt"], ["y.txt"]])
  })

  it("still comes where it changes a file that came earlier, beside a line that did too", async () => {
    const { edit, transfer, repo } = await shop()
    await edit({ "x.txt": "first\n", "a.txt": lines({ 1: "both times" }) })
    await transfer()
    await edit({ "x.txt": "second\n" })
    await transfer({ into: "release" })
    expect([await transfer(), read(repo, "x.txt")]).toEqual([["x.txt"], "second\n"])
  })

  it.each(["merge", "rebase"])(
    "still comes after a %s has brought it back with the project's commits",
    async (command) => {
      const { edit, transfer, worker, commit, repo } = await shop()
      await edit({ "fix.txt": "fix\n" })
      await transfer()
      commit(repo, { "next.txt": "" })
      worker(command, "main")
      expect(await transfer({ into: "release" })).toEqual(["fix.txt"])
    },
  )
})

it("work is still home after its branch has been renamed to master", async () => {
  const { edit, transfer, git, agents, agent } = await shop()
  await edit({ "fix.txt": "" })
  await transfer()
  git("branch", "-D", "release")
  git("branch", "-m", "master")
  expect((await agents.status(agent.id)).untransferred).toEqual([])
})

describe("only the agent's work travels", slow, () => {
  it("and a branch that its worker made and merged is that", async () => {
    const { transfer, worker, commit, agent } = await shop()
    worker("switch", "-c", "experiment")
    commit(agent.worktree, { "b.txt": "" })
    worker("switch", agent.branch)
    worker("merge", "--no-ff", "experiment")
    expect(await transfer()).toEqual(["b.txt"])
  })

  it.each([
    ["squashed", ["reset --soft release", "commit -m All"]],
    ["reverted", ["revert --no-edit HEAD"]],
    ["dropped", ["reset --hard HEAD~"]],
  ])("where its worker has %s an update", async (_, commands) => {
    const { edit, transfer, worker, commit, repo, agents, agent } = await shop()
    await edit({ "fix.txt": "" })
    commit(repo, { "a.txt": lines({ 1: "one" }), "next.txt": "" })
    await agents.update(agent.id, { from: "main" })
    for (const command of commands) worker(...command.split(" "))
    commit(repo, { "a.txt": lines({ 1: "two" }) })
    expect([await transfer({ into: "release" }), await transfer()]).toEqual([["fix.txt"], ["fix.txt"]])
  })
})

it("diff shows a rename as one, and its patch applies byte for byte in any encoding", async () => {
  const latin1 = (text: string) => Buffer.from(text, "latin1")
  const box = repository({
    "old.txt": lines(),
    "fr.properties": latin1("café\n"),
    ".gitattributes": "*.properties diff\n",
  })
  const agents = await agentsOf(box)
  const agent = await agents.start({ goal: "g" })
  rmSync(join(agent.worktree!, "old.txt"))
  await agents.edit(agent, { "new.txt": lines({ 3: "語" }), "fr.properties": latin1("café\nthé\n") })
  const { files, patch, rawPatch } = await agents.diff(agent.id, { into: "main" })
  expect(files).toEqual([
    { path: "fr.properties", status: "modified" },
    { path: "new.txt", status: "renamed", from: "old.txt" },
  ])
  expect([patch.includes("+語"), Buffer.from(rawPatch!).includes(latin1("+thé"))]).toEqual([true, true])
  for (const content of [patch, rawPatch!]) {
    write(box.home, { patch: content })
    box.git("apply", "--index", join(box.home, "patch"))
    expect(box.git("write-tree")).toBe(box.git("rev-parse", `${agent.branch}^{tree}`))
    box.git("reset", "--hard")
  }
})
