import { execFileSync } from "node:child_process"
import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Block } from "forkleaf/core"
import { Agents, type AgentsOptions, type Dispatched, GitRunner, type NewEntry } from "forkleaf/git-layer"
import { sandbox } from "../../../test/support/sandbox.ts"

export type Files = Record<string, string | Uint8Array>

export const write = (dir: string | null, files: Files) => {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir!, path)), { recursive: true })
    writeFileSync(join(dir!, path), content)
  }
}

export const read = (dir: string | null, path: string) => readFileSync(join(dir!, path), "utf8")

export const say = (text: string): NewEntry => ({ kind: "message", sender: "user", text })
export const output = (...content: Array<Block>): NewEntry => ({ kind: "model", model: "m", content })
export const calls = (id: string) => output({ type: "tool_use", id, name: "run", input: {} })
export const answers = (id: string): NewEntry => ({
  kind: "tool",
  content: [{ type: "tool_result", tool_use_id: id, content: "ok" }],
})

/** A repository with `files` on main, in a home folder with no git identity. */
export const repository = (files: Files = { "a.txt": "a\n" }, initFlags: Array<string> = []) => {
  const box = sandbox()
  const { home, env } = box
  const repo = join(home, "repo")
  const as = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
  const gitIn = (cwd: string | null, ...args: Array<string>) =>
    execFileSync("git", [...as, ...args], { cwd: cwd!, env, encoding: "utf8", stdio: "pipe" }).trimEnd()
  const git = (...args: Array<string>) => gitIn(repo, ...args)
  const commit = (dir: string | null, changed: Files = {}) => {
    write(dir, changed)
    gitIn(dir, "add", "-A")
    gitIn(dir, "commit", "-q", "--allow-empty", "-m", "Edit")
  }
  gitIn(home, "init", "-q", "--initial-branch=main", ...initFlags, repo)
  commit(repo, files)
  const tree = (ref: string) => git("ls-tree", "-r", "-z", "--name-only", ref).split("\0").filter(Boolean)
  const status = (dir: string | null) => gitIn(dir, "status", "--porcelain")
  return { ...box, repo, git, gitIn, commit, tree, status, runner: GitRunner.layerWith({ env }) }
}

export type Repo = ReturnType<typeof repository>

type Service = Agents["Service"]
type Promised = {
  [K in Exclude<keyof Service, "repo">]: (
    ...args: Parameters<Service[K]>
  ) => Promise<Effect.Success<ReturnType<Service[K]>>>
}

/** The service's methods as promises, which reject with the typed error. */
export const agentsOf = async (
  { repo, runner }: Pick<Repo, "repo" | "runner">,
  options: Partial<AgentsOptions> = {},
) => {
  const service = await Effect.runPromise(
    Effect.provide(Agents, Layer.provide(Agents.layer({ repo, ...options }), runner)),
  )
  const methods = Object.entries(service).map(([name, method]) => [
    name,
    (...args: Array<unknown>) => Effect.runPromise(Reflect.apply(method as () => never, undefined, args)),
  ])
  const agents = Object.fromEntries(methods) as Promised
  /** Writes files in the agent's worktree, and commits them with an entry. */
  const edit = (agent: Dispatched, files: Files) => {
    write(agent.worktree, files)
    return agents.append(agent.id, say(`edited by ${agent.id}`), { all: true })
  }
  const words = async (agent: string) => (await agents.history(agent)).map(({ content }) => content)
  return { ...agents, edit, words }
}

type AgentsAsPromises = Awaited<ReturnType<typeof agentsOf>>

let oldRoots = 0

/** A root as forkleaf 0.1 started it, with its record on its branch. Its children are made the same way. */
export const startOld = async (box: Repo, agents: AgentsAsPromises, { goal = "g", name = "", nested = false } = {}) => {
  const id = `20260101T000000Z-${String(++oldRoots).padStart(8, "0")}`
  const [branch, folder] = [`agents/${id}`, nested ? ".forkleaf/" : ""]
  box.git("switch", "-qc", branch)
  const files = { [`${folder}goal.md`]: goal, ...(name && { [`${folder}name`]: name }) }
  write(box.repo, files)
  box.git("add", "-f", ...Object.keys(files))
  box.git("commit", "-qm", `dispatch: worker [${id}]\n\nForkleaf-Dialog: kept`)
  box.git("switch", "-q", "-")
  const { worktree } = await agents.checkout(id)
  return { id, branch, record: `refs/heads/${branch}`, commit: box.git("rev-parse", branch), worktree }
}

const familyOf = (isOld: boolean) => async (files?: Files, options?: Partial<AgentsOptions>) => {
  const box = repository(files)
  const agents = await agentsOf(box, options)
  const lead = { goal: "lead", name: "root" }
  const root: Dispatched = await (isOld ? startOld(box, agents, lead) : agents.start(lead))
  await agents.append(root.id, say("for the root"))
  const fork = (role = "worker") => agents.fork(root.id, { goal: "help", role })
  /** Where the family's own files are, in a record and in a worktree. */
  const own = isOld ? "" : ".forkleaf/"
  return { ...box, agents, root, fork, own }
}

/** A repository with a root that has been spoken to. */
export const family = familyOf(false)

/** The same in the form of forkleaf 0.1, where work and record are one branch. */
export const oldFamily = familyOf(true)

export const bothForms = [
  ["a new family", family],
  ["a family of forkleaf 0.1", oldFamily],
] as const
