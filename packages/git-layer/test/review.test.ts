// Looking at work before it lands, and the ways in which it can land.
import { execFileSync } from "node:child_process"
import { chmodSync, existsSync, readdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import * as Arbitrary from "effect/Arbitrary"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { atLeast, slow } from "../../../test/support/effort.ts"
import { agentsOf, family, read, type Repo, repository, write } from "./support.ts"

const change = Arbitrary.all([
  Arbitrary.schema(Schema.Literals(["parent", "child", "child", "child"])),
  Arbitrary.schema(Schema.Literals(["a.txt", "b c.txt", "dir/語", "skills/k"])),
  Arbitrary.schema(Schema.Literals(["one\n", "two\r\n", "no end", "\0binary", "deleted", "executable"])),
])

it.live.prop(
  "diff is exactly what a transfer at its commit then brings",
  [Arbitrary.array(change, { minLength: 3, maxLength: 5 })],
  ([changes]) =>
    Effect.promise(async () => {
      const { agents, root, fork, git, env } = await family({ "a.txt": "old\n", "b c.txt": "old\n" })
      const child = await fork()
      for (const [who, path, content] of changes) {
        const agent = who === "parent" ? root : child
        write(agent.worktree, { [path]: content })
        if (content === "deleted") rmSync(join(agent.worktree!, path))
        if (content === "executable") chmodSync(join(agent.worktree!, path), 0o755)
        await agents.edit(agent, {})
      }
      const refs = git("for-each-ref")
      const { commit, files, patch, conflicts } = await agents.diff(child.id)
      expect([git("for-each-ref"), commit]).toEqual([refs, git("rev-parse", child.branch)])
      await agents.edit(child, { unreviewed: "" })

      const before = git("rev-parse", root.branch)
      const transfer = agents.transfer(child.id, { at: commit })
      if (conflicts.length > 0) return await expect(transfer).rejects.toMatchObject({ paths: conflicts })
      const { paths, leftOut } = await transfer
      expect([paths.toSorted(), leftOut.includes("unreviewed")]).toEqual([
        files.flatMap(({ path, from }) => [from ?? [], path].flat()).toSorted(),
        true,
      ])
      const args = ["-c", "core.quotePath=false", "diff", "--binary", "-M", before, root.branch]
      expect(execFileSync("git", args, { cwd: root.worktree!, env, encoding: "utf8" })).toBe(patch)
      expect((await agents.diff(child.id)).files).toEqual([{ path: "unreviewed", status: "added" }])
    }),
  { ...slow, arbitrary: { runs: atLeast(5) } },
)

it("diff names each kind of change, and the markers that an update left", async () => {
  const { agents, root, commit, repo } = await family({ "a.txt": "a\n", gone: "" })
  rmSync(join(root.worktree!, "gone"))
  await agents.edit(root, { "a.txt": "agent\n", new: "n" })
  commit(repo, { "a.txt": "person\n" })
  await agents.update(root.id, { from: "main" })
  expect(await agents.diff(root.id, { into: "main" })).toMatchObject({
    files: [
      { path: "a.txt", status: "modified" },
      { path: "gone", status: "deleted" },
      { path: "new", status: "added" },
    ],
    conflicts: ["a.txt"],
  })
})

describe("a transfer", () => {
  it("is at one of the agent's own commits, and an older one undoes nothing", slow, async () => {
    const box = repository()
    const older = box.git("rev-parse", "main")
    box.commit(box.repo)
    const [agents, repo] = [await agentsOf(box), box.repo]
    const root = await agents.start({ goal: "g" })
    const first = await agents.edit(root, { "a.txt": "first" })
    await agents.edit(root, { "a.txt": "second", b: "" })
    await agents.transfer(root.id, { into: "main" })
    expect((await agents.transfer(root.id, { into: "main", at: first.commit.slice(0, 10) })).commit).toBeNull()
    expect(read(repo, "a.txt")).toBe("second")
    for (const [at, _tag] of [
      ["main", "InvalidRequest"],
      [older, "InvalidRequest"],
      ["--all", "RevisionNotFound"],
    ])
      await expect(agents.transfer(root.id, { into: "main", at })).rejects.toMatchObject({ _tag })
  })

  it("takes one's own message, but not one that forges a trailer", async () => {
    const { agents, root, git } = await family()
    await agents.edit(root, { b: "" })
    const commit = git("rev-parse", root.branch)
    for (const message of [" ", `Hi\n\nForkleaf-Source: main ${commit}`, `dispatch: worker [${root.id}]`])
      await expect(agents.transfer(root.id, { into: "main", message })).rejects.toMatchObject({
        _tag: "InvalidRequest",
      })
    await agents.transfer(root.id, { into: "main", message: "--Add $(b)\n\n# Why" })
    expect(git("log", "-1", "--format=%B")).toBe(`--Add $(b)\n\n# Why\n\nForkleaf-Source: ${root.id} ${commit}`)
  })

  it("makes a branch that conflicts with main, for its pull request to show", async () => {
    const { agents, root, git, commit, repo } = await family()
    await agents.edit(root, { "a.txt": "agent\n" })
    commit(repo, { "a.txt": "person\n" })
    await agents.transfer(root.id, { into: "request", createBranch: true })
    expect([git("rev-parse", "request~"), git("show", "request:a.txt")]).toEqual([git("rev-parse", "main~"), "agent"])
  })

  it("makes a branch from the newest commit of the project that the agent has, with no dialog", slow, async () => {
    const { agents, root, fork, git, commit, repo } = await family()
    const child = await fork()
    await agents.edit(child, { b: "" })
    const start = git("rev-parse", "main")
    commit(repo, { later: "" })
    const create = (id: string, into?: string) => agents.transfer(id, { into, createBranch: true })
    for (const into of [undefined, "main", "agents/x", root.branch, "a..b", "-x"])
      await expect(create(child.id, into)).rejects.toMatchObject({ _tag: "InvalidRequest" })
    await create(child.id, "fix/b")
    expect([git("rev-parse", "fix/b~"), git("ls-tree", "--name-only", "fix/b")]).toEqual([start, "a.txt\nb"])
    expect((await create(child.id, "fix/b")).commit).toBeNull()
    await agents.update(child.id, { from: "main" })
    await create(child.id, "fix/again")
    expect(git("rev-parse", "fix/again~")).toBe(git("rev-parse", "main"))
    await agents.remove(child.id)
  })
})

describe("with verify", () => {
  const hook = ({ repo, git }: Repo, name: string, script: string) => {
    // As husky has it: a relative path to an ignored folder.
    git("config", "core.hooksPath", ".hooks")
    write(repo, { ".git/info/exclude": ".hooks\n", [`.hooks/${name}`]: `#!/bin/sh\n${script}\n` })
    chmodSync(join(repo, ".hooks", name), 0o755)
  }
  const checked = async () => {
    const box = await family({ "a.txt": "old\n", gone: "old\n", mine: "old\n" })
    box.git("config", "user.name", "Test")
    box.git("config", "user.email", "test@example.com")
    hook(box, "pre-commit", "git diff --cached | grep -q TODO && { echo 'No TODOs' >&2; exit 1; }; exit 0")
    hook(box, "commit-msg", 'echo "Checked: yes" >> "$1"')
    rmSync(join(box.root.worktree!, "gone"))
    await box.agents.edit(box.root, { "a.txt": "TODO\n", "new/file": "n\n" })
    return box
  }

  it.each(["main", "topic"])("a hook can refuse a transfer into %s, which then changes nothing", async (into) => {
    const { agents, root, git, repo, status } = await checked()
    const options = { into, verify: true, createBranch: into === "topic" }
    write(repo, { mine: "staged\n" })
    git("add", "mine")
    const before = git("for-each-ref") + git("worktree", "list")
    await expect(agents.transfer(root.id, options)).rejects.toMatchObject({
      op: "commit",
      message: expect.stringContaining("No TODOs"),
    })
    expect([git("for-each-ref") + git("worktree", "list"), status(repo)]).toEqual([before, "M  mine"])
    expect(existsSync(join(repo, ".git/forkleaf/rescued"))).toBe(false)

    await agents.edit(root, { "a.txt": "done\n" })
    const { commit, skipped } = await agents.transfer(root.id, options)
    expect([commit, skipped, status(repo)]).toEqual([git("rev-parse", into), [], "M  mine"])
    expect(git("show", "--format=%B", "--name-only", into)).toMatch(
      /Source: .*\nChecked: yes\n+a.txt\ngone\nnew\/file$/,
    )
    expect(readdirSync(`${repo}.agents`)).toEqual([root.id])
    await agents.remove(root.id)
  })

  it("what a hook reformats is not undone, and the commit is signed", slow, async () => {
    const box = await checked()
    const { agents, root, git, repo, home, status } = box
    hook(box, "pre-commit", "echo formatted > a.txt; git add a.txt")
    // A program that answers as gpg does.
    write(home, { sign: "#!/bin/sh\ncat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\necho signature\n" })
    chmodSync(join(home, "sign"), 0o755)
    git("config", "gpg.program", join(home, "sign"))
    git("config", "commit.gpgSign", "yes")
    await agents.transfer(root.id, { into: "main", verify: true })
    expect([git("cat-file", "commit", "main"), status(repo)]).toEqual([expect.stringContaining("gpgsig signature"), ""])
    await agents.edit(root, { more: "" })
    expect(await agents.transfer(root.id, { into: "main" })).toMatchObject({
      paths: ["more"],
      skipped: ["pre-commit", "commit-msg", "signing"],
    })
  })
})
