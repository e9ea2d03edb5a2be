import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type GitCommand, GitError, type GitErrors, GitRunner } from "forkleaf/git-layer"
import { digest } from "../src/repo/processes.ts"
import { agentsOf, family, read, say, write } from "./support.ts"

type Family = Awaited<ReturnType<typeof family>>

/** Agents on real git, where the calls that `fault.when` accepts fail. */
const withFaults = async (box: Family) => {
  const fault = { when: (_: GitCommand, _op: string): boolean => false }
  const faulty = GitRunner.useSync(({ run }) =>
    GitRunner.of({
      run: (op, command) =>
        Effect.suspend(() =>
          fault.when(command, op)
            ? Effect.fail(
                new GitError({ op, ...command, reason: { _tag: "TimedOut", afterMillis: 0 } }) as GitErrors<typeof op>,
              )
            : run(op, command),
        ),
    }),
  )
  return {
    fault,
    faulty: await agentsOf({ ...box, runner: Layer.provide(Layer.effect(GitRunner, faulty), box.runner) }),
  }
}

const expectSound = async ({ agents, root, status, git, repo }: Family) => {
  await agents.append(root.id, say("the next command"))
  expect(await agents.audit()).toEqual([])
  const live = await agents.list()
  expect(readdirSync(`${repo}.agents`).toSorted()).toEqual(live.map(({ id }) => id))
  expect(git("worktree", "list").split("\n")).toHaveLength(live.length + 1)
  expect(readdirSync(join(repo, ".git/forkleaf/pending"))).toEqual([])
  expect(status(root.worktree)).toBe("")
}

describe("with every git call from the nth on failing, for each n", () => {
  /** Runs the operation until it succeeds, and gives the ops that failed on the way. */
  const eachFailure = async (
    box: Family,
    operation: (agents: Family["agents"]) => Promise<unknown>,
    after = async () => {},
  ) => {
    const { fault, faulty } = await withFaults(box)
    const ops = new Set<string>()
    for (let n = 0; ; n++) {
      let count = 0
      fault.when = () => count++ >= n
      const before = box.git("for-each-ref")
      const error = await operation(faulty).then(
        () => undefined,
        (failure: GitError) => failure,
      )
      if (error === undefined) return [...ops].toSorted()
      expect(error._tag).toBe("GitError")
      ops.add(error.op)
      // Any write completes what the failed one left, even one that is then refused.
      await box.agents.remove("nobody").catch(() => {})
      if (error.op !== "update worktree") expect(box.git("for-each-ref")).toBe(before)
      // Until it writes, a failed operation has left nothing to recover from.
      if (error.op !== "read") await after().then(() => expectSound(box))
    }
  }

  it("start and fork leave nothing behind", async () => {
    const box = await family()
    const ops = ["commit", "create worktree", "read"]
    expect(await eachFailure(box, (agents) => agents.fork("root", { goal: "g" }))).toEqual(ops)
    expect(await eachFailure(box, (agents) => agents.start({ goal: "g" }))).toEqual([...ops, "resolve fork point"])
    expect(await box.agents.list()).toHaveLength(3)
  })

  it("append loses no work", async () => {
    const box = await family()
    const child = await box.fork()
    let round = 0
    const ops = await eachFailure(box, (agents) => agents.edit(child, { [`work-${round++}`]: "" }))
    expect([ops, box.status(child.worktree)]).toEqual([["commit", "read"], ""])
    expect(box.tree(child.branch).filter((path) => path.startsWith("work-"))).toHaveLength(round)
  })

  it("transfer, update and remove happen whole or not at all", async () => {
    const box = await family()
    const child = await box.fork()
    await box.agents.edit(child, { "a.txt": "child" })
    await box.agents.edit(box.root, { "b.txt": "parent" })
    const ops = ["commit", "merge", "read", "update worktree"]
    expect(await eachFailure(box, (agents) => agents.update(child.id))).toEqual(ops)
    await box.agents.edit(box.root, { "c.txt": "parent" })
    expect(await eachFailure(box, (agents) => agents.transfer(child.id))).toEqual(ops)
    expect([read(box.root.worktree, "a.txt"), read(child.worktree, "b.txt")]).toEqual(["child", "parent"])
    expect(await eachFailure(box, (agents) => agents.remove(child.id))).toEqual(["read", "remove"])
    await expectSound(box)
  })
})

describe("when the branch has moved and its worktree has not", () => {
  const halfway = async () => {
    const box = await family({ "a.txt": "old", "b.txt": "old", "c.txt": "old" })
    const child = await box.fork()
    rmSync(join(child.worktree!, "c.txt"))
    await box.agents.edit(child, { "a.txt": "new", "b.txt": "new", "d.txt": "new" })
    const { fault, faulty } = await withFaults(box)
    fault.when = (_, op) => op === "update worktree" || op === "recover"
    await expect(faulty.transfer(child.id)).rejects.toMatchObject({ op: "update worktree" })
    return { ...box, faulty }
  }

  it("the next add does not undo the commit, whatever a killed git left", async () => {
    const box = await halfway()
    write(box.root.worktree, { "a.txt": "new", "d.txt": "" })
    write(box.repo, {
      [`.git/worktrees/${box.root.id}/index.lock`]: "",
      [`.git/refs/heads/${box.root.branch}.lock`]: "",
    })
    await box.agents.edit(box.root, { "own.txt": "" })
    expect(box.git("diff", "--name-only", `${box.root.branch}~`, box.root.branch)).toBe("own.txt")
    expect(existsSync(join(box.repo, ".git/forkleaf/rescued"))).toBe(false)
    await expectSound(box)
  })

  it("an edit made meanwhile is kept aside", async () => {
    const { root, agents, git, repo } = await halfway()
    write(root.worktree, { "a.txt": "typed since" })
    const rescued = join(repo, ".git/forkleaf/rescued", git("rev-parse", root.branch), "a.txt")
    await agents.context(root.id)
    expect(read(root.worktree, "a.txt"), "a read changes nothing").toBe("typed since")
    await agents.start({ goal: "any write" })
    expect([read(root.worktree, "a.txt"), readFileSync(rescued, "utf8")]).toEqual(["new", "typed since"])
  })

  it("no writer goes on until it has", async () => {
    const { root, faulty } = await halfway()
    await expect(faulty.append(root.id, say("x"), { all: true })).rejects.toMatchObject({ op: "recover" })
  })
})

describe("locks", () => {
  it("someone else's index.lock stops a write before it begins, and is left alone", async () => {
    const { agents, root, repo, git } = await family()
    await agents.edit(root, { "b.txt": "" })
    write(repo, { ".git/index.lock": "" })
    const before = git("rev-parse", "main")
    await expect(agents.transfer(root.id, { into: "main" })).rejects.toMatchObject({ op: "commit" })
    await agents.start({ goal: "any write" })
    expect([git("rev-parse", "main"), existsSync(join(repo, ".git/index.lock"))]).toEqual([before, true])
  })

  it("a holder on another host is waited for until its lease ends", async () => {
    const { agents, root, repo } = await family()
    const folder = join(repo, ".git/forkleaf/locks")
    const claim = `${digest(`refs/heads/${root.branch}`)}.elsewhere.1.x`
    mkdirSync(folder, { recursive: true })
    write(folder, { [claim]: "" })
    const waiting = agents.append(root.id, say("after the lease"))
    await new Promise((resolve) => setTimeout(resolve, 300))
    expect(await agents.words(root.id)).toEqual(["for the root"])
    utimesSync(join(folder, claim), 1, 1)
    expect((await waiting).path).toBe(".forkleaf/messages/002-user.md")
  })
})
