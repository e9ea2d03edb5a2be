import { cpSync, existsSync, mkdirSync, renameSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { slow } from "../../../test/support/effort.ts"
import { agentsOf, family, read, say, write } from "./support.ts"

it.each([
  ["the repository", ["repo"]],
  ["the repository and its worktrees", ["repo", "repo.agents"]],
])("refuses to write after a move of %s, until git has repaired the link", slow, async (_, names) => {
  const box = await family()
  const { home, root, gitIn, status } = box
  write(root.worktree, { "b.txt": "unsaved" })
  const moved = join(home, "moved")
  mkdirSync(moved)
  for (const name of names) renameSync(join(home, name), join(moved, name))
  const repo = join(moved, "repo")
  const worktree = join(names.length === 2 ? moved : home, "repo.agents", root.id)
  const agents = await agentsOf({ ...box, repo })

  for (const attempt of [
    () => agents.append(root.id, say("lost?"), { all: true }),
    () => agents.transfer(root.id, { into: "main" }),
    () => agents.remove(root.id),
  ]) {
    await expect(attempt()).rejects.toMatchObject({
      _tag: "InvalidRequest",
      reason: { _tag: "WorktreeUnlinked" },
      message: expect.stringContaining(worktree),
    })
  }

  gitIn(repo, "worktree", "repair", worktree)
  await agents.append(root.id, say("saved"), { all: true })
  expect(await agents.transfer(root.id, { into: "main" })).toMatchObject({ paths: ["b.txt"] })
  expect([await agents.words(root.id), status(worktree)]).toEqual([["for the root", "saved"], ""])
})

it("leaves the original's worktrees alone in a copy of the repository", async () => {
  const box = await family()
  const { root, status } = box
  write(root.worktree, { "b.txt": "unsaved" })
  const repo = join(box.home, "copy")
  cpSync(box.repo, repo, { recursive: true })
  const agents = await agentsOf({ ...box, repo })

  await agents.append(root.id, say("in the copy"), { all: true })
  expect(await agents.words(root.id)).toEqual(["for the root", "in the copy"])
  await agents.remove(root.id, { force: true })
  expect(existsSync(join(repo, ".git/worktrees", root.id))).toBe(false)

  expect([read(root.worktree, "b.txt"), status(root.worktree)]).toEqual(["unsaved", "?? b.txt"])
  expect(await box.agents.words(root.id)).toEqual(["for the root"])
})
