import { chmodSync, rmSync, symlinkSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { answers, calls, family, read, say, write } from "./support.ts"

const lines = (changed: Record<number, string> = {}) =>
  Array.from({ length: 9 }, (_, n) => `${changed[n] ?? n}\n`).join("")

describe("transfer", () => {
  it("brings work of every kind as one commit, and nothing of the agent's own", async () => {
    const { agents, root, git, tree, status } = await family({ "a.txt": "", "dir/x": "", file: "", "run.sh": "" })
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
    expect(await agents.transfer(child.id)).toEqual({ commit: null, paths: [], leftOut: [] })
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
    const { agents, root } = await family()
    const nested = await agents.start({ goal: "g", nested: true })
    await agents.edit(nested, { "messages/en.json": "{}" })
    await expect(agents.transfer(nested.id, { into: root.id })).rejects.toMatchObject({ paths: ["messages/en.json"] })
  })

  it("needs another branch", async () => {
    const { agents, root } = await family()
    for (const into of [undefined, root.branch])
      await expect(agents.transfer(root.id, { into })).rejects.toMatchObject({ _tag: "InvalidRequest" })
  })
})

describe("a conflict", () => {
  it("changes nothing, and update, edit, transfer resolves it", async () => {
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
    expect(tree(child.branch)).toEqual(["a.txt", "both", "clean", "goal.md", "messages/001-user.md"])
    await agents.edit(child, { "a.txt": "agreed\n" })
    await expect(agents.transfer(child.id)).rejects.toMatchObject({ _tag: "UnresolvedConflicts", paths: ["both"] })
    await agents.edit(child, { both: "<<<<<<< as in a manual\n" })
    await agents.transfer(child.id)
    expect([read(root.worktree, "a.txt"), await agents.audit()]).toEqual(["agreed\n", []])
    expect(await agents.update(child.id)).toEqual({ commit: null, conflicts: [] })
  })

  it("in a binary file keeps the agent's version, and is named", async () => {
    const { agents, root, commit, repo } = await family({ bin: "\0" })
    commit(repo, { bin: "\0main" })
    await agents.edit(root, { bin: "\0agent" })
    expect((await agents.update(root.id, { from: "main" })).conflicts).toEqual(["bin"])
    await agents.transfer(root.id, { into: "main" })
    expect(read(repo, "bin")).toBe("\0agent")
  })

  it("is not invented when two agents share the work of two others", async () => {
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

describe("a compactor's transfer", () => {
  it("lands its summary and its safe deletions, and nothing else", async () => {
    const { agents, root, fork, commit, tree, status } = await family()
    for (const entry of [calls("a"), answers("a"), calls("b"), answers("b"), say("amended"), calls("open")])
      await agents.append(root.id, entry)
    const compactor = await fork("compactor")
    commit(root.worktree, { "messages/006-user.md": "changed since" })
    await agents.append(root.id, say("newer"))
    const deleted = ["001-user.md", "002-m.json", "003-tool.json", "004-m.json", "006-user.md", "007-m.json"].map(
      (name) => `messages/${name}`,
    )
    for (const path of deleted) rmSync(join(compactor.worktree!, path))
    await agents.edit(compactor, { "summary/001.md": "in short", "work.txt": "" })
    await expect(agents.transfer(compactor.id, { into: "main" })).rejects.toMatchObject({ _tag: "InvalidRequest" })
    await expect(agents.remove(compactor.id)).rejects.toMatchObject({ reason: { _tag: "UntransferredWork" } })

    expect(await agents.transfer(compactor.id)).toMatchObject({
      paths: [...deleted.slice(0, 3), "summary/001.md"],
      leftOut: [...deleted.slice(3), "work.txt"],
    })
    expect((await agents.context(root.id)).transcript.map(({ seq }) => seq)).toEqual([4, 5, 6, 7, 8])
    expect([tree(root.branch).includes("work.txt"), status(root.worktree)]).toEqual([false, ""])
    expect((await agents.transfer(compactor.id)).commit).toBeNull()
  })

  it("deletes nothing if its summary would replace another", async () => {
    const { agents, fork } = await family()
    const [first, second] = [await fork("compactor"), await fork("compactor")]
    await agents.edit(first, { "summary/001.md": "one" })
    await agents.edit(second, { "summary/001.md": "two" })
    await agents.transfer(first.id)
    await agents.remove(first.id)
    await expect(agents.transfer(second.id)).rejects.toMatchObject({
      _tag: "TransferConflict",
      paths: ["summary/001.md"],
    })
  })
})
