import { existsSync, rmSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { GitRunner } from "forkleaf/git-layer"
import { slow } from "../../../test/support/effort.ts"
import { agentsOf, answers, bothForms, calls, family, oldFamily, output, read, say, write } from "./support.ts"

describe("append, where the record is the branch", () => {
  it("numbers past gaps and past 999, and leaves other changes alone", async () => {
    const { agents, root, commit, gitIn, status } = await oldFamily()
    commit(root.worktree, { "messages/999-user.md": "late" })
    write(root.worktree, { "a.txt": "edited", "staged.txt": "" })
    gitIn(root.worktree, "add", "staged.txt")
    const { path } = await agents.append(root.id, { kind: "model", model: "openai/gpt-4o", raw: "[ ]" })
    expect([path, read(root.worktree, path)]).toEqual(["messages/1000-openai%2Fgpt-4o.json", "[ ]"])
    expect(status(root.worktree)).toBe(" M a.txt\nA  staged.txt")
  })

  it("with all, commits the work but no deletion of entries or of the goal", async () => {
    const { agents, root, tree, status } = await oldFamily({ "a.txt": "", ".gitignore": "summary\n*.md\n" })
    for (const path of ["a.txt", "messages", "goal.md"]) rmSync(join(root.worktree!, path), { recursive: true })
    await agents.edit(root, { "b.txt": "", "summary/001.md": "" })
    expect(tree(root.branch)).toEqual([
      ".gitignore",
      "b.txt",
      "goal.md",
      "messages/001-user.md",
      "messages/002-user.md",
      "name",
      "summary/001.md",
    ])
    expect([status(root.worktree), read(root.worktree, "messages/001-user.md")]).toEqual(["", "for the root"])
  })

  it("overwrites no uncommitted file, and lets no file switch the layout", async () => {
    const { agents, root } = await oldFamily()
    write(root.worktree, { "messages/002-user.md": "written by hand" })
    await expect(agents.append(root.id, say("x"))).rejects.toMatchObject({
      _tag: "UncommittedChanges",
      paths: ["messages/002-user.md"],
    })
    expect((await agents.append(root.id, say("x"), { all: true })).path).toBe("messages/003-user.md")
    await expect(agents.edit(root, { ".forkleaf/goal.md": "" })).rejects.toMatchObject({
      reason: { _tag: "ReservedPath", path: ".forkleaf/goal.md" },
    })
  })
})

describe("append", () => {
  it("works without a worktree, or when it has been deleted", async () => {
    const { agents, root } = await family()
    const child = await agents.fork(root.id, { goal: "g", worktree: false })
    rmSync(root.worktree!, { recursive: true })
    for (const { id } of [child, root]) {
      await agents.append(id, say("still here"), { all: true })
      expect((await agents.words(id)).at(-1)).toBe("still here")
      await agents.remove(id)
    }
  })

  it("does not pass over a worktree that has left the branch, and a forced remove leaves it whole", async () => {
    const { agents, root, gitIn, status } = await family()
    gitIn(root.worktree, "switch", "-c", "experiment")
    await expect(agents.edit(root, { "b.txt": "" })).rejects.toMatchObject({
      _tag: "InvalidRequest",
      reason: { _tag: "LeftBranch" },
    })
    const saysSo = { message: expect.stringContaining("has left the agent's branch") }
    await expect(agents.transfer(root.id, { into: "main" })).rejects.toMatchObject({
      _tag: "InvalidRequest",
      ...saysSo,
    })
    await expect(agents.remove(root.id)).rejects.toMatchObject({ _tag: "RemoveRefused", ...saysSo })
    await agents.remove(root.id, { force: true })
    expect(status(root.worktree)).toBe("?? b.txt")
  })

  it("stores no entry that could not be read back", async () => {
    const { agents, root } = await family()
    const cycle: Record<string, never> = {}
    Object.assign(cycle, { cycle })
    const invalid = [
      { kind: "model", model: "tool", content: [] },
      { kind: "message", sender: "", text: "" },
      { kind: "message", sender: "語".repeat(30), text: "" },
      output({ type: "x", cycle }),
    ] as const
    for (const entry of invalid)
      await expect(agents.append(root.id, entry)).rejects.toMatchObject({
        _tag: "InvalidRequest",
        reason: { _tag: "InvalidInput" },
      })
    await expect(agents.append(root.id, { kind: "tool", raw: "{}" })).rejects.toMatchObject({ _tag: "MalformedEntry" })
    expect(await agents.words(root.id)).toEqual(["for the root"])
  })
})

describe("history", () => {
  it.each(bothForms)(
    "has what was compacted or resumed, and nothing that a child inherited, in %s",
    async (_, make) => {
      const { agents, root, fork, own } = await make()
      const [worker, compactor] = [await fork(), await fork("compactor")]
      await agents.append(worker.id, say("for the worker"))
      rmSync(join(compactor.worktree!, `${own}messages`), { recursive: true })
      await agents.edit(compactor, { [`${own}summary/001.md`]: "in short" })
      await agents.transfer(compactor.id)
      await agents.append(root.id, say("for the root"))
      expect(await agents.words(root.id)).toEqual(["for the root", "for the root"])
      expect(await agents.words(compactor.id)).toEqual([`edited by ${compactor.id}`])
      const resumed = await agents.start({ from: (await agents.start({ from: root.id })).id })
      expect(await agents.history(resumed.id)).toEqual(await agents.history(root.id))
      expect(await agents.words((await agents.start({ from: worker.id })).id)).toEqual(["for the worker"])
    },
  )

  it("like context, takes as many processes for 300 entries as for one", slow, async () => {
    const box = await oldFamily()
    let count = 0
    const counting = GitRunner.useSync(({ run }) =>
      GitRunner.of({ run: (op, command) => Effect.suspend(() => (count++, run(op, command))) }),
    )
    const agents = await agentsOf({ ...box, runner: Layer.provide(Layer.effect(GitRunner, counting), box.runner) })
    const processes = async () => {
      count = 0
      await agents.context(box.root.id)
      return [(await agents.history(box.root.id)).length, count]
    }
    const [, few] = await processes()
    for (const hundred of [1, 2, 3]) {
      box.commit(
        box.root.worktree,
        Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`messages/${hundred * 100 + n}-user.md`, `${n}`])),
      )
    }
    expect(await processes()).toEqual([301, few])
  })
})

describe("audit", () => {
  it("names children that were born with a parent's dialog, or merged it in", slow, async () => {
    const { agents, root, fork, git, gitIn, commit } = await oldFamily()
    const [merged, squashed, clean] = [await fork(), await fork(), await fork()]
    await agents.append(clean.id, say("for the root"))
    const born = `${root.id}-20200101T000000Z-00000000`
    git(
      "branch",
      `agents/${born}`,
      git("commit-tree", `${root.branch}^{tree}`, "-p", root.branch, "-m", `dispatch: worker [${born}]`),
    )
    await agents.append(root.id, say("later"))
    gitIn(merged.worktree, "merge", root.branch)
    gitIn(squashed.worktree, "merge", "--squash", root.branch)
    commit(squashed.worktree)
    const findings = await agents.audit()
    expect(Object.fromEntries(findings.map(({ agent, kind, paths }) => [agent, [kind, ...paths]]))).toEqual({
      [born]: ["inherited-dialog", "messages/001-user.md"],
      [merged.id]: ["inherited-dialog", "messages/002-user.md"],
      [squashed.id]: ["inherited-dialog", "messages/002-user.md"],
    })
  })

  it("names branches with no dispatch commit, and results without a call", async () => {
    const { agents, root, git } = await oldFamily()
    const copy = `${root.id}-20200101T000000Z-00000000`
    for (const name of [copy, "stray"]) git("branch", `agents/${name}`, root.branch)
    for (const entry of [calls("a"), answers("a"), answers("b")]) await agents.append(root.id, entry)
    expect(await agents.audit()).toMatchObject([
      { kind: "result-without-call", agent: root.id, paths: ["messages/004-tool.json"] },
      { kind: "no-dispatch-commit", agent: copy },
      { kind: "no-dispatch-commit", agent: "stray" },
    ])
    expect(await agents.list()).toMatchObject([
      { id: root.id, role: "worker", goal: "lead" },
      { id: copy, parent: root.id, role: null },
    ])
  })

  it("accepts a root as an older litany made it", async () => {
    const { agents, git, repo } = await family()
    const id = "20200101T000000Z-0000abcd"
    git("switch", "-qc", `agents/${id}`)
    write(repo, {
      "goal.md": "old",
      "messages/001-user.md": "---\nfrom: user\ndeposited_at: 2020-01-01T00:00:00Z\n---\nhello",
    })
    git("add", "-A")
    git("commit", "-qm", `step 001: dispatch [${id}]`)
    expect([await agents.audit(), await agents.words(id)]).toEqual([[], ["hello"]])
    await expect(agents.remove(id, { force: true })).rejects.toMatchObject({ reason: { _tag: "ProtectedWorktree" } })
  })
})

describe("remove", () => {
  it("refuses while anything would be lost, and then keeps the tip", slow, async () => {
    const { agents, root, fork, git, repo } = await family()
    const refusal = (reason: object) =>
      expect(agents.remove(root.id)).rejects.toMatchObject({ _tag: "RemoveRefused", reason })
    const child = await fork()
    await refusal({ _tag: "LiveChildren", ids: [child.id] })
    await agents.remove(child.id)
    write(root.worktree, { "b.txt": "" })
    await refusal({ _tag: "UncommittedWork", paths: ["b.txt"] })
    const { commit } = await agents.edit(root, {})
    await refusal({ _tag: "UntransferredWork", paths: ["b.txt"] })
    await agents.transfer(root.id, { into: "main" })
    expect(await agents.remove("root")).toEqual({ id: root.id, commit, ref: `refs/forkleaf/retired/${root.id}` })
    expect([git("rev-parse", `refs/forkleaf/retired/${root.id}`), git("branch")]).toEqual([commit, "* main"])
    expect([existsSync(`${repo}.agents`), git("worktree", "list").split("\n").length]).toEqual([false, 1])
    expect([await agents.get("root"), await agents.words("root")]).toMatchObject([{ retired: true }, { length: 2 }])
  })

  it("refuses while the worktree holds work that no transfer can take", slow, async () => {
    const { agents, root, gitIn, commit } = await oldFamily()
    gitIn(root.worktree, "init", "inner")
    commit(join(root.worktree!, "inner"))
    await agents.edit(root, { "messages/notes.txt": "" })
    await agents.transfer(root.id, { into: "main" })
    await expect(agents.remove(root.id)).rejects.toMatchObject({ reason: { paths: ["inner"] } })
    rmSync(join(root.worktree!, "inner/.git"), { recursive: true })
    await agents.commitWork(root.id)
    await expect(agents.remove(root.id)).rejects.toMatchObject({ reason: { paths: ["messages/notes.txt"] } })
  })

  it("counts work that went to another agent, but not a mere copy of the branch", slow, async () => {
    const { agents, fork } = await family()
    const [child, sibling] = [await fork(), await fork()]
    await agents.edit(child, { "b.txt": "" })
    await agents.start({ from: child.id })
    await expect(agents.remove(child.id)).rejects.toMatchObject({ reason: { _tag: "UntransferredWork" } })
    await agents.transfer(child.id, { into: sibling.id })
    await agents.remove(child.id)
    await expect(agents.remove(sibling.id)).rejects.toMatchObject({ reason: { paths: ["b.txt"] } })
    await agents.remove(sibling.id, { force: true })
    expect(existsSync(sibling.worktree!)).toBe(false)
  })
})
