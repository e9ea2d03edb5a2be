// What a page that stays open asks of the agents.
import { renameSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { slow } from "../../../test/support/effort.ts"
import { fingerprint } from "../../../test/support/fingerprint.ts"
import { agentsOf, bothForms, family, repository, say } from "./support.ts"

it.each(bothForms)("withheld is the parent's dialog at the fork, in %s", async (_, make) => {
  const { agents, root, own } = await make()
  await agents.edit(root, { [`${own}skills/tax.md`]: "Round down." })
  const worker = await agents.fork(root.id, { goal: "help" })
  const keeper = await agents.fork(root.id, { goal: "sum up", role: "compactor" })
  await agents.append(root.id, say("after the fork"))
  await agents.remove(worker.id)

  expect(await agents.withheld(worker.id)).toMatchObject({
    transcript: [{ text: "for the root" }, { kind: "message", text: `edited by ${root.id}` }],
    skills: [{ name: "tax.md", text: "Round down." }],
    summaries: [],
  })
  for (const { id } of [root, keeper])
    expect(await agents.withheld(id)).toEqual({ transcript: [], summaries: [], skills: [] })
})

it(
  "the revision changes with a fork, an entry, a commit on main and a removal, and not with a look",
  slow,
  async () => {
    const { agents, root, fork, commit, repo } = await family()
    const seen = [await agents.revision()]
    const child = await fork()
    seen.push(await agents.revision())
    for (const step of [
      () => agents.append(root.id, say("more")),
      async () => commit(repo),
      () => agents.remove(child.id),
    ]) {
      await step()
      seen.push(await agents.revision())
    }
    await agents.status()
    expect(new Set(seen).size).toBe(5)
    expect(await agents.revision()).toBe(seen.at(-1))
  },
)

it("diff and status write no file to the repository, wherever it lies", slow, async () => {
  const box = repository()
  const repo = join(box.home, '#a: "語"')
  renameSync(box.repo, repo)
  const agents = await agentsOf({ ...box, repo })
  const root = await agents.start({ goal: "lead" })
  const child = await agents.fork(root.id, { goal: "help" })
  await agents.edit(child, { "0.txt": "copied\n", "a.txt": "the child's\n" })
  await agents.edit(root, { "0.txt": "copied\n", "a.txt": "the root's\n" })

  const before = fingerprint(box.home)
  expect(await agents.diff(child.id)).toMatchObject({ conflicts: ["a.txt"], patch: expect.stringContaining("<<<<<<<") })
  expect((await agents.status(child.id)).untransferred).toContain("a.txt")
  expect(fingerprint(box.home)).toEqual(before)
})
