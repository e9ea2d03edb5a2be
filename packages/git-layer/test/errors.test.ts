import { rmSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import * as Layer from "effect/Layer"
import { GitRunner, RecordingGitRunner } from "forkleaf/git-layer"
import { agentsOf, family, type Repo, repository, say, write } from "./support.ts"

type Methods = Awaited<ReturnType<typeof agentsOf>>

const methods = {
  start: (agents: Methods) => agents.start({ goal: "g", from: "main" }),
  fork: (agents: Methods, agent: string) => agents.fork(agent, { goal: "g", from: "main" }),
  append: (agents: Methods, agent: string) => agents.append(agent, say("more")),
  context: (agents: Methods, agent: string) => agents.context(agent),
  transfer: (agents: Methods, agent: string) => agents.transfer(agent),
  update: (agents: Methods, agent: string) => agents.update(agent),
  history: (agents: Methods, agent: string) => agents.history(agent),
  get: (agents: Methods, agent: string) => agents.get(agent),
  list: (agents: Methods) => agents.list(),
  audit: (agents: Methods) => agents.audit(),
  remove: (agents: Methods, agent: string) => agents.remove(agent),
}

/** Real git, which is handed an option that it rejects during the given steps. */
const failingAt = (box: Repo, ...ops: Array<string>) => {
  const spoilt = GitRunner.useSync(({ run }) =>
    GitRunner.of({
      run: (op, command) => run(op, ops.includes(op) ? { ...command, args: ["--spoilt", ...command.args] } : command),
    }),
  )
  return agentsOf({ ...box, runner: Layer.provide(Layer.effect(GitRunner, spoilt), box.runner) })
}

const gitError = (op: string) => ({
  _tag: "GitError",
  op,
  reason: { _tag: "NonZeroExit" },
  message: expect.stringContaining(`The step "${op}" failed`),
})

/** A root and its child, each with work that the other lacks. */
const diverged = async () => {
  const box = await family()
  const child = await box.fork()
  await box.agents.edit(child, { "a.txt": "child" })
  await box.agents.edit(box.root, { "b.txt": "parent" })
  return { ...box, child }
}

// failures.slow.test.ts and prune.test.ts have the other pairs of a method and an op.
describe("git ops", () => {
  it("every method can fail to read", async () => {
    const box = await diverged()
    const agents = await failingAt(box, "read")
    for (const run of Object.values(methods))
      await expect(run(agents, box.child.id)).rejects.toMatchObject(gitError("read"))
  })

  it("a fork from a commit can fail to resolve it", async () => {
    const box = await family()
    await expect(methods.fork(await failingAt(box, "resolve fork point"), "root")).rejects.toMatchObject(
      gitError("resolve fork point"),
    )
  })

  it("every writer can fail to recover", async () => {
    const box = await diverged()
    const agents = await failingAt(box, "update worktree", "recover")
    const transfer = () => agents.transfer(box.child.id)
    await expect(transfer()).rejects.toMatchObject(gitError("update worktree"))
    for (const writeToRoot of [
      transfer,
      () => agents.append("root", say("more")),
      () => agents.update("root", { from: "main" }),
      () => agents.remove("root", { force: true }),
    ])
      await expect(writeToRoot()).rejects.toMatchObject(gitError("recover"))
  })
})

describe("tags", () => {
  const { start: _, list: _list, audit: _audit, ...takingAnAgent } = methods
  const refusal = (_tag: string, words: string, fields = {}) => ({
    _tag,
    message: expect.stringContaining(words),
    ...fields,
  })

  it("UnsupportedGit", async () => {
    const runner = RecordingGitRunner.layer([{ stdout: "git version 1.99.0\n" }])
    await expect(agentsOf({ repo: repository().repo, runner })).rejects.toMatchObject(
      refusal("UnsupportedGit", "Upgrade git", { found: "git version 1.99.0" }),
    )
  })

  it("AgentNotFound and AmbiguousName, from every method that takes an agent", async () => {
    const { agents, root } = await family()
    const twin = await agents.start({ goal: "g", name: "root" })
    for (const run of Object.values(takingAnAgent)) {
      await expect(run(agents, "nobody")).rejects.toMatchObject(refusal("AgentNotFound", '"nobody"'))
      await expect(run(agents, "root")).rejects.toMatchObject(
        refusal("AmbiguousName", twin.id, { ids: expect.arrayContaining([root.id, twin.id]) }),
      )
    }
    await expect(agents.start({ from: "root" })).rejects.toMatchObject({ _tag: "AmbiguousName" })
  })

  it("RevisionNotFound, from fork and update", async () => {
    const { agents } = await family()
    await expect(agents.fork("root", { goal: "g", from: "nowhere" })).rejects.toMatchObject(
      refusal("RevisionNotFound", '"nowhere" names no commit'),
    )
    await expect(agents.update("root", { from: "nowhere" })).rejects.toMatchObject(
      refusal("RevisionNotFound", '"nowhere" names no branch'),
    )
  })

  it("InvalidRequest, from the update of a root whose first branch is gone", async () => {
    const { agents, git } = await family()
    git("branch", "-m", "trunk")
    await expect(agents.update("root")).rejects.toMatchObject({ reason: { _tag: "NoTarget" } })
  })

  it("ForkRefused, with each reason", async () => {
    const box = await family()
    const keeper = await box.fork("compactor")
    for (const [limits, reason, words] of [
      [{ maxDepth: 1 }, { _tag: "TooDeep", limit: 1 }, "depth limit of 1"],
      [{ maxAgents: 1 }, { _tag: "TooMany", limit: 1 }, "limit of 1 live agents"],
      [{}, { _tag: "KeeperOfKeeper" }, "cannot fork another keeper"],
    ] as const) {
      const agents = await agentsOf(box, limits)
      await expect(agents.fork(keeper.id, { goal: "g", role: "compactor" })).rejects.toMatchObject(
        refusal("ForkRefused", words, { parent: keeper.id, reason }),
      )
    }
  })

  it("UncommittedChanges, from update", async () => {
    const { agents, child } = await diverged()
    write(child.worktree, { "b.txt": "unsaved" })
    await expect(agents.update(child.id)).rejects.toMatchObject(
      refusal("UncommittedChanges", "b.txt", { worktree: child.worktree, paths: ["b.txt"] }),
    )
  })

  it("RemoveRefused", async () => {
    const { agents, child } = await diverged()
    await expect(agents.remove("root")).rejects.toMatchObject(refusal("RemoveRefused", `live children: ${child.id}`))
  })

  it("RepositoryFileError, from every writer that cannot take its lock", async () => {
    const { agents, child, repo } = await diverged()
    rmSync(join(repo, ".git/forkleaf"), { recursive: true })
    write(repo, { ".git/forkleaf": "a file" })
    for (const run of [methods.fork, methods.append, methods.transfer, methods.update, methods.remove])
      await expect(run(agents, child.id)).rejects.toMatchObject(refusal("RepositoryFileError", "ENOTDIR"))
  })
})
