// The bundles hold branches that forkleaf 0.1 made. Every later release must open them, so never regenerate them.
import { rmSync } from "node:fs"
import { dirname, join } from "node:path"
import { fileURLToPath } from "node:url"
import { describe, expect, it } from "@effect/vitest"
import { slow } from "../../../test/support/effort.ts"
import { agentsOf, read, repository, say } from "./support.ts"

const bundle = fileURLToPath(new URL("fixtures/agents-0.1.bundle", import.meta.url))

it.each(["flat", "nested"])("the %s agents of forkleaf 0.1 are read, and carry on", async (layout) => {
  const box = repository()
  const repo = `${box.home}/old.git`
  box.git("clone", "-q", "--mirror", bundle, repo)
  const agents = await agentsOf(box, { repo })
  const [lead, worker, retired] = [`${layout}-lead`, `${layout}-worker`, `${layout}-compactor`]

  const { id } = await agents.get(lead)
  expect(await agents.get(worker)).toMatchObject({ parent: id, role: "worker", goal: "Write the report", layout })
  expect(await agents.get(retired)).toMatchObject({ parent: id, role: "compactor", retired: true })
  expect(await agents.context(lead)).toMatchObject({
    goal: "Run the project",
    soul: "Be brief.",
    pins: [{ name: "rules.md", text: "No force pushes." }],
    summaries: [{ name: "001.md", text: "The user wants a report." }],
    transcript: [
      { seq: 2, model: "openai/gpt-4o" },
      { seq: 3, kind: "tool" },
    ],
    pending: [],
  })
  expect(await agents.words(lead)).toEqual(["Please write a report.", "Spawning a writer.", "started"])
  expect(await agents.words(retired)).toEqual(["Summarised."])
  expect(await agents.audit()).toEqual([])

  expect((await agents.fork(lead, { goal: "g", key: "call_1" })).id).toBe((await agents.get(worker)).id)
  // The first draft has been transferred, so the second merges only if that is known.
  expect((await agents.transfer(worker)).paths).toEqual(["report.md"])
  expect((await agents.append(lead, say("more"))).path).toMatch(/messages\/004-user.md$/)
})

describe("transfers that have a trailer and were not written down", slow, () => {
  const shop = async () => {
    const box = repository()
    const [repo, sample] = [join(box.home, "shop"), join(dirname(bundle), "transfers-0.1.bundle")]
    const git = (...args: Array<string>) => box.gitIn(repo, ...args)
    box.git("clone", "-q", "--branch=main", sample, repo)
    git("fetch", "-q", "origin", "refs/heads/agents/*:refs/heads/agents/*", "refs/forkleaf/*:refs/forkleaf/*")
    return { ...box, repo, git, agents: await agentsOf(box, { repo }) }
  }

  it("count, whether the work was edited since, squashed, reverted or left in conflict", async () => {
    const { agents, repo } = await shop()
    const transfer = (agent: string, answer = {}) => agents.transfer(agent, { into: "main", ...answer })
    const left = Object.fromEntries((await agents.status()).map(({ name, untransferred }) => [name, untransferred]))
    expect(left).toEqual({
      lead: ["count.txt", "list.txt", "notes.txt", "report.md"],
      writer: ["report.md"],
      cache: ["cache.js", "more.js"],
      tax: ["debug.txt", "tax.txt"],
      logo: ["logo.png"],
    })
    await agents.transfer("writer")
    expect((await transfer("lead")).paths).toEqual(left.lead)
    expect(read(repo, "list.txt").match(/[a-z]+/gi)).toEqual(["deux", "SIX", "douze"])
    expect((await transfer("tax")).paths).toEqual(left.tax)
    await expect(transfer("logo")).rejects.toMatchObject({ _tag: "UnresolvedConflicts", unmarked: ["logo.png"] })
    await expect(transfer("cache")).rejects.toMatchObject({ _tag: "WorkTakenOut", paths: ["cache.js"] })
    expect((await transfer("cache", { onlyNew: true })).paths).toEqual(["more.js"])
    for (const agent of ["writer", "lead", "tax", "cache"]) await agents.remove(agent)
    expect([read(repo, "report.md"), read(repo, "tax.txt")]).toEqual(["second\n", "20\n"])
  })

  it("their family forks, compacts and retires beside a new one, and the two exchange work", async () => {
    const { agents, git, repo } = await shop()
    const fresh = await agents.start({ goal: "Begin anew" })
    await agents.edit(fresh, { "fresh.txt": "" })
    const compactor = await agents.fork("lead", { goal: "Sum up", role: "compactor" })
    expect([compactor.record, fresh.record]).toEqual([
      `refs/heads/${compactor.branch}`,
      `refs/forkleaf/agents/${fresh.id}`,
    ])
    rmSync(join(compactor.worktree!, "messages"), { recursive: true })
    await agents.edit(compactor, { "summary/001.md": "The list is tidy." })
    await agents.transfer(compactor.id)
    await agents.remove(compactor.id)
    expect(await agents.context("lead")).toMatchObject({ transcript: [], summaries: [{ text: "The list is tidy." }] })
    expect(await agents.words("lead")).toEqual(["Please tidy the list.", "Tidied.", "Translated."])

    await agents.transfer("lead", { into: fresh.id })
    await agents.transfer(fresh.id, { into: "main" })
    expect([read(repo, "count.txt"), (await agents.diff("lead", { into: "main" })).files]).toEqual(["20\n", []])
    expect(git("log", "-p", fresh.branch, "main")).not.toMatch(/tidy|messages\//i)
    expect(await agents.audit()).toEqual([])
  })
})
