// The bundle is a workspace that litany 0.0.15 made against a scripted model, with litany's own prose replaced.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import { cleanConversation } from "forkleaf/core"
import { Agents } from "forkleaf/git-layer"
import { slow } from "../../../test/support/effort.ts"
import { agentsOf, family, repository, say, startOld } from "./support.ts"

const fixture = (name: string) => fileURLToPath(new URL(`fixtures/litany/${name}`, import.meta.url))
const expected = JSON.parse(readFileSync(fixture("workspace.json"), "utf8"))
const saidBy = (name: string) => expected.find((agent) => agent.name === name).said

const workspace = async () => {
  const box = repository()
  const folder = join(box.home, "ws")
  box.git("clone", "-q", "--mirror", fixture("workspace.bundle"), join(folder, "repo.git"))
  const git = (...args: Array<string>) => box.gitIn(join(folder, "repo.git"), ...args)
  return { ...box, git, repo: folder, agents: await agentsOf(box, { repo: folder }) }
}

/** What an agent said, and the warnings that reading it gave. */
const read = async ({ repo, runner }, agent: string) => {
  const warnings: Array<string> = []
  const logger = Logger.layer([Logger.make(({ message }) => warnings.push(String(message)))])
  const turns = await Agents.use((agents) => agents.history(agent)).pipe(
    Effect.provide([Layer.provide(Agents.layer({ repo }), runner), logger]),
    Effect.runPromise,
  )
  const spoken = cleanConversation(turns).filter(({ content }) => content !== "")
  return { said: spoken.map(({ role, content }) => [role, content.trim()]), warnings }
}

it("gives what every agent of a workspace said, compacted or not, and finds nothing wrong", slow, async () => {
  const box = await workspace()
  for (const { name, said } of expected) expect(await read(box, name), name).toEqual({ said, warnings: [] })
  expect(await box.agents.audit()).toEqual([])
})

it("keeps a parent's history when its compactor is retired, and salvages it when that is deleted", slow, async () => {
  const box = await workspace()
  const { id, ref } = await box.agents.remove("ThicketPlywood", { force: true })
  box.git("update-ref", "-d", `refs/litany/returned/${id}`)
  expect(await read(box, "orchard")).toEqual({ said: saidBy("orchard"), warnings: [] })

  box.git("update-ref", "-d", ref)
  // A titler was forked just before the last answer that the compaction took.
  const said = saidBy("orchard").filter(([, text]) => !text.includes("Michaelmas"))
  expect(await read(box, "orchard")).toEqual({ said, warnings: [expect.stringContaining(id)] })
})

it("keeps title to its agent in a workspace, and nowhere else", slow, async () => {
  const box = await workspace()
  box.git(
    "branch",
    "main",
    box.git("commit-tree", "-m", "Begin", box.git("hash-object", "-w", "-t", "tree", "/dev/null")),
  )
  const work = ["barn/ladders.txt", "plan/order.txt", "plan/wasps.txt"]
  expect((await box.agents.transfer("orchard", { into: "main" })).paths).toEqual(work)
  const child = await box.agents.fork("orchard", { goal: "Rake", worktree: false })
  expect(box.git("ls-tree", "--name-only", child.commit, "title")).toBe("")

  const { agents, root } = await family()
  await agents.edit(root, { title: "The Orchard" })
  expect((await agents.transfer(root.id, { into: "main" })).paths).toEqual(["title"])
})

it("does not take a project's own repo.git for a workspace", async () => {
  const { git, repo, runner } = repository()
  git("init", "-q", "--bare", "repo.git")
  const opened = Effect.provide(Agents, Layer.provide(Agents.layer({ repo }), runner))
  expect((await Effect.runPromise(opened)).repo).toBe(repo)
})

it("still reports a worker with its parent's dialog, unless its role is named as a keeper", async () => {
  const box = await workspace()
  const { id: parent, commit } = await box.agents.get("orchard")
  const id = `${parent}-20261225T170000Z-00000001`
  box.git(
    "branch",
    `agents/${id}`,
    box.git("commit-tree", "-p", commit, "-m", `dispatch: critic [${id}]`, `${commit}^{tree}`),
  )
  expect(await box.agents.audit()).toMatchObject([{ kind: "inherited-dialog", agent: id }])
  expect(await (await agentsOf(box, { keepers: ["compactor", "critic"] })).audit()).toEqual([])
})

it.each([0, 1, 3])("gives each message once after three compactions that keep the last %i", slow, async (keep) => {
  const box = repository()
  const agents = await agentsOf(box)
  const { id, worktree, commit: born } = await startOld(box, agents, { goal: "Count" })
  const git = (...args: Array<string>) => box.gitIn(worktree, ...args)
  const said: Array<Array<string>> = []
  const compactors: Array<string> = []
  let bound = born
  for (const round of [1, 2, 3]) {
    for (const text of ["yes", `a${round}`, `b${round}`, `c${round}`]) {
      await agents.append(id, say(text))
      said.push(["user", text])
    }
    // As litany lands it: a base with the tree at the point, less the dialog, and the later commits replayed.
    const [tip, point] = [git("rev-parse", "HEAD"), git("rev-parse", `HEAD~${keep}`)]
    await agents.fork(id, { goal: "Help", worktree: false })
    const compactor = await agents.fork(id, { goal: "Sum up", role: "compactor", from: point, worktree: false })
    git("checkout", "-q", "--detach", point)
    git("rm", "-rq", "messages")
    bound = git("commit-tree", "-p", bound, "-m", `compaction base [${compactor.id}]`, git("write-tree"))
    git("checkout", "-qf", "-B", `agents/${id}`, tip)
    git("rebase", "-q", "--onto", bound, point)
    compactors.push(compactor.branch)
  }
  expect(await read(box, id)).toEqual({ said, warnings: [] })
  git("branch", "-D", ...compactors)
  expect((await read(box, id)).said).toEqual(said)
})
