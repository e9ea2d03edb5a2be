import { chmodSync, rmSync, symlinkSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { GitRunner } from "forkleaf/git-layer"
import { slow } from "../../../test/support/effort.ts"
import { agentsOf, answers, bothForms, calls, family, oldFamily, read, say, write } from "./support.ts"

const lines = (changed: Record<number, string> = {}) =>
  Array.from({ length: 9 }, (_, n) => `${changed[n] ?? n}\n`).join("")

describe("transfer", () => {
  it("brings work of every kind as one commit, and nothing of the agent's own from a branch that is its record", async () => {
    const { agents, root, git, tree, status } = await oldFamily({ "a.txt": "", "dir/x": "", file: "", "run.sh": "" })
    const child = await agents.fork(root.id, { goal: "help", name: "kid", soul: "s", pins: { "p.md": "" } })
    const at = (path: string) => join(child.worktree!, path)
    for (const path of ["a.txt", "dir", "file"]) rmSync(at(path), { recursive: true })
    chmodSync(at("run.sh"), 0o755)
    symlinkSync("run.sh", at("link"))
    const work = { "b.bin": Buffer.from([0, 255, 1]), dir: "1", "file/y": "2", '-"語\n*': "3" }
    const tip = await agents.edit(child, { ...work, "skills/k": "", "descriptions/d": "", "messages/notes.txt": "" })
    write(child.worktree, { "draft.txt": "" })
    const before = git("rev-parse", root.branch)

    const { commit, paths, leftOut } = await agents.transfer("kid")
    expect(paths).toEqual(['-"語\n*', "a.txt", "b.bin", "dir", "dir/x", "file", "file/y", "link", "run.sh"])
    expect(leftOut).toEqual(["draft.txt", "messages/notes.txt", "descriptions/d", "skills/k"])
    expect(git("log", "-1", "--format=%H %P%n%B", root.branch)).toBe(
      `${commit} ${before}\nwork-product transfer [${child.id}]\n\nForkleaf-Source: ${child.id} ${tip.commit}`,
    )
    expect(git("diff", root.branch, child.branch, "--", ...paths.map((path) => `:(literal)${path}`))).toBe("")
    expect(tree(root.branch).filter((path) => !paths.includes(path))).toEqual([
      "goal.md",
      "messages/001-user.md",
      "name",
    ])
    expect([status(root.worktree), read(root.worktree, "goal.md")]).toEqual(["", "lead"])
  })

  it("brings only what is new the second time", async () => {
    const { agents, root, fork } = await family()
    const child = await fork()
    await agents.edit(child, { "a.txt": "first", "b.txt": "first" })
    await agents.transfer(child.id)
    await agents.edit(root, { "a.txt": "the parent's" })
    await agents.edit(child, { "b.txt": "second" })
    expect((await agents.transfer(child.id)).paths).toEqual(["b.txt"])
    expect(await agents.transfer(child.id)).toEqual({ commit: null, paths: [], leftOut: [], skipped: [] })
    expect(read(root.worktree, "a.txt")).toBe("the parent's")
  })

  it("merges edits two lines apart, and a file added alike, whatever the user's settings", async () => {
    const { agents, root, fork, git } = await family({ "a.txt": lines() })
    const settings = {
      "diff.noprefix": "true",
      "diff.external": "false",
      "apply.whitespace": "fix",
      "merge.default": "binary",
    }
    for (const setting of Object.entries(settings)) git("config", ...setting)
    const child = await fork()
    await agents.edit(root, { "a.txt": lines({ 3: "parent" }), same: "x" })
    await agents.edit(child, { "a.txt": lines({ 5: "child  " }), same: "x" })
    await agents.transfer(child.id)
    expect(read(root.worktree, "a.txt")).toBe(lines({ 3: "parent", 5: "child  " }))
  })

  it("leaves the parent's unrelated changes as they are, staged or not", async () => {
    const { agents, root, fork, gitIn, status, tree } = await family({ "a.txt": "", "b.txt": "" })
    const child = await fork()
    await agents.edit(child, { "a.txt": "new" })
    write(root.worktree, { staged: "", "b.txt": "edited" })
    gitIn(root.worktree, "add", "staged")
    utimesSync(join(root.worktree!, "a.txt"), 1, 1)
    await agents.transfer(child.id)
    expect([status(root.worktree), tree(root.branch).includes("staged")]).toEqual([" M b.txt\nA  staged", false])
  })

  it("changes nothing when uncommitted or ignored files are in the way", async () => {
    const { agents, root, fork, git, repo } = await family()
    const child = await fork()
    await agents.edit(child, { "a.txt": "new", ".env": "new", "x/y": "new", z: "new" })
    write(repo, { ".git/info/exclude": ".env\n" })
    write(root.worktree, { "a.txt": "mine", ".env": "mine", x: "mine", "z/z": "mine" })
    const refs = git("for-each-ref")
    await expect(agents.transfer(child.id)).rejects.toMatchObject({
      _tag: "UncommittedChanges",
      paths: ["a.txt", ".env", "x", "z/z"],
    })
    expect([git("for-each-ref"), read(root.worktree, ".env")]).toEqual([refs, "mine"])
  })

  it("gives the same with git 2.38, which merges one pair at a time", slow, async () => {
    const box = await family({ "a.txt": lines() })
    const version = { exitCode: 0, stdout: Buffer.from("git version 2.38.0\n") }
    const older = GitRunner.useSync(({ run }) =>
      GitRunner.of({
        run: (op, command) => {
          expect(command.args.includes("merge-tree") && command.args.includes("--stdin")).toBe(false)
          return command.args[0] === "version" ? Effect.succeed(version) : run(op, command)
        },
      }),
    )
    const agents = await agentsOf({ ...box, runner: Layer.provide(Layer.effect(GitRunner, older), box.runner) })
    const transfer = () => agents.transfer("root", { into: "main" })
    await agents.edit(box.root, { "a.txt": lines({ 0: "first" }) })
    await transfer()
    box.commit(box.repo, { "a.txt": lines({ 0: "edited" }) })
    await agents.edit(box.root, { "a.txt": lines({ 0: "first", 5: "second" }) })
    await transfer()
    expect(read(box.repo, "a.txt")).toBe(lines({ 0: "edited", 5: "second" }))
    await agents.edit(box.root, { "a.txt": lines({ 0: "third", 5: "second" }) })
    await expect(transfer()).rejects.toMatchObject({ _tag: "TransferConflict", paths: ["a.txt"] })
  })

  it("reaches a sparse checkout of main", async () => {
    const { agents, root, git, status, repo } = await family({ "src/a": "", "lib/b": "" })
    git("sparse-checkout", "set", "src")
    await agents.edit(root, { "src/a": "1", "lib/b": "2" })
    await agents.transfer(root.id, { into: "main" })
    expect([read(repo, "src/a"), git("show", "main:lib/b"), status(repo)]).toEqual(["1", "2", ""])
  })

  it("brings a fork-back-in's inherited work to main, and no dialog", async () => {
    const { agents, root, git, tree, commit, repo } = await family()
    await agents.edit(root, { "early.txt": "" })
    const resumed = await agents.start({ from: root.branch })
    await agents.edit(resumed, { "late.txt": "" })
    commit(repo, { "skills/own.md": "" })
    await agents.transfer(resumed.id, { into: "main" })
    expect(tree("main")).toEqual(["a.txt", "early.txt", "late.txt", "skills/own.md"])
    expect(git("rev-list", "--objects", "main")).not.toMatch(/messages|goal/)
    commit(repo, { "early.txt": "edited on main" })
    expect((await agents.transfer(root.id, { into: "main" })).commit).toBeNull()
  })

  it("works in a clone that lacks the commits its trailers name", async () => {
    const { agents, root, fork, git } = await family()
    const child = await fork()
    await agents.edit(child, { "b.txt": "" })
    await agents.transfer(child.id)
    git("update-ref", "-d", (await agents.remove(child.id)).ref)
    git("prune")
    expect((await agents.transfer(root.id, { into: "main" })).paths).toEqual(["b.txt"])
  })

  it("does not drop work that lies where the target keeps its own files", async () => {
    const { agents, root } = await oldFamily()
    const nested = await agents.start({ goal: "g", nested: true })
    await agents.edit(nested, { "messages/en.json": "{}" })
    await expect(agents.transfer(nested.id, { into: root.id })).rejects.toMatchObject({ paths: ["messages/en.json"] })
  })

  it("takes a root's work to the branch that it was started from, whatever is checked out by then", async () => {
    const { agents, root, git, tree } = await family()
    git("switch", "-qc", "topic")
    await agents.edit(root, { "b.txt": "" })
    await expect(agents.transfer(root.id, { into: root.branch })).rejects.toMatchObject({ _tag: "InvalidRequest" })
    await agents.transfer((await agents.start({ from: root.id })).id)
    expect([tree("main"), tree("topic")]).toEqual([["a.txt", "b.txt"], ["a.txt"]])
  })
})

describe("a conflict", () => {
  it("changes nothing, and update, edit, transfer resolves it", slow, async () => {
    const { agents, root, fork, git, status, tree, repo } = await family()
    write(repo, { ".git/info/attributes": "both -diff\n" })
    const child = await fork()
    await agents.edit(root, { "a.txt": "parent\n", both: "parent\n", clean: "" })
    await agents.edit(child, { "a.txt": "child\n", both: "child\n" })
    const refs = git("for-each-ref")
    await expect(agents.transfer(child.id)).rejects.toMatchObject({
      _tag: "TransferConflict",
      paths: ["a.txt", "both"],
    })
    expect([git("for-each-ref"), status(root.worktree)]).toEqual([refs, ""])

    expect((await agents.update(child.id)).conflicts).toEqual(["a.txt", "both"])
    expect(read(child.worktree, "a.txt")).toMatch(/^<{7} .*\nchild\n={7}\nparent\n>{7} /)
    expect(tree(child.branch)).toEqual(["a.txt", "both", "clean"])
    await agents.edit(child, { "a.txt": "agreed\n" })
    await expect(agents.transfer(child.id)).rejects.toMatchObject({ _tag: "UnresolvedConflicts", paths: ["both"] })
    await agents.edit(child, { both: "<<<<<<< as in a manual\n" })
    await agents.transfer(child.id)
    expect([read(root.worktree, "a.txt"), await agents.audit()]).toEqual(["agreed\n", []])
    expect(await agents.update(child.id)).toEqual({ commit: null, conflicts: [] })
  })

  it("with no markers blocks the transfer until its file is changed, or is said to be settled", slow, async () => {
    const { agents, root, commit, repo, git, gitIn } = await family({ bin: "\0", kept: "1", gone: "1", file: "1" })
    git("rm", "-q", "kept", "file")
    commit(repo, { bin: "\0main", gone: "main", "file/inside": "" })
    gitIn(root.worktree, "rm", "-q", "gone")
    await agents.edit(root, { bin: "\0agent", kept: "agent", file: "agent" })
    const { conflicts } = await agents.update(root.id, { from: "main" })
    expect(conflicts).toEqual(["bin", expect.stringMatching(/^file~/), "gone", "kept"])
    const transfer = (...settled: Array<string>) => agents.transfer(root.id, { into: "main", settled })
    await expect(transfer()).rejects.toMatchObject({ _tag: "UnresolvedConflicts", unmarked: conflicts })
    expect((await agents.diff(root.id, { into: "main" })).conflicts).toEqual(conflicts)

    gitIn(root.worktree, "rm", "-q", "gone", conflicts[1]!)
    await agents.edit(root, { kept: "agreed" })
    await expect(transfer()).rejects.toMatchObject({
      paths: ["bin"],
      message: expect.stringContaining("--settled=bin"),
    })
    expect((await transfer("bin")).paths).toEqual(["bin", "gone", "kept"])
    await agents.edit(root, { more: "" })
    expect([(await transfer()).paths, read(repo, "bin")]).toEqual([["more"], "\0agent"])
  })

  it("is not invented when two agents share the work of two others", slow, async () => {
    const { agents, fork } = await family({ x: "0", y: "0" })
    const [ofX, ofY, left, right] = [await fork(), await fork(), await fork(), await fork()]
    await agents.edit(ofX, { x: "1" })
    await agents.edit(ofY, { y: "1" })
    for (const from of [ofX, ofY]) for (const into of [left, right]) await agents.transfer(from.id, { into: into.id })
    await agents.edit(left, { x: "0", y: "2" })
    await agents.transfer(left.id, { into: right.id })
    expect([read(right.worktree, "x"), read(right.worktree, "y")]).toEqual(["0", "2"])
  })
})

describe.each(bothForms)("a compactor's transfer in %s", (_, make) => {
  it("lands its summary and its safe deletions, and nothing else", slow, async () => {
    const { agents, root, fork, tree, status, own } = await make()
    for (const entry of [calls("a"), answers("a"), calls("b"), answers("b"), calls("open")])
      await agents.append(root.id, entry)
    const compactor = await fork("compactor")
    await agents.append(root.id, say("newer"))
    const deleted = ["001-user.md", "002-m.json", "003-tool.json", "004-m.json", "006-m.json"].map(
      (name) => `${own}messages/${name}`,
    )
    for (const path of deleted) rmSync(join(compactor.worktree!, path))
    await agents.edit(compactor, { [`${own}summary/001.md`]: "in short", "work.txt": "" })
    await expect(agents.transfer(compactor.id, { into: "main" })).rejects.toMatchObject({ _tag: "InvalidRequest" })
    await expect(agents.remove(compactor.id)).rejects.toMatchObject({ reason: { _tag: "UntransferredWork" } })
    const paths = [...deleted.slice(0, 3), `${own}summary/001.md`]
    expect((await agents.diff(compactor.id)).files.map(({ path }) => path)).toEqual(paths)

    expect(await agents.transfer(compactor.id)).toMatchObject({ paths, leftOut: [...deleted.slice(3), "work.txt"] })
    expect((await agents.context(root.id)).transcript.map(({ seq }) => seq)).toEqual([4, 5, 6, 7])
    expect([tree(root.branch).includes("work.txt"), status(root.worktree)]).toEqual([false, ""])
    expect((await agents.transfer(compactor.id)).commit).toBeNull()
  })

  it("deletes nothing if its summary would replace another", slow, async () => {
    const { agents, fork, own } = await make()
    const [first, second] = [await fork("compactor"), await fork("compactor")]
    const path = `${own}summary/001.md`
    await agents.edit(first, { [path]: "one" })
    await agents.edit(second, { [path]: "two" })
    await agents.transfer(first.id)
    await agents.remove(first.id)
    await expect(agents.transfer(second.id)).rejects.toMatchObject({ _tag: "TransferConflict", paths: [path] })
  })
})

it("a compactor does not delete an entry that its parent has changed since, on a branch that is its record", async () => {
  const { agents, root, fork, commit } = await oldFamily()
  const compactor = await fork("compactor")
  commit(root.worktree, { "messages/001-user.md": "changed since" })
  rmSync(join(compactor.worktree!, "messages/001-user.md"))
  await agents.edit(compactor, { "summary/001.md": "in short" })
  expect(await agents.transfer(compactor.id)).toMatchObject({ leftOut: ["messages/001-user.md"] })
})
