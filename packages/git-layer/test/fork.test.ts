import { spawnSync } from "node:child_process"
import { existsSync, lstatSync, readdirSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Agents, GitRunner, RecordingGitRunner } from "forkleaf/git-layer"
import { slow } from "../../../test/support/effort.ts"
import { agentsOf, calls, family, oldFamily, read, repository, say, write } from "./support.ts"

describe("fork", () => {
  it("gives a worker the work, and nothing of its parent's own", async () => {
    const { agents, git, tree, status, repo } = await family()
    const root = await agents.start({ goal: "lead", name: "boss", soul: "calm", pins: { "rules.md": "be kind" } })
    const own = { ".forkleaf/summary/001.md": "s", ".forkleaf/skills/k/SKILL.md": "k" }
    const { commit: record } = await agents.edit(root, { "b.txt": "b", ...own })
    const work = git("rev-parse", root.branch)
    write(root.worktree, { "uncommitted.txt": "" })
    const child = await agents.fork("boss", { goal: "help" })

    expect(child.id).toMatch(new RegExp(`^${root.id}-\\d{8}T\\d{6}Z-[0-9a-f]{8}$`))
    expect(child).toMatchObject({
      branch: `agents/${child.id}`,
      record: `refs/forkleaf/agents/${child.id}`,
      commit: git("rev-parse", child.record),
      worktree: `${repo}.agents/${child.id}`,
    })
    expect([tree(child.branch), tree(child.record)]).toEqual([["a.txt", "b.txt"], [".forkleaf/goal.md"]])
    expect(git("log", "-1", "--format=%P%n%B", child.record)).toBe(
      `${record} ${work}\ndispatch: worker [${child.id}]\n\nForkleaf-Dialog: pruned\nForkleaf-Work: second parent`,
    )
    expect([readdirSync(join(child.worktree!, ".forkleaf")), status(child.worktree)]).toEqual([[".gitignore"], ""])
    expect([git("rev-parse", root.record), status(root.worktree)]).toEqual([record, "?? uncommitted.txt"])
    expect(git("worktree", "list", "--porcelain")).toContain(
      `worktree ${child.worktree}\nHEAD ${work}\nbranch refs/heads/${child.branch}`,
    )
  })

  it("gives a keeper the dialog, open calls included, but no keeper of its own", async () => {
    const { agents, root, fork, git } = await family()
    await agents.append(root.id, calls("spawn"))
    const compactor = await fork("compactor")
    expect(await agents.context(compactor.id)).toMatchObject({
      goal: "help",
      transcript: [{ text: "for the root" }, {}],
      pending: [{ id: "spawn" }],
    })
    expect(git("log", "-1", "--format=%b", compactor.record)).toContain("Forkleaf-Dialog: kept")
    const reviewer = await agents.fork(root.id, { goal: "g", role: "reviewer", keepers: ["reviewer"] })
    for (const { id } of [compactor, reviewer]) {
      await expect(agents.fork(id, { goal: "g", role: "compactor" })).rejects.toMatchObject({
        reason: { _tag: "KeeperOfKeeper" },
      })
    }
    expect((await agents.context((await agents.fork(compactor.id, { goal: "g" })).id)).transcript).toEqual([])
    expect(await agents.audit()).toEqual([])
  })

  it("forks from an earlier commit, or from the project, in a family of forkleaf 0.1 too", async () => {
    const { agents, root, tree, commit, repo } = await oldFamily()
    await agents.edit(root, { "later.txt": "" })
    expect(tree((await agents.fork(root.id, { goal: "g", from: `${root.branch}~1` })).branch)).toEqual([
      "a.txt",
      "goal.md",
    ])
    commit(repo, { "skills/own.md": "" })
    expect(tree((await agents.fork(root.id, { goal: "g", from: "main" })).branch)).toEqual([
      ".forkleaf/goal.md",
      "a.txt",
      "skills/own.md",
    ])
  })

  it("gives the same child for the same key, even in a race and at the limit", async () => {
    const { agents, root } = await family(undefined, { maxAgents: 1 })
    const attempt = () => agents.fork(root.id, { goal: "g", key: "call 1" })
    const [first, second] = await Promise.all([attempt(), attempt()])
    await agents.append(first.id, say("moved on"))
    expect([second, await attempt()]).toEqual([first, first])
    await expect(agents.fork(root.id, { goal: "g", key: "call 2" })).rejects.toMatchObject({ _tag: "ForkRefused" })
    await agents.remove(first.id)
    expect((await attempt()).id).not.toBe(first.id)
  })

  it("makes 16 at once", slow, async () => {
    const { agents, fork, status } = await family()
    const children = await Promise.all(Array.from({ length: 16 }, () => fork()))
    expect(children.map(({ worktree }) => status(worktree))).toEqual(Array(16).fill(""))
    expect(await agents.list()).toHaveLength(17)
  })
})

describe("where the plain commands go wrong", () => {
  it("a sparse checkout, a failing hook, signing and no identity", async () => {
    const { fork, git, repo, tree, status } = await family({ "src/a": "", "lib/b": "" })
    git("sparse-checkout", "set", "src")
    git("config", "commit.gpgSign", "true")
    for (const hook of ["pre-commit", "post-checkout", "reference-transaction"]) {
      writeFileSync(join(repo, ".git/hooks", hook), "#!/bin/sh\nexit 1\n", { mode: 0o755 })
    }
    const child = await fork()
    expect([tree(child.branch), status(child.worktree)]).toEqual([["lib/b", "src/a"], ""])
    expect(existsSync(join(child.worktree!, "lib/b"))).toBe(true)
    expect(git("log", "-1", "--format=%an", child.record)).toBe("forkleaf")
  })

  it("the user's identity is used when there is one", async () => {
    const box = repository()
    box.git("config", "user.name", "Ada Lovelace")
    box.git("config", "user.email", "ada@example.com")
    const root = await (await agentsOf(box)).start({ goal: "g" })
    expect(box.git("log", "-1", "--format=%an %ce", root.record)).toBe("Ada Lovelace ada@example.com")
  })

  it("a symlinked goal.md is replaced, not written through", async () => {
    const { root, fork, commit, gitIn, home } = await oldFamily()
    write(home, { precious: "mine" })
    gitIn(root.worktree, "rm", "-q", "goal.md")
    symlinkSync(join(home, "precious"), join(root.worktree!, "goal.md"))
    commit(root.worktree)
    const child = await fork()
    expect([read(home, "precious"), lstatSync(join(child.worktree!, "goal.md")).isFile()]).toEqual(["mine", true])
  })

  it.each(["messages/en.json", "skills/x.md", "goal.md", "name"])("a project keeps its own %s", async (path) => {
    const { agents, root, fork, tree, git } = await family({ [path]: "the project's" })
    const child = await fork()
    expect(tree(child.branch)).toEqual([path])
    expect(await agents.context(child.id)).toMatchObject({ goal: "help", skills: [], transcript: [] })
    await agents.edit(child, { [path]: "improved" })
    await agents.transfer(child.id)
    await agents.transfer(root.id, { into: "main" })
    expect([tree("main"), git("show", `main:${path}`)]).toEqual([[path], "improved"])
  })

  it("a malformed entry is named, and does not stop a fork", async () => {
    const { agents, root, fork, commit, gitIn } = await oldFamily()
    commit(root.worktree, { "messages/002-m.json": "{" })
    const error = { _tag: "MalformedEntry", path: "messages/002-m.json" }
    await expect(agents.context(root.id)).rejects.toMatchObject(error)
    await expect(agents.history(root.id)).rejects.toMatchObject(error)
    expect((await agents.context((await fork()).id)).transcript).toEqual([])
    expect(await agents.audit()).toMatchObject([{ kind: "malformed-entry", paths: [error.path] }])
    gitIn(root.worktree, "rm", error.path)
    commit(root.worktree)
    expect(await agents.words(root.id)).toEqual(["for the root"])
  })
})

describe("start", () => {
  it("resumes an agent's commit with its dialog, goal and soul", async () => {
    const { agents } = await family()
    const first = await agents.start({ goal: "lead", soul: "calm", name: "first", pins: { p: "" }, nested: true })
    const { commit } = await agents.append(first.id, say("one"))
    await agents.append(first.id, say("two"))
    const again = await agents.start({ from: commit })
    expect(await agents.context(again.id)).toMatchObject({
      goal: "lead",
      soul: "calm",
      pins: [],
      transcript: [{ text: "one" }],
    })
    expect(await agents.get(again.id)).toMatchObject({ parent: null, name: null, layout: "nested" })
    expect((await agents.context((await agents.start({ from: "first", goal: "new" })).id)).goal).toBe("new")
  })

  it("works in a bare repository, and from inside any worktree", async () => {
    const box = repository()
    const bare = join(box.home, "bare.git")
    box.git("clone", "-q", "--bare", ".", bare)
    const root = await (await agentsOf(box, { repo: bare })).start({ goal: "g" })
    expect(root.worktree).toBe(join(box.home, "agents", root.id))
    const agents = await agentsOf(box, { repo: root.worktree! })
    await agents.edit(root, { "b.txt": "b" })
    await agents.transfer(root.id, { into: "main" })
    await agents.remove(root.id)
    expect([box.gitIn(bare, "show", "main:b.txt"), await agents.list()]).toEqual(["b", []])
  })

  // git has had the reftable format since 2.45.
  const hasReftable = spawnSync("git", ["init", "-h"], { encoding: "utf8" }).stdout.includes("ref-format")
  const flags = [
    "--object-format=sha256",
    "--separate-git-dir=store",
    ...(hasReftable ? ["--ref-format=reftable"] : []),
  ]

  it.each(flags)("works in a repository made with %s", async (flag) => {
    const box = repository(undefined, [flag])
    const agents = await agentsOf(box)
    const root = await agents.start({ goal: "g" })
    for (const content of ["1", "2"]) {
      await agents.edit(root, { "a.txt": content })
      await agents.transfer(root.id, { into: "main" })
    }
    expect([read(box.repo, "a.txt"), box.status(box.repo)]).toEqual(["2", ""])
  })

  it("leaves nothing behind when the worktree cannot be made", async () => {
    const box = repository()
    write(box.home, { "repo.agents": "a file" })
    await expect((await agentsOf(box)).start({ goal: "g" })).rejects.toMatchObject({ _tag: "RepositoryFileError" })
    expect([box.git("branch"), readdirSync(join(box.repo, ".git/forkleaf/pending"))]).toEqual(["* main", []])
  })

  it("needs a repository, and git 2.38", async () => {
    const box = repository()
    await expect(agentsOf(box, { repo: box.home })).rejects.toMatchObject({ op: "open repository" })
    const runner = RecordingGitRunner.layer([{ stdout: "git version 2.37.9\n" }])
    await expect(agentsOf({ ...box, runner })).rejects.toThrow(
      'need git 2.38 or later, and this is "git version 2.37.9"',
    )
  })

  it.effect("has a temporary repository for tests, which works under a TestClock", () =>
    Effect.gen(function* () {
      const use = Effect.gen(function* () {
        const agents = yield* Agents
        const { id } = yield* agents.start({ goal: "g" })
        yield* Effect.forEach(["a", "b"], (text) => agents.append(id, say(text)), { concurrency: 2 })
        expect(yield* agents.history(id)).toHaveLength(2)
        return agents.repo
      })
      expect(existsSync(yield* Effect.provide(use, Layer.provide(Agents.layerTemporary(), GitRunner.layer)))).toBe(
        false,
      )
    }),
  )
})

describe("text is data", () => {
  const awkward = ["--upload-pack=x", "a\n\nForkleaf-Dialog: kept", "../../up", "two words", "語 é", '"q" [x]', "\0"]

  it.each(awkward)("%j as a goal, name, role, key, sender or ref", async (text) => {
    const { agents, root, git, home } = await family()
    const child = await agents.fork(root.id, { goal: text, name: text, role: text, key: text })
    const { path } = await agents.append(text, { kind: "message", sender: text, text })
    expect(await agents.get(text)).toMatchObject({ id: child.id, goal: text, name: text, role: text })
    expect((await agents.context(child.id)).transcript).toEqual([{ kind: "message", seq: 1, sender: text, text }])
    expect(path).toMatch(/^\.forkleaf\/messages\/001-[^/]+$/)
    expect(git("log", "-2", "--format=%(trailers:key=Forkleaf-Dialog)", "--first-parent", child.record).trim()).toBe(
      "Forkleaf-Dialog: pruned",
    )
    await expect(agents.start({ goal: "g", from: `${text}?` })).rejects.toMatchObject({ _tag: "RevisionNotFound" })
    await expect(agents.transfer(root.id, { into: `${text}?` })).rejects.toMatchObject({ _tag: "RevisionNotFound" })
    expect(readdirSync(home).toSorted()).toEqual(["repo", "repo.agents"])
  })

  it("refuses what cannot be stored, before anything is made", async () => {
    const { agents, root } = await family()
    const pins = ["", ".", "..", "../x", "a\\b", ".GIT", "git~1", "x".repeat(256)].map((name) => ({
      pins: { [name]: "" },
    }))
    for (const options of [{ goal: " " }, { name: "" }, { name: root.id }, { role: "" }, ...pins]) {
      await expect(agents.fork(root.id, { goal: "g", ...options })).rejects.toMatchObject({
        _tag: "InvalidRequest",
        reason: { _tag: "InvalidInput" },
      })
    }
    await expect(agents.start({})).rejects.toMatchObject({ _tag: "InvalidRequest" })
    await expect(agents.fork("nobody", { goal: "g" })).rejects.toMatchObject({ _tag: "AgentNotFound" })
    expect(await agents.list()).toHaveLength(1)
    await agents.start({ goal: "g", name: "root" })
    await expect(agents.context("root")).rejects.toMatchObject({ _tag: "AmbiguousName" })
  })
})
