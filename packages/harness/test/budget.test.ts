import * as Effect from "effect/Effect"
import { expect, it } from "vitest"
import { expectRoundTrip } from "../../../test/support/anyArguments.ts"
import { slow } from "../../../test/support/effort.ts"
import { requests, spawn, toolkit, withHarness, write } from "./support.ts"

const usage = { usage: { inputTokens: 90, outputTokens: 10 } }

it("covers the children, is overshot only by steps in flight, and holds in the next run", slow, () =>
  withHarness(
    ({ goal, step }) => (goal === "Lead" ? [spawn("a"), spawn("b"), usage] : [write("n", `${step}`), usage]),
    function* ({ agents, harness }) {
      const run = (tokens: number) => Effect.flip(harness.run("lead", { toolkit, budget: { tokens } }))
      const stopped = yield* run(450)
      const { totalTokens: spent } = yield* agents.usage("lead")
      expect(stopped).toMatchObject({ agent: (yield* agents.get("lead")).id, reason: { _tag: "OverBudget" } })
      expect([500, 600]).toContain(spent)
      expectRoundTrip(stopped)

      expect((yield* run(450)).reason).toEqual({ _tag: "OverBudget", limit: 450, spent })
      expect(yield* requests).toHaveLength(spent / 100)
      yield* run(spent + 1)
      expect([100, 200]).toContain((yield* agents.usage("lead")).totalTokens - spent)
      expect((yield* agents.status("lead")).usage).toEqual({ inputTokens: 90, outputTokens: 10, totalTokens: 100 })
    },
  ),
)

it("counts a child that is retired, and does not withhold an answer that is paid for", slow, () =>
  withHarness(
    () => ["Done.", usage],
    function* ({ harness }) {
      yield* harness.retire((yield* harness.delegate("lead", { goal: "g" })).id)
      expect((yield* Effect.flip(harness.run("lead", { budget: { tokens: 100 } }))).reason.spent).toBe(100)
      expect((yield* harness.run("lead", { budget: { tokens: 101 } })).answer).toBe("Done.")
      expect((yield* harness.run("lead", { budget: { tokens: 101 } })).answer).toBe("Done.")
    },
  ),
)

it("ends, also after a restart, when the provider reports no usage", () =>
  withHarness(
    () => [write("n", "word ".repeat(400))],
    function* ({ harness }) {
      const run = Effect.flip(harness.run("lead", { toolkit, budget: { tokens: 4000 } }))
      const { reason } = yield* run
      expect([reason._tag, (yield* run).reason]).toEqual(["OverBudget", reason])
      expect(yield* requests).toHaveLength(3)
    },
  ))
