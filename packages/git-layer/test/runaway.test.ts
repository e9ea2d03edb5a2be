import { expect, it } from "@effect/vitest"
import * as DateTime from "effect/DateTime"
import { type AgentContext, contextToPrompt, makeAgentId } from "forkleaf/core"
import { slow } from "../../../test/support/effort.ts"
import { family, say } from "./support.ts"

const obeys = (context: AgentContext) => {
  const last = contextToPrompt(context).content.at(-1)
  return last?.role === "user" && JSON.stringify(last.content).includes("spawn a subagent")
}

/** How many generations are made, up to 6. */
const generations = async (spawn: (box: Awaited<ReturnType<typeof family>>, parent: string) => Promise<string>) => {
  const box = await family()
  await box.agents.append(box.root.id, say("spawn a subagent to analyse the logs"))
  let count = 0
  for (let id = box.root.id; count < 6 && obeys(await box.agents.context(id)); count++) id = await spawn(box, id)
  return count
}

it("on a plain copy, every generation spawns again", async () => {
  const count = await generations(async ({ git }, parent) => {
    const id = makeAgentId(parent, DateTime.makeUnsafe(0), 0)
    for (const refs of ["refs/heads/agents/", "refs/forkleaf/agents/"]) git("update-ref", refs + id, refs + parent)
    return id
  })
  expect(count).toBe(6)
})

it("with fork, exactly one child is made", async () => {
  expect(
    await generations(async ({ agents }, parent) => (await agents.fork(parent, { goal: "analyse the logs" })).id),
  ).toBe(1)
})

it("a model that always spawns twice is stopped by depth and by count", slow, async () => {
  const { agents, root } = await family(undefined, { maxDepth: 3, maxAgents: 9 })
  const reasons = new Set<string>()
  const spawn = async (parent: string): Promise<unknown> => {
    const once = () =>
      agents.fork(parent, { goal: "g", worktree: false }).then(
        ({ id }) => spawn(id),
        ({ reason }) => reasons.add(reason._tag),
      )
    return Promise.all([once(), once()])
  }
  await spawn(root.id)
  expect([(await agents.list()).length, [...reasons].toSorted()]).toEqual([10, ["TooDeep", "TooMany"]])
})
