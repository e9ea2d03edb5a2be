import { appendFileSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Tool from "effect/ai/Tool"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { CurrentAgent } from "forkleaf/harness"
import { expect, it } from "vitest"
import { expectRoundTrip } from "../../../test/support/anyArguments.ts"
import { slow } from "../../../test/support/effort.ts"
import { call, requests, spawn, toolkitWith, withHarness } from "./support.ts"

const parameters = Schema.Struct({ sum: Schema.Number })
const Pay = Tool.make("pay", { parameters, failure: Schema.String, needsApproval: true, dependencies: [CurrentAgent] })
const pay = (sum: number) => call("pay", { sum })

/** A tool that notes each payment in `paid` and in a file, and then fails for as many times as it is told. */
const bank = (failures = 0) => {
  const paid: Array<number> = []
  const handler = ({ sum }) =>
    CurrentAgent.use(({ worktree }) => {
      appendFileSync(join(worktree, "ledger"), `${sum}\n`)
      return paid.push(sum) <= failures ? Effect.fail("offline") : Effect.void
    })
  return Effect.map(toolkitWith([Pay], { pay: handler }), (toolkit) => ({ paid, options: { toolkit } }))
}

it("a grandchild's call stops the root's run, and runs once when it is approved", () =>
  withHarness(
    ({ goal, step }) => (step > 0 ? "Done." : [{ Lead: spawn("Child"), Child: spawn("Pay"), Pay: pay(5) }[goal]]),
    function* ({ agents, harness }) {
      const { paid, options } = yield* bank()
      const stopped = yield* Effect.flip(harness.run("lead", options))
      const { agent, reason } = stopped
      expect([agent, reason.calls[0].name, paid]).toEqual([(yield* agents.list())[2].id, "pay", []])
      expect(yield* Effect.flip(harness.run("lead", options))).toMatchObject({ agent, reason })
      expectRoundTrip(stopped)

      const { id } = reason.calls[0]
      yield* Effect.andThen(harness.approve(agent, id), harness.approve(agent, id))
      expect((yield* harness.run("lead", options)).answer).toBe("Done.")
      yield* harness.run("lead", options)
      expect([paid, (yield* agents.list()).length, yield* agents.audit()]).toEqual([[5], 3, []])
      expect(JSON.stringify(yield* requests)).not.toContain("approv")
      expect(yield* Effect.flip(harness.approve(agent, id))).toMatchObject({ _tag: "CallNotFound", open: [] })
    },
  ))

it("a denied call tells the model why, and a wrong id names the right ones", () =>
  withHarness([[pay(5), pay(500)], "Done."], function* ({ harness }) {
    const { paid, options } = yield* bank()
    const [small, large] = (yield* Effect.flip(harness.run("lead", options))).reason.calls
    const wrong = yield* Effect.flip(harness.deny("lead", "nope", "No."))
    expect(wrong).toMatchObject({ _tag: "CallNotFound", callId: "nope", open: [small.id, large.id] })
    expectRoundTrip(wrong)

    yield* harness.approve("lead", small.id)
    expect((yield* Effect.flip(harness.run("lead", options))).reason.calls).toEqual([large])
    yield* harness.deny("lead", large.id, "Too much.")
    yield* harness.run("lead", options)
    expect([paid, (yield* requests)[1].results[1]]).toEqual([[5], "This call was denied. It was not run. Too much."])
  }))

it("an approval is for one call, though the provider gives all the same id", () => {
  const same = (sum: number) => ({ type: "tool-call", id: "0", name: "pay", params: { sum } }) as const
  return withHarness([[same(1), same(2)], [same(3)]], function* ({ harness }) {
    const { paid, options } = yield* bank()
    const left = Effect.map(Effect.flip(harness.run("lead", options)), ({ reason }) => reason.calls)
    yield* harness.approve("lead", (yield* left)[0].id)
    yield* harness.deny("lead", (yield* left)[0].id)
    expect([yield* left, paid]).toMatchObject([[{ input: { sum: 3 } }], [1]])
    expect((yield* Effect.flip(harness.approve("lead", "0")))._tag).toBe("CallNotFound")
  })
})

it("keeps what a person edited while it waited, and not what a failed attempt left", () =>
  withHarness([[pay(5)], "Done."], function* ({ agents, harness }) {
    const { options } = yield* bank(1)
    const { worktree } = yield* agents.get("lead")
    const { reason } = yield* Effect.flip(harness.run("lead", options))
    writeFileSync(join(worktree, "ledger"), "opening\n")
    yield* harness.approve("lead", reason.calls[0].id)
    expect(yield* Effect.flip(harness.run("lead", options))).toBe("offline")
    yield* harness.run("lead", options)
    expect(readFileSync(join(worktree, "ledger"), "utf8")).toBe("opening\n5\n")
  }))

it("a child is not spawned before a call of its step has been approved and run", slow, () =>
  withHarness(
    ({ goal, step }) => (goal === "Lead" && step === 0 ? [spawn("Audit"), pay(5)] : "Done."),
    function* ({ agents, harness }) {
      const { options } = yield* bank()
      const { reason } = yield* Effect.flip(harness.run("lead", options))
      expect(yield* agents.list()).toHaveLength(1)
      yield* harness.approve("lead", reason.calls[0].id)
      yield* harness.run("lead", options)
      expect(readFileSync(join((yield* agents.list())[1].worktree, "ledger"), "utf8")).toBe("5\n")
    },
  ),
)
