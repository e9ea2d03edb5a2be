// A lead and three children, through a real provider's client, against a model that is strict, busy and unreliable.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { root, sandbox } from "../support/sandbox.ts"
import { type ModelRequest, type Reply, strictModel } from "../support/strictModel.ts"
import { repository } from "./repository.ts"

const STEPS_EACH = 65
const NAMES = ["a", "b", "c"]
const usage = { output: 7 }

/** How far an agent has got is all that it knows: from its results, or from a summary of them. */
const progressIn = (text: string) =>
  Math.max(0, ...Array.from(text.matchAll(/Noted (\d+)/g), ([, line]) => Number(line)))

const ofChild = (name: string, text: string): Reply => {
  const line = progressIn(text) + 1
  if (line > STEPS_EACH) return { text: `${name} is finished.` }
  const tool = name === "b" && line === 30 ? "sign" : "note"
  const calls = [
    { name: tool, input: { file: name, line } },
    { name: "note", input: { file: `${name}.copy`, line } },
  ]
  return { text: `Step ${line} of ${name}.`, calls }
}

const ofLead = ({ messages }: ModelRequest): Reply => {
  const results = messages.filter(({ role }) => role === "tool").map(({ content }) => JSON.parse(content))
  if (results.length === 0) return { calls: NAMES.map((name) => ({ name: "spawn", input: { goal: `Fill ${name}` } })) }
  if (results.length > NAMES.length) return { text: "All are in." }
  return { calls: results.map(({ child }) => ({ name: "take", input: { child } })) }
}

it(
  "200 steps end with the same files, usage and archive, however often they are killed",
  { timeout: 600_000 },
  async () => {
    const box = sandbox()
    const { repo, git } = repository(box, { README: "" })
    const store = join(box.home, "memory.db")
    let asked = 0
    let kill = { at: 0, now: () => {} }
    const model = await strictModel(
      (request) => {
        if (++asked === kill.at) setTimeout(kill.now, (asked * 37) % 150)
        if (asked % 17 === 0) return { retryAfter: 0 }
        const text = JSON.stringify(request.messages)
        if (!request.tools?.length)
          return { text: `Noted ${progressIn(text)} so far.`, usage: { input: 0, output: 1000 } }
        const name = /^Fill (\w)/.exec(request.messages.find(({ role }) => role === "user")!.content)?.[1]
        const cut = asked % 23 === 0 ? (["ended", "dropped"] as const)[asked % 2] : undefined
        return { ...(name ? ofChild(name, text) : ofLead(request)), cut, usage: { input: text.length >> 2, ...usage } }
      },
      { contextTokens: 7000 },
    )
    const task = async (...args: Array<string>) => {
      const { child, done } = box.startNode([join(root, "test/e2e/longTask.mjs"), repo, store, model.url, ...args])
      kill = { at: asked + 1 + ((asked * 7) % 25), now: () => child.kill("SIGKILL") }
      const { code, stdout, stderr } = await done
      expect([0, null], stderr).toContain(code)
      return code === null ? "killed" : JSON.parse(stdout)
    }

    const lead = await box.json(["start", "--goal", "Lead", "--name", "lead"], { cwd: repo })
    const ends: Array<any> = []
    while (ends.at(-1)?._tag !== "Answer") {
      const end = await task("run")
      ends.push(end)
      if (end._tag === "RunStopped") await task("approve", end.agent, end.reason.calls[0].id)
    }
    expect(ends.filter((end) => end === "killed").length).toBeGreaterThan(8)
    expect([ends.filter((end) => end._tag === "RunStopped").length, model.rejected]).toEqual([1, []])
    expect(git("for-each-ref", "refs/forkleaf/set-aside")).not.toBe("")

    const steps = Array.from({ length: STEPS_EACH }, (_, index) => index + 1)
    for (const file of NAMES.flatMap((name) => [name, `${name}.copy`]))
      expect(readFileSync(join(lead.worktree, file), "utf8")).toBe(`${steps.join("\n")}\n`)

    const { agents } = await box.json(["agents", "--retired"], { cwd: repo })
    expect(agents.map(({ goal }) => goal).sort()).toEqual(["Fill a", "Fill b", "Fill c", "Lead"])
    for (const { id, goal, commit, usage: spent } of agents.filter(({ retired }) => retired)) {
      const summaries = git("log", "--first-parent", "--format=%B", commit).match(/^Forkleaf-Usage/gm)!.length
      expect(spent.outputTokens).toBe((STEPS_EACH + 1) * usage.output + summaries * 1000)
      const { stdout } = await box.forkleaf(["--store", store, "show", id])
      expect(stdout.match(/Step \d+ of \w/g)).toEqual(steps.map((step) => `Step ${step} of ${goal.at(-1)}`))
    }
  },
)
