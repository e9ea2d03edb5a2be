import { rmSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import * as Arbitrary from "effect/Arbitrary"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { contextToPrompt } from "forkleaf/core"
import type { Dispatched } from "forkleaf/git-layer"
import { atLeast } from "../../../test/support/effort.ts"
import { agentsOf, answers, calls, read, repository, say, startOld } from "./support.ts"

const kinds = [
  "start",
  "resume",
  "fork",
  "say",
  "call",
  "answer",
  "edit",
  "clash",
  "transfer",
  "update",
  "compact",
  "remove",
] as const
const step = Arbitrary.all([
  Arbitrary.schema(Schema.Literals(kinds)),
  Arbitrary.schema(Schema.Literals([0, 1, 2, 3, 4, 5])),
])

/** A record apart from its work, or on the branch in either layout of forkleaf 0.1. */
const forms = ["apart", "flat", "nested"] as const
type Form = (typeof forms)[number]

/** What the test knows of an agent. */
interface Known extends Dispatched {
  readonly parent?: Known
  /** Every message that was said to it, or that it resumed. */
  readonly heard: Array<string>
}

const live = async (steps: ReadonlyArray<readonly [(typeof kinds)[number], number]>, form: Form) => {
  const box = repository({ shared: "" })
  const agents = await agentsOf(box)
  const start = () =>
    form === "apart" ? agents.start({ goal: "g" }) : startOld(box, agents, { nested: form === "nested" })
  const first: Known = { ...(await start()), heard: [] }
  const alive: Array<Known> = [first, { ...(await agents.fork(first.id, { goal: "g" })), parent: first, heard: [] }]
  const work: Array<string> = []
  const sharedLines: Array<string> = []
  const own = form === "flat" ? "" : ".forkleaf/"

  const edit = async (agent: Known, files: Record<string, string>) => {
    await agents.edit(agent, files)
    agent.heard.push(`edited by ${agent.id}`)
  }
  const otherSide = (agent: Known) => agent.parent?.id ?? "main"
  const update = async (agent: Known) => {
    const { conflicts } = await agents.update(agent.id, { from: otherSide(agent) })
    if (conflicts.length > 0)
      await edit(agent, { shared: read(agent.worktree, "shared").replace(/^[<=>]{7}.*\n/gm, "") })
  }
  const transfer = (agent: Known) =>
    agents.transfer(agent.id, { into: otherSide(agent) }).catch(async (error) => {
      expect(error).toMatchObject({ _tag: "TransferConflict", paths: ["shared"] })
      await update(agent)
      await agents.transfer(agent.id, { into: otherSide(agent) })
    })
  const tolerate = (tag: string) => (error: { _tag: string }) => expect(error).toMatchObject({ _tag: tag })

  const actions = (agent: Known, word: string) => ({
    start: async () => alive.push({ ...(await start()), heard: [] }),
    resume: async () => alive.push({ ...(await agents.start({ from: agent.id })), heard: [...agent.heard] }),
    fork: () =>
      agents
        .fork(agent.id, { goal: "g" })
        .then((child) => alive.push({ ...child, parent: agent, heard: [] }), tolerate("ForkRefused")),
    say: () => agents.append(agent.id, say(word)).then(() => agent.heard.push(word)),
    call: () => agents.append(agent.id, calls(word)),
    answer: async () => {
      const [open] = (await agents.context(agent.id)).pending
      if (open !== undefined) await agents.append(agent.id, answers(open.id))
    },
    edit: () => edit(agent, { [word]: word }).then(() => work.push(word)),
    clash: () =>
      edit(agent, { shared: `${read(agent.worktree, "shared")}${word}\n` }).then(() => sharedLines.push(word)),
    transfer: () => transfer(agent),
    update: () => update(agent),
    compact: async () => {
      const compactor = await agents.fork(agent.id, { goal: "g", role: "compactor" }).catch(tolerate("ForkRefused"))
      if (!compactor) return
      const entries = box.tree(compactor.record).filter((path) => path.startsWith(`${own}messages/`))
      for (const path of entries.filter((_, index) => index % 3 !== 2)) rmSync(join(compactor.worktree!, path))
      await agents.edit(compactor, { [`${own}summary/${word}.md`]: word })
      await agents.transfer(compactor.id)
      await agents.remove(compactor.id)
    },
    remove: async () => {
      if (alive.length > 1)
        await agents.remove(agent.id).then(() => alive.splice(alive.indexOf(agent), 1), tolerate("RemoveRefused"))
    },
  })

  for (const [index, [kind, pick]] of steps.entries()) await actions(alive[pick % alive.length]!, `w${index}`)[kind]()

  // Children were made after their parents, so this order brings everything home.
  for (const agent of alive.toReversed()) {
    await transfer(agent)
    const context = await agents.context(agent.id)
    const said = context.transcript.flatMap((entry) => (entry.kind === "message" ? [entry.text] : []))
    expect(agent.heard).toEqual(expect.arrayContaining(said))
    expect(
      (await agents.history(agent.id)).filter(({ role }) => role === "user").map(({ content }) => content),
    ).toEqual(agent.heard)
    const parts = contextToPrompt(context).content.flatMap(({ content }) =>
      typeof content === "string" ? [] : [...content],
    )
    const ids = (type: string) => parts.flatMap((part) => (part.type === type && "id" in part ? [part.id] : []))
    expect(ids("tool-result")).toEqual(ids("tool-call"))
    expect(box.status(agent.worktree)).toBe("")
  }
  expect(await agents.audit()).toEqual([])
  expect(box.tree("main")).toEqual(["shared", ...work].toSorted())
  expect(new Set(read(box.repo, "shared").split("\n"))).toEqual(new Set([...sharedLines, ""]))
  expect(box.git("rev-list", "--objects", "main")).not.toMatch(/messages|summary|goal/)
}

for (const form of forms) {
  it.live.prop(
    `in any sequence of operations, no dialog leaks, no work is lost, calls are paired and the audit is clean (${form})`,
    [Arbitrary.array(step, { minLength: 24, maxLength: 30 })],
    ([steps]) => Effect.promise(() => live(steps, form)),
    { arbitrary: { runs: atLeast(form === "apart" ? 2 : 1), maxShrinks: 10 } },
  )
}
