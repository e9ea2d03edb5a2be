// The harness with a model that answers at once: a late step beside an early one, and children at once or in turn.
import { appendFileSync } from "node:fs"
import { join } from "node:path"
import { Effect, Layer, Schema } from "effect"
import { Tool, Toolkit } from "effect/ai"
import { Archivist, RecordingSink } from "forkleaf/archivist"
import { Agents, GitRunner } from "forkleaf/git-layer"
import { CurrentAgent, DelegationToolkit, Harness, layerDelegationToolkit, ScriptedModel } from "forkleaf/harness"
import { median, report, time } from "./support.mjs"

const own = Toolkit.make(Tool.make("note", { success: Schema.String, dependencies: [CurrentAgent] }))
const tools = own.toLayer({
  note: () =>
    CurrentAgent.useSync(({ worktree }) => {
      appendFileSync(join(worktree, "notes"), "A line.\n")
      return "Noted. ".repeat(50)
    }),
})
const toolkit = Toolkit.merge(own, DelegationToolkit)
const note = ["I will note that.", { call: "note", params: {} }]

const runLead = (script, options) => {
  const layer = layerDelegationToolkit.pipe(
    Layer.provideMerge(Harness.layer),
    Layer.provideMerge([Agents.layerTemporary(), Archivist.layer, ScriptedModel.layer(script), tools]),
    Layer.provide([GitRunner.layer, RecordingSink.layer()]),
  )
  const program = Effect.gen(function* () {
    const { id } = yield* Agents.use((agents) => agents.start({ goal: "Lead" }))
    yield* Harness.use((harness) => harness.run(id, { toolkit, ...options }))
  })
  return Effect.runPromise(Effect.provide(program, layer))
}

/** How long each step took, from one call of the model to the next. */
const stepsOf = async (count) => {
  const times = []
  const script = () => (times.push(performance.now()) > count ? "Done." : note)
  await runLead(script, { maxSteps: Infinity, budget: { tokens: 1e9 }, compactAt: 1e9 })
  return times.slice(1).map((at, index) => at - times[index])
}

// The first run warms the code up, which would otherwise slow the 10th step and flatter the ratio.
await stepsOf(50)
const runs = [await stepsOf(205), await stepsOf(205), await stepsOf(205)]
const [early, late] = [10, 200].map((step) => median(runs.flatMap((steps) => steps.slice(step - 5, step + 4))))
report("The 200th step / the 10th", late / early, {
  atMost: 1.5,
  detail: `${late.toFixed(0)} ms / ${early.toFixed(0)} ms`,
})

const spawns = Array.from({ length: 16 }, (_, n) => ({ call: "spawn", params: { goal: `Child ${n}` } }))
const family = ({ goal, step }) => (step > 0 ? "Done." : goal === "Lead" ? spawns : note)
const [atOnce, inTurn] = [[], []]
for (let round = 0; round < 5; round++) {
  atOnce.push(await time(() => runLead(family, {})))
  inTurn.push(await time(() => runLead(family, { concurrency: 1 })))
}
report("16 children at once / one after another", median(atOnce) / median(inTurn), {
  atMost: 1,
  detail: `${median(atOnce).toFixed(0)} ms / ${median(inTurn).toFixed(0)} ms`,
})
