// Removal destroys nothing that exists nowhere else.
import { existsSync, readlinkSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { slow } from "../../../test/support/effort.ts"
import { family, read, write } from "./support.ts"

it("rescues ignored files and hidden edits, and drops what a tool rebuilds or the project has too", slow, async () => {
  const ignored = "notes/\n.env*\nnode_modules/\ntarget/\nlink\n"
  const project = { ".gitignore": ignored, ".worktreeinclude": ".env*\n", "a.ini": "1", "b.ini": "1", "c.ini": "1" }
  const { agents, repo, git, gitIn } = await family(project)
  write(repo, { ".env": "copied", ".env.local": "copied" })
  const agent = await agents.start({ goal: "g" })
  await agents.edit(agent, { ".forkleaf/skills/recorded.md": "" })
  gitIn(agent.worktree, "update-index", "--assume-unchanged", "a.ini", "c.ini")
  gitIn(agent.worktree, "update-index", "--skip-worktree", "b.ini")
  const precious = {
    ".env.local": "edited",
    ".forkleaf/plan": "p",
    "a.ini": "22",
    "b.ini": "333",
    "notes/語.md": "a day",
  }
  const rebuilt = { "node_modules/x/i.js": "", "notes/node_modules/y": "", "target/CACHEDIR.TAG": "", "target/big": "" }
  write(agent.worktree, { ...precious, ...rebuilt })
  symlinkSync("nowhere", join(agent.worktree!, "link"))

  const { rescued } = await agents.remove(agent.id)
  const folder = join(repo, ".git/forkleaf/rescued", agent.id)
  expect({ ...rescued, paths: rescued!.paths.toSorted() }).toEqual({
    folder,
    paths: [...Object.keys(precious), "link"].toSorted(),
    bytes: 24,
  })
  for (const [path, content] of Object.entries(precious)) expect(read(folder, path)).toBe(content)
  expect([readlinkSync(join(folder, "link")), existsSync(agent.worktree!)]).toEqual(["nowhere", false])
  expect(git("log", "--all", "--patch")).not.toContain("a day")
})

it("with force, rescues uncommitted work too, and otherwise has nothing to say", slow, async () => {
  const { agents, fork } = await family()
  const [idle, busy] = [await fork("compactor"), await fork()]
  write(busy.worktree, { "a.txt": "edited", "new/file": "" })
  expect(await agents.remove(idle.id)).not.toHaveProperty("rescued")
  expect((await agents.remove(busy.id, { force: true })).rescued?.paths).toEqual(["new/file", "a.txt"])
})

it("a rescue that fails leaves the agent as it is", async () => {
  const { agents, root, repo } = await family({ ".gitignore": "notes\n" })
  write(root.worktree, { notes: "precious" })
  write(repo, { ".git/forkleaf/rescued": "a file in the way" })
  await expect(agents.remove(root.id)).rejects.toMatchObject({ _tag: "RepositoryFileError" })
  expect([read(root.worktree, "notes"), (await agents.get(root.id)).retired]).toEqual(["precious", false])
})
