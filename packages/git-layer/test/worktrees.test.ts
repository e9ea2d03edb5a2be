// What people do in and around worktrees, while agents write.
import { existsSync, readdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type GitCommand, GitRunner } from "forkleaf/git-layer"
import { slow } from "../../../test/support/effort.ts"
import { agentsOf, family, oldFamily, read, type Repo, repository, say, write } from "./support.ts"

/** Agents on real git, with a look at each command before it runs. */
const watched = (box: Repo, watch: (command: GitCommand, op: string) => void) => {
  const runner = GitRunner.useSync(({ run }) =>
    GitRunner.of({ run: (op, command) => Effect.suspend(() => (watch(command, op), run(op, command))) }),
  )
  return agentsOf({ ...box, runner: Layer.provide(Layer.effect(GitRunner, runner), box.runner) })
}

describe("a branch that git is working on", () => {
  const pause = ["-c", "sequence.editor=echo break >>", "rebase", "-i"]

  it.each([
    ["a rebase", "being rebased", [[...pause, "HEAD~"]], ["rebase", "--abort"]],
    [
      "a rebase that moves it along",
      "being rebased",
      [
        ["switch", "-c", "top"],
        [...pause, "--update-refs", "HEAD~"],
      ],
      ["rebase", "--abort"],
    ],
    ["a bisection", "being bisected", [["bisect", "start", "HEAD", "HEAD~2"]], ["bisect", "reset"]],
  ])("gets no transfer during %s, in any worktree", async (_, words, begin, end) => {
    const { agents, root, git, gitIn, commit, home } = await family()
    const elsewhere = join(home, "elsewhere")
    git("worktree", "add", "-b", "topic", elsewhere)
    for (const name of ["one", "two"]) commit(elsewhere, { [name]: "" })
    await agents.edit(root, { "b.txt": "" })
    for (const args of begin) gitIn(elsewhere, ...args)
    await expect(agents.transfer(root.id, { into: "topic" })).rejects.toMatchObject({
      _tag: "InvalidRequest",
      reason: { _tag: "BranchBusy" },
      message: expect.stringContaining(`${words} in ${elsewhere}`),
    })
    gitIn(elsewhere, ...end)
    expect((await agents.transfer(root.id, { into: "topic" })).paths).toEqual(["b.txt"])
  })

  it("gets no update or removal during the agent's own rebase, nor an entry if it is the record too", async () => {
    const { agents, root, gitIn, commit, repo } = await oldFamily()
    await agents.edit(root, { "a.txt": "agent" })
    commit(repo, { "a.txt": "person" })
    expect(() => gitIn(root.worktree, "rebase", "--apply", "main")).toThrow("rebase")
    for (const attempt of [
      () => agents.append(root.id, say("lost on abort")),
      () => agents.update(root.id, { from: "main" }),
      () => agents.transfer(root.id, { into: "main" }),
      () => agents.remove(root.id, { force: true }),
    ])
      await expect(attempt()).rejects.toMatchObject({ message: expect.stringContaining("being rebased") })
  })

  it("gets an entry while files are unmerged, and keeps it whether the merge is given up or finished", async () => {
    const { agents, root, gitIn, commit, repo, status } = await family()
    await agents.edit(root, { "a.txt": "agent" })
    commit(repo, { "a.txt": "person" })
    for (const end of [
      () => gitIn(root.worktree, "merge", "--abort"),
      () => commit(root.worktree, { "a.txt": "both" }),
    ]) {
      expect(() => gitIn(root.worktree, "merge", "main")).toThrow("merge")
      await agents.append(root.id, say("a conflict"))
      expect(status(root.worktree)).toBe("UU a.txt")
      end()
    }
    expect([(await agents.context(root.id)).transcript.length, status(root.worktree)]).toEqual([4, ""])
  })
})

describe("a checkout that fails", () => {
  const filtered = async () => {
    const box = await family({ ".gitattributes": "*.dat filter=x\n", "d.dat": "old", "gone.txt": "old", "b.txt": "" })
    const offline = join(box.home, "offline")
    box.git("config", "filter.x.smudge", `test ! -e '${offline}' && cat`)
    box.git("config", "filter.x.clean", "cat")
    box.git("config", "filter.x.required", "true")
    rmSync(join(box.root.worktree!, "gone.txt"))
    await box.agents.edit(box.root, { "d.dat": "new", w: "w" })
    return { ...box, offline }
  }

  it("is found before anything has changed", async () => {
    const { agents, root, git, home, status, repo } = await filtered()
    write(home, { offline: "" })
    const before = git("rev-parse", "main")
    await expect(agents.transfer(root.id, { into: "main" })).rejects.toMatchObject({ op: "commit" })
    expect([git("rev-parse", "main"), status(repo)]).toEqual([before, ""])
  })

  it("at the last moment stages no undoing, and is completed after the person's next commit", slow, async () => {
    const box = await filtered()
    const { agents, root, git, home, status, repo, offline, tree } = box
    const unlucky = await watched(box, (_, op) => op === "update worktree" && write(home, { offline: "" }))
    await expect(unlucky.transfer(root.id, { into: "main" })).rejects.toMatchObject({ op: "update worktree" })
    rmSync(offline)
    expect(git("diff", "--cached", "--name-only")).toBe("")
    write(repo, { "b.txt": "mine" })
    git("commit", "-m", "Mine", "b.txt")
    expect((await agents.transfer(root.id, { into: "main" })).commit).toBeNull()
    expect([status(repo), read(repo, "d.dat"), tree("main")]).toEqual([
      "",
      "new",
      [".gitattributes", "b.txt", "d.dat", "w"],
    ])
  })
})

describe("remove", () => {
  const withLibrary = async () => {
    const box = repository({ ".gitignore": "ignored/\n" })
    const library = repository({ f: "1" }).repo
    const submodule = (dir: string | null, ...args: Array<string>) =>
      box.gitIn(dir, "-c", "protocol.file.allow=always", "submodule", ...args)
    submodule(box.repo, "add", library, "lib")
    box.commit(box.repo)
    const agents = await agentsOf(box)
    const agent = await agents.start({ goal: "g" })
    submodule(agent.worktree, "update", "--init")
    const at = (path: string) => join(agent.worktree!, path)
    box.gitIn(agent.worktree, "clone", library, "ignored/deep/clone")
    box.gitIn(agent.worktree, "worktree", "add", "-b", "helper", "ignored/helper", "main")
    return { ...box, agents, agent, at, submodule }
  }

  it("deletes inner repositories whose work is all elsewhere", async () => {
    const { agents, agent, commit, at } = await withLibrary()
    commit(at("ignored/helper"), { "on-its-branch": "" })
    await agents.remove(agent.id)
    expect(existsSync(agent.worktree!)).toBe(false)
  })

  it("refuses for each kind of work that only an inner repository has", slow, async () => {
    const { agents, agent, commit, gitIn, at, submodule } = await withLibrary()
    const refusesFor = (...repositories: Array<string>) =>
      expect(agents.remove(agent.id)).rejects.toMatchObject({
        reason: { _tag: "InnerRepositories", paths: repositories },
        message: expect.stringContaining(repositories.join(", ")),
      })
    write(at("ignored/helper"), { draft: "" })
    await refusesFor("ignored/helper")
    gitIn(at("ignored/helper"), "switch", "--detach")
    commit(at("ignored/helper"))
    await refusesFor("ignored/helper")
    gitIn(at("ignored/helper"), "branch", "kept")

    commit(at("ignored/deep/clone"), { f: "2" })
    gitIn(agent.worktree, "clone", "--bare", "ignored/deep/clone", "ignored/bare.git")
    await refusesFor("ignored/bare.git", "ignored/deep/clone")
    for (const path of ["ignored/bare.git", "ignored/deep"]) rmSync(at(path), { recursive: true })

    write(at("lib"), { f: "stashed" })
    gitIn(at("lib"), "stash")
    await refusesFor("lib")
    gitIn(at("lib"), "stash", "branch", "fix")
    commit(at("lib"))
    submodule(agent.worktree, "update")
    submodule(agent.worktree, "deinit", "lib")
    await refusesFor("lib")
    await agents.remove(agent.id, { force: true })
  })

  it("takes as many processes for 30 branches at one commit as for one", async () => {
    const box = await family()
    let processes = 0
    const agents = await watched(box, () => processes++)
    await agents.edit(box.root, { "b.txt": "" })
    const count = async () => {
      processes = 0
      await expect(agents.remove(box.root.id)).rejects.toMatchObject({ reason: { paths: ["b.txt"] } })
      return processes
    }
    const forOne = await count()
    for (let n = 0; n < 30; n++) box.git("branch", `copy-${n}`)
    expect(await count()).toBe(forOne)
  })
})

describe("what stays behind", () => {
  it("fork names the parent's uncommitted files", async () => {
    const { fork, root } = await family()
    expect((await fork()).leftOut).toEqual([])
    write(root.worktree, { "a.txt": "edited", "new/file": "" })
    expect((await fork()).leftOut).toEqual(["a.txt", "new/file"])
  })

  it("transfer does not name the summaries that a compaction wrote", slow, async () => {
    const { agents, root, fork } = await oldFamily()
    const compactor = await fork("compactor")
    await agents.edit(compactor, { "summary/001.md": "in short" })
    await agents.transfer(compactor.id)
    await agents.edit(root, { "summary/quarter.csv": "" })
    expect((await agents.transfer(root.id, { into: "main" })).leftOut).toEqual(["summary/quarter.csv"])
  })

  it.each(["Messages/en.json", "SKILLS/x.md", "Goal.md"])("a project with %s gets the nested layout", async (path) => {
    const { agents, root } = await family({ [path]: "" })
    expect((await agents.get(root.id)).layout).toBe("nested")
  })
})

describe("the user's settings", () => {
  // Older versions of git ignore these settings, so CI runs this with a newer one too.
  it("hooks that the configuration sets stay off", async () => {
    const box = repository()
    const ran = join(box.home, "ran")
    box.git("config", "hook.a=b.command", `touch '${ran}'; false`)
    for (const event of ["reference-transaction", "post-index-change", "post-checkout", "pre-auto-gc"])
      box.git("config", "--add", "hook.a=b.event", event)
    const agents = await agentsOf(box)
    const root = await agents.start({ goal: "g" })
    await agents.edit(root, { "b.txt": "" })
    await agents.transfer(root.id, { into: "main" })
    await agents.remove(root.id)
    expect(existsSync(ran)).toBe(false)
  })

  it.each([true, false])("git's automatic maintenance runs if maintenance.auto is %s", async (isOn) => {
    const box = repository()
    const settings = {
      auto: `${isOn}`,
      autoDetach: "false",
      "loose-objects.enabled": "true",
      "loose-objects.auto": "1",
    }
    for (const [name, value] of Object.entries(settings)) box.git("config", `maintenance.${name}`, value)
    const agents = await agentsOf(box)
    await agents.append((await agents.start({ goal: "g" })).id, say("one"))
    expect(readdirSync(join(box.repo, ".git/objects/pack")).length > 0).toBe(isOn)
  })
})
