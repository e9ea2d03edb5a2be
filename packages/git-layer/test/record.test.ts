// An agent's record stands apart from its work.
import { chmodSync, existsSync, readdirSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { slow } from "../../../test/support/effort.ts"
import { digest } from "../src/repo/processes.ts"
import { agentsOf, family, oldFamily, read, repository, say, write } from "./support.ts"

describe("work and record", () => {
  it("each commit of the record names the work, and a step moves only what it changes", async () => {
    const { agents, root, git, status } = await family()
    const tips = () => [git("rev-parse", root.record), git("rev-parse", root.branch)]
    write(root.worktree, { "b.txt": "" })
    const { commit } = await agents.append(root.id, say("alone"))
    expect([tips(), status(root.worktree)]).toEqual([[commit, git("rev-parse", "main")], "?? b.txt"])

    expect(git("log", "-1", "--format=%(trailers:key=Forkleaf-Work,valueonly)", commit)).toBe(git("rev-parse", "main"))

    const { commit: work } = await agents.commitWork(root.id)
    expect(tips()).toEqual([commit, work])
    const both = await agents.edit(root, { "c.txt": "" })
    expect(tips()).toEqual([both.commit, git("rev-parse", `${both.commit}^2`)])
    expect(await agents.get(root.id)).toMatchObject({ record: root.record, commit: both.commit, work: tips()[1] })
    expect([(await agents.context(root.id)).commit, git("log", "--format=%s", `main..${root.branch}`)]).toEqual([
      both.commit,
      `work [${root.id}]\nwork [${root.id}]`,
    ])
  })

  it("every path but .forkleaf/ is work", async () => {
    const { agents, root, tree } = await family()
    const paths = ["goal.md", "messages/002-user.md", "name", "skills/k/SKILL.md", "summary/001.md"]
    await agents.edit(root, Object.fromEntries(paths.map((path) => [path, "the project's"])))
    expect(await agents.transfer("root", { into: "main" })).toMatchObject({ paths, leftOut: [] })
    expect(JSON.stringify(await agents.context("root"))).not.toContain("the project's")
    expect(tree("main")).toEqual(["a.txt", ...paths])
  })

  it("an entry is recorded in the middle of a rebase, and outlasts it", async () => {
    const { agents, root, gitIn, commit, repo } = await family()
    await agents.edit(root, { "a.txt": "agent" })
    commit(repo, { "a.txt": "person" })
    expect(() => gitIn(root.worktree, "rebase", "main")).toThrow("rebase")
    await agents.append(root.id, say("meanwhile"))
    await expect(agents.edit(root, {})).rejects.toMatchObject({ message: expect.stringContaining("being rebased") })
    gitIn(root.worktree, "rebase", "--abort")
    expect((await agents.words(root.id)).at(-1)).toBe("meanwhile")
  })

  it("a merge that the worker settled and did not commit stays a merge", slow, async () => {
    const { agents, root, git, gitIn, commit, repo } = await family()
    git("branch", "release")
    commit(repo, { "next.txt": "" })
    await agents.edit(root, { "fix.txt": "" })
    gitIn(root.worktree, "merge", "--no-commit", "main")
    await agents.commitWork(root.id)
    expect([git("rev-parse", `${root.branch}^2`), gitIn(root.worktree, "status")]).toEqual([
      git("rev-parse", "main"),
      expect.not.stringContaining("merg"),
    ])
    expect((await agents.transfer(root.id, { into: "release" })).paths).toEqual(["fix.txt"])
  })

  it("a deleted branch takes nothing along, and is made again", async () => {
    const { agents, git, tree } = await family()
    const agent = await agents.start({ goal: "g" })
    await agents.edit(agent, { "b.txt": "" })
    git("worktree", "remove", agent.worktree!)
    git("branch", "-D", agent.branch)
    expect([await agents.words(agent.id), (await agents.list()).length]).toEqual([[`edited by ${agent.id}`], 2])
    await agents.checkout(agent.id)
    expect(tree(agent.branch)).toEqual(["a.txt", "b.txt"])
  })

  it("a branch that was fetched without its record is not written to, and the error has the refspec", async () => {
    const box = await family()
    await box.agents.edit(box.root, { "b.txt": "" })
    const repo = join(box.home, "elsewhere")
    box.git("clone", "-q", box.repo, repo)
    box.gitIn(repo, "fetch", "origin", "refs/heads/agents/*:refs/heads/agents/*")
    const [agents, { id }] = [await agentsOf(box, { repo }), box.root]
    for (const attempt of [
      () => agents.append(id, say("a second conversation")),
      () => agents.fork(id, { goal: "g" }),
      () => agents.start({ from: id }),
      () => agents.update(id, { from: "main" }),
      () => agents.transfer(id, { into: "main" }),
      () => agents.compact(id, { summary: "s" }),
    ])
      await expect(attempt()).rejects.toThrow("'refs/forkleaf/*:refs/forkleaf/*'")
    expect(await agents.audit()).toMatchObject([{ kind: "no-dispatch-commit", agent: id }])
    box.gitIn(repo, "fetch", "origin", "refs/forkleaf/*:refs/forkleaf/*")
    expect((await agents.append(id, say("the same one"))).path).toMatch(/003-user/)
  })

  it("gc loses nothing of a record, or of the work that it names, live or retired", slow, async () => {
    const { agents, root, fork, git, gitIn, commit } = await family()
    const child = await fork()
    const { commit: moment } = await agents.edit(root, { "dropped.txt": "once" })
    gitIn(root.worktree, "reset", "--hard", "main")
    commit(child.worktree, { "last.txt": "unrecorded" })
    const { ref } = await agents.remove(child.id, { force: true })
    git("reflog", "expire", "--expire=now", "--all")
    git("gc", "-q", "--prune=now")
    const resumed = await agents.start({ from: moment })
    expect([read(resumed.worktree, "dropped.txt"), git("show", `${ref}^2:last.txt`)]).toEqual(["once", "unrecorded"])
    expect(await agents.words(resumed.id)).toEqual(await agents.words(root.id))
  })

  it("a transaction that a kill cut in two is completed by the next writer", async () => {
    const { agents, root, git, repo } = await family()
    const [record, work] = [git("rev-parse", root.record), git("rev-parse", root.branch)]
    const { commit } = await agents.edit(root, { "b.txt": "" })
    const to = git("rev-parse", root.branch)
    git("update-ref", `refs/heads/${root.branch}`, work)
    const ref = `refs/heads/${root.branch}`
    const others = [{ ref: root.record, from: record, to: commit }]
    const step = { _tag: "Move", ref, worktree: null, from: work, to, staged: work, others }
    write(repo, { [`.git/forkleaf/pending/${digest(ref)}.json`]: JSON.stringify(step) })
    await agents.start({ goal: "any write" })
    expect(git("rev-parse", root.branch)).toBe(to)
  })
})

describe("from", () => {
  it("resumes an agent or a commit of its record, and any other commit gives only its files", slow, async () => {
    const { agents, root, git, tree } = await family()
    const { commit: early } = await agents.edit(root, { "early.txt": "" })
    await agents.edit(root, { "late.txt": "" })
    const started = async (options: { from: string; goal?: string }) => {
      const { id, branch } = await agents.start(options)
      return [(await agents.words(id)).length, tree(branch).length]
    }
    for (const from of [root.id, "root", root.branch, `refs/heads/${root.branch}`, root.record])
      expect(await started({ from })).toEqual([3, 3])
    expect(await started({ from: early })).toEqual([2, 2])
    expect(await started({ from: git("rev-parse", root.branch), goal: "g" })).toEqual([0, 3])
    await expect(agents.start({ from: git("rev-parse", root.branch) })).rejects.toThrow("needs a goal")

    const keeper = await agents.fork(root.id, { goal: "g", role: "compactor", from: early })
    expect([(await agents.context(keeper.id)).transcript.length, tree(keeper.branch).length]).toEqual([2, 2])
    expect((await agents.get((await agents.start({ from: early })).id)).resumes).toEqual([root.id])
  })

  it.each([family, oldFamily])("left out, never resumes, and the work at HEAD still goes home (%#)", async (make) => {
    const box = await make()
    await box.agents.edit(box.root, { "b.txt": "" })
    const agents = await agentsOf(box, { repo: box.root.worktree! })
    const fresh = await agents.start({ goal: "Something else" })
    expect(await agents.context(fresh.id)).toMatchObject({ goal: "Something else", transcript: [] })
    expect(box.git("log", "-p", fresh.branch)).not.toContain("for the root")
    await agents.edit(fresh, { "b.txt": "changed" })
    expect((await agents.transfer(fresh.id, { into: "main" })).paths).toEqual(["b.txt"])
  })
})

describe(".forkleaf/", () => {
  it("takes skills to the record, with their changes and deletions, and gives them to a new worktree", async () => {
    const { agents, root, git, tree, status } = await family()
    const skills = async () => (await agents.context(root.id)).skills
    write(root.worktree, { ".forkleaf/skills/a.md": "one", ".forkleaf/skills/run.sh": "", ".forkleaf/notes": "" })
    chmodSync(join(root.worktree!, ".forkleaf/skills/run.sh"), 0o755)
    expect((await agents.status(root.id)).uncommitted).toEqual([".forkleaf/skills/a.md", ".forkleaf/skills/run.sh"])
    await agents.commitWork(root.id)
    await agents.edit(root, { ".forkleaf/skills/a.md": "two" })
    expect([await skills(), tree(root.branch), status(root.worktree)]).toMatchObject([
      [{ text: "two" }, {}],
      ["a.txt"],
      "",
    ])
    expect(git("ls-tree", root.record, ".forkleaf/skills/run.sh")).toMatch(/^100755/)

    rmSync(root.worktree!, { recursive: true })
    await agents.checkout(root.id)
    expect(read(root.worktree, ".forkleaf/skills/a.md")).toBe("two")
    rmSync(join(root.worktree!, ".forkleaf/skills"), { recursive: true })
    await agents.edit(root, {})
    expect(await skills()).toEqual([])
  })

  it("shows a keeper its parent's dialog, in which it can neither add nor edit an entry", async () => {
    const { agents, root } = await family()
    const keeper = await agents.fork(root.id, { goal: "g", role: "reviewer", keepers: ["reviewer"] })
    expect(read(keeper.worktree, ".forkleaf/messages/001-user.md")).toBe("for the root")
    await agents.edit(keeper, { ".forkleaf/messages/001-user.md": "forged", ".forkleaf/messages/009-user.md": "too" })
    rmSync(join(keeper.worktree!, ".forkleaf/messages"), { recursive: true })
    await agents.commitWork(keeper.id)
    expect((await agents.context(keeper.id)).transcript).toMatchObject([{ text: "for the root" }, { seq: 2 }])
  })

  it("takes nothing from a record once it is cleaned away, and is ignored when a worker makes it again", async () => {
    const { agents, root, fork, gitIn, status } = await family({ ".gitignore": "*.log\n" })
    await agents.edit(root, { ".forkleaf/skills/a.md": "kept" })
    const compactor = await fork("compactor")
    const before = await agents.context(compactor.id)
    gitIn(compactor.worktree, "clean", "-fdx")
    write(compactor.worktree, { ".forkleaf/summary/001.md": "in short" })
    expect(status(compactor.worktree)).toBe("")
    await agents.commitWork(compactor.id)
    const after = await agents.context(compactor.id)
    expect(after).toEqual({ ...before, commit: after.commit, summaries: [{ name: "001.md", text: "in short" }] })
    expect(readdirSync(join(compactor.worktree!, ".forkleaf/messages"))).toHaveLength(2)
  })

  it("that a worker forces onto its branch is found by audit, and crosses to nobody", slow, async () => {
    const { agents, root, fork, gitIn, commit } = await family()
    const [keeper, sibling] = [await agents.fork(root.id, { goal: "g", role: "r", keepers: ["r"] }), await fork()]
    write(keeper.worktree, { ".forkleaf/skills/a.md": "the keeper's" })
    gitIn(keeper.worktree, "add", "--force", ".forkleaf/messages", ".forkleaf/skills")
    commit(keeper.worktree, { "b.txt": "" })
    expect(await agents.audit()).toMatchObject([{ kind: "inherited-dialog", agent: keeper.id }])
    expect((await agents.transfer(keeper.id, { into: "main" })).paths).toEqual(["b.txt"])
    gitIn(sibling.worktree, "merge", keeper.branch)
    await agents.commitWork(sibling.id)
    expect(await agents.context(sibling.id)).toMatchObject({ skills: [], transcript: [] })
  })

  it("is not written through a link of that name in the project", async () => {
    const box = repository()
    write(box.home, { "outside/precious": "" })
    symlinkSync(join(box.home, "outside"), join(box.repo, ".forkleaf"))
    box.commit(box.repo)
    const agents = await agentsOf(box)
    const root = await agents.start({ goal: "g" })
    await agents.edit(root, { "b.txt": "" })
    const keeper = await agents.fork(root.id, { goal: "g", role: "compactor" })
    expect([readdirSync(join(box.home, "outside")), existsSync(keeper.worktree!)]).toEqual([["precious"], true])
  })
})
