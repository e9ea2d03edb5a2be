import * as Prompt from "effect/ai/Prompt"
import * as Tool from "effect/ai/Tool"
import * as Toolkit from "effect/ai/Toolkit"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { entryFromToolResults } from "forkleaf/core"
import { CurrentAgent } from "forkleaf/harness"
import { expect, it } from "vitest"
import { call, requests, say, toolkit, toolkitWith, withHarness, write } from "./support.ts"

const usage = { inputTokens: {}, outputTokens: {} }

it("runs the model and its tools until it answers, and commits the work with the results", () =>
  withHarness([[write("b.txt", "b"), write("c.txt", "c")], "Done."], function* ({ agents, harness }) {
    expect(yield* harness.run("lead", { toolkit })).toEqual({ answer: "Done.", steps: 2 })
    const status = { state: "answered", uncommitted: [], untransferred: ["b.txt", "c.txt"] }
    expect(yield* agents.status("lead")).toMatchObject(status)
    expect((yield* requests)[1].results).toEqual(["Wrote b.txt", "Wrote c.txt"])
    expect(yield* harness.run("lead", { toolkit })).toEqual({ answer: "Done.", steps: 0 })
  }))

it("stops at maxSteps with every call answered, and goes on from there", () =>
  withHarness([[write("b.txt", "1")], [write("b.txt", "2")], "Done."], function* ({ agents, harness }) {
    const stopped = yield* Effect.flip(harness.run("lead", { toolkit, maxSteps: 1 }))
    expect(stopped).toMatchObject({ _tag: "RunStopped", reason: { _tag: "TooManySteps", limit: 1 } })
    expect((yield* agents.status("lead")).state).toBe("waiting")
    expect(yield* harness.run("lead", { toolkit })).toEqual({ answer: "Done.", steps: 2 })
  }))

it("tells the model of a tool that does not exist, and of wrong parameters", () =>
  withHarness([[call("fly"), call("write", { file: 1 })], "Sorry."], function* ({ harness }) {
    expect((yield* harness.run("lead", { toolkit })).answer).toBe("Sorry.")
    expect((yield* requests)[1].results).toEqual([expect.stringContaining("fly"), expect.stringContaining("file")])
  }))

it("a tool's own failure ends the run, and the next run repeats only that call, under the same key", () =>
  withHarness([[call("flaky"), call("steady")], "Done."], function* ({ harness }) {
    const tools = Toolkit.make(
      Tool.make("flaky", { failure: Schema.String, dependencies: [CurrentAgent] }),
      Tool.make("steady"),
    )
    const keys: Array<string> = []
    const steadyCalls: Array<number> = []
    const handlers = tools.toLayer({
      flaky: () => CurrentAgent.use(({ callKey }) => (keys.push(callKey) === 1 ? Effect.fail("offline") : Effect.void)),
      steady: () => Effect.sync(() => void steadyCalls.push(1)),
    })
    const run = Effect.provide(harness.run("lead", { toolkit: tools }), handlers)
    expect(yield* Effect.flip(run)).toBe("offline")
    expect((yield* run).answer).toBe("Done.")
    expect([keys, steadyCalls]).toEqual([[keys[0], keys[0]], [1]])
  }))

it("two runners at once answer each call once", () =>
  withHarness([[write("b.txt", "b")], "Done."], function* ({ agents, harness }) {
    const run = harness.run("lead", { toolkit })
    const both = yield* Effect.all([run, run], { concurrency: 2 })
    expect(both.map(({ answer }) => answer)).toEqual(["Done.", "Done."])
    expect(yield* requests).toHaveLength(2)
    expect((yield* agents.context("lead")).transcript).toHaveLength(3)
  }))

it("leaves a call that needs approval to the caller", () =>
  withHarness([[call("pay", { sum: 5 }), call("pay", { sum: 500 })], "Paid."], function* ({ agents, harness }) {
    const parameters = Schema.Struct({ sum: Schema.Number })
    const tools = Toolkit.make(Tool.make("pay", { parameters, needsApproval: ({ sum }) => sum > 100 }))
    const paid: Array<number> = []
    const handlers = tools.toLayer({ pay: ({ sum }) => Effect.sync(() => void paid.push(sum)) })
    const run = Effect.provide(harness.run("lead", { toolkit: tools }), handlers)
    const { reason } = yield* Effect.flip(run)
    expect(reason).toMatchObject({ _tag: "CallsLeftToYou", calls: [{ input: { sum: 500 } }] })
    const { id, name } = reason.calls[0]
    yield* agents.append("lead", entryFromToolResults([{ id, name, result: "Denied", isFailure: true }]))
    expect([(yield* run).answer, paid]).toEqual(["Paid.", [5]])
  }))

it("does not take output that was cut off for an answer, or run its calls", () =>
  withHarness(
    [["Half a", write("b.txt", "half"), { type: "finish", reason: "length", usage }]],
    function* ({ agents, harness }) {
      const { reason } = yield* Effect.flip(harness.run("lead", { toolkit }))
      expect(reason).toEqual({ _tag: "OutputUnfinished", finishReason: "length", text: "Half a" })
      expect(yield* agents.status("lead")).toMatchObject({ state: "new", uncommitted: [] })
    },
  ))

it("calls a model again that has paused its turn", () =>
  withHarness([["Searching.", { type: "finish", reason: "pause", usage }], "Found."], function* ({ harness }) {
    expect(yield* harness.run("lead")).toEqual({ answer: "Found.", steps: 2 })
  }))

it("a paused turn is no answer to the next run either", () =>
  withHarness([["Searching.", { type: "finish", reason: "pause", usage }], "Found."], function* ({ harness }) {
    expect((yield* Effect.flip(harness.run("lead", { maxSteps: 1 }))).reason._tag).toBe("TooManySteps")
    expect(yield* harness.run("lead")).toEqual({ answer: "Found.", steps: 1 })
  }))

it("leaves out signed thinking once the tools have changed, and only then", () => {
  const thought = { type: "reasoning", text: "Hm.", metadata: { anthropic: { signature: "c2ln" } } } as const
  return withHarness(
    () => [thought, write("b.txt", "b")],
    function* ({ harness }) {
      const more = yield* toolkitWith([Tool.make("new")], { new: () => Effect.void })
      for (const tools of [toolkit, toolkit, more, more])
        yield* Effect.flip(harness.run("lead", { toolkit: tools, maxSteps: 1 }))
      const thoughts = (yield* requests).map(({ prompt }) => JSON.stringify(prompt.content).split("Hm.").length - 1)
      expect(thoughts).toEqual([0, 1, 0, 1])
    },
  )
})

it("gives the model its signed reasoning back, and a tool's image", () => {
  const metadata = { anthropic: { signature: "c2ln" } }
  return withHarness(
    [[{ type: "reasoning", text: "Look.", metadata }, call("shot")], "A cat."],
    function* ({ harness }) {
      const image = Prompt.filePart({ mediaType: "image/png", data: new Uint8Array([137, 80, 78, 71]) })
      const tools = Toolkit.make(Tool.make("shot", { success: Schema.String, toModelOutput: () => [image] }))
      yield* Effect.provide(
        harness.run("lead", { toolkit: tools }),
        tools.toLayer({ shot: () => Effect.succeed("ok") }),
      )
      const parts = (yield* requests)[1].prompt.content.flatMap(({ content }) => content)
      expect(parts).toContainEqual(expect.objectContaining({ type: "reasoning", text: "Look.", options: metadata }))
      expect(parts).toContainEqual(expect.objectContaining({ type: "file", mediaType: "image/png" }))
      expect((yield* requests)[1].results).toEqual(["ok"])
    },
  )
})

it("a keeper sees its parent's goal and dialog, and does not run its parent's open call", () =>
  withHarness(
    () => "Summary.",
    function* ({ agents, harness }) {
      yield* agents.append("lead", say("Write b"))
      const open = { type: "tool_use", id: "c", name: "write", input: { file: "b.txt", text: "b" } } as const
      yield* agents.append("lead", { kind: "model", model: "m", content: [open] })
      const { answer, diff } = yield* harness.delegate("lead", { goal: "Summarise", role: "compactor", toolkit })
      expect([answer, diff.files]).toEqual(["Summary.", []])
      expect(JSON.stringify((yield* requests)[0].prompt.content)).toMatch(/Lead.*Write b.*Summarise/)
    },
  ))

it("a message after the answer, or after a compaction, is answered in turn", () =>
  withHarness(
    ({ message }) => `Re: ${message.split("\n").at(-1)}`,
    function* ({ agents, harness }) {
      yield* agents.append("lead", say("one"))
      expect((yield* harness.run("lead")).answer).toBe("Re: one")
      yield* agents.compact("lead", { summary: "Counting." })
      expect(yield* harness.run("lead")).toEqual({ answer: "Re: one", steps: 0 })
      yield* agents.append("lead", say("two"))
      expect((yield* harness.run("lead")).answer).toBe("Re: two")
    },
  ))
