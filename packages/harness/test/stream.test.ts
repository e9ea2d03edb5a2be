import * as AiError from "effect/ai/AiError"
import * as LanguageModel from "effect/ai/LanguageModel"
import * as Tool from "effect/ai/Tool"
import * as Deferred from "effect/Deferred"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import * as Schedule from "effect/Schedule"
import * as Stream from "effect/Stream"
import * as Tracer from "effect/Tracer"
import { describe, expect, it } from "vitest"
import { slow } from "../../../test/support/effort.ts"
import { type Reply, strictModel } from "../../../test/support/strictModel.ts"
import { call, requests, spawn, toolkit, toolkitWith, withHarness, write } from "./support.ts"

const family = ({ goal, step }) =>
  step > 0 ? `${goal} is done.` : goal === "Lead" ? [spawn("Child")] : ["Writing.", write("b.txt", "b")]

const inTurn = (...replies: Array<Reply>) => strictModel(() => replies.shift()!)
const ofTag = (events, tag: string) => events.filter(({ _tag }) => _tag === tag)

describe("stream", () => {
  it("tells what the agent and its children do, in order", () =>
    withHarness(family, function* ({ agents, harness }) {
      const events = yield* Stream.runCollect(harness.stream("lead", { toolkit }))
      const [lead, child] = (yield* agents.list()).map(({ id }) => id)
      const told = events.map(({ agent, _tag }) => `${agent === lead ? "" : "  "}${_tag}`)
      expect(told.filter((line, at) => line !== told[at - 1]).join()).toBe(
        "Step,Usage,Call,  Step,  Text,  Usage,  Call,  Result,  Step,  Text,  Usage,  Answer,Result,Step,Text,Usage,Answer",
      )
      expect(ofTag(events, "Result")[0]).toMatchObject({ agent: child, name: "write", result: "Wrote b.txt" })
      expect(ofTag(events, "Text").map(({ text }) => text)).toEqual(
        "Writing.|Child |is |done.|Lead |is |done.".split("|"),
      )
      expect(events.at(-1)).toEqual({ _tag: "Answer", agent: lead, answer: "Lead is done." })
    }))

  it("gives text before its step has ended, and records what run would", async () => {
    let release
    const until = new Promise((resolve) => (release = resolve))
    const calls = [{ name: "write", input: { file: "b.txt", text: "b" } }]
    const model = await inTurn({ text: "Let me see.", calls, until }, { text: "Done." })
    await withHarness(model.layer, function* ({ agents, harness }) {
      yield* Stream.runForEach(harness.stream("lead", { toolkit }), ({ _tag }) =>
        Effect.sync(() => _tag === "Text" && release()),
      )
      const [first] = (yield* agents.context("lead")).transcript
      const blocks = [{ type: "thinking", text: "Thought 1." }, { text: "Let me see." }, calls[0]]
      expect(first).toMatchObject({ model: "strict", content: blocks, usage: { output_tokens: 5 } })
    })
    expect([model.accepted.map(({ stream }) => stream), model.rejected]).toEqual([[true, true], []])
  })

  it("ends with the run's error, after the events before it", () =>
    withHarness([[write("b.txt", "b")]], function* ({ harness }) {
      const tags: Array<string> = []
      const stream = harness.stream("lead", { toolkit, maxSteps: 1 })
      const error = yield* Effect.flip(Stream.runForEach(stream, ({ _tag }) => Effect.sync(() => tags.push(_tag))))
      expect([tags, error.reason._tag]).toEqual([["Step", "Usage", "Call", "Result"], "TooManySteps"])
    }))

  it("when it is interrupted, stops every child and keeps every finished step", slow, () =>
    withHarness(
      ({ goal, step }) =>
        goal === "Lead"
          ? [[spawn("a"), spawn("b")], "Done."][step]
          : [[write(goal, goal)], [call("wait")], "Done."][step],
      function* ({ agents, harness }) {
        let [waiting, isStuck] = [0, true]
        const bothWait = yield* Deferred.make()
        const wait = Effect.suspend(() => (++waiting === 2 ? Deferred.succeed(bothWait, undefined) : Effect.void)).pipe(
          Effect.andThen(Effect.never),
          Effect.onInterrupt(() => Effect.sync(() => waiting--)),
        )
        const tools = yield* toolkitWith([Tool.make("wait")], { wait: () => (isStuck ? wait : Effect.void) })
        const fiber = yield* Effect.forkChild(Stream.runDrain(harness.stream("lead", { toolkit: tools })))
        yield* Deferred.await(bothWait)
        yield* Fiber.interrupt(fiber)
        const states = (yield* agents.status()).map(({ state, untransferred }) => [state, ...untransferred].join())
        expect([waiting, states.toSorted()]).toEqual([0, ["pending", "pending,a", "pending,b"]])

        isStuck = false
        yield* harness.run("lead", { toolkit: tools })
        expect([(yield* requests).length, (yield* agents.list()).length]).toEqual([8, 3])
      },
    ),
  )

  it("waits for a slow consumer, so nothing piles up", () => {
    let made = 0
    const pieces = Stream.forever(Stream.sync(() => ({ type: "text-delta" as const, id: "t", delta: `${++made}` })))
    const endless = LanguageModel.make({ generateText: () => Effect.die("unused"), streamText: () => pieces })
    return withHarness(Layer.effect(LanguageModel.LanguageModel, endless), function* ({ harness }) {
      const slowly = Stream.tap(harness.stream("lead"), () => Effect.sleep(1))
      yield* Stream.runDrain(Stream.take(slowly, 100))
      expect(made).toBeGreaterThan(90)
      expect(made).toBeLessThan(150)
    })
  })
})

describe("retry", () => {
  it("waits as long as the provider asks, by default", slow, async () => {
    const model = await inTurn({ retryAfter: 1 }, { text: "Done." })
    await withHarness(model.layer, function* ({ harness }) {
      const [retry] = ofTag(yield* Stream.runCollect(harness.stream("lead")), "Retry")
      expect([retry.attempt, Duration.toMillis(retry.delay), retry.error.reason._tag]).toEqual([
        1,
        1000,
        "RateLimitError",
      ])
    })
  })

  it("gives up on a provider that asks for hours", async () => {
    const model = await inTurn({ retryAfter: 7200 })
    await withHarness(model.layer, function* ({ harness }) {
      expect((yield* Effect.flip(harness.run("lead"))).reason._tag).toBe("RateLimitError")
    })
  })

  it.each(["ended", "dropped"] as const)("records nothing of a stream that was %s halfway", async (cut) => {
    const model = await inTurn({ text: "Half of this.", cut }, { text: "Whole." })
    await withHarness(model.layer, function* ({ agents, harness }) {
      const events = yield* Stream.runCollect(harness.stream("lead", { retry: Schedule.once }))
      expect([ofTag(events, "Retry").length, events.at(-1).answer]).toEqual([1, "Whole."])
      expect(yield* agents.history("lead")).toHaveLength(1)
    })
  })

  it.each([
    [new AiError.InternalProviderError({ description: "Down" }), 3],
    [new AiError.InvalidRequestError({ description: "Wrong" }), 1],
  ])("follows a given Schedule, for an error that allows it: %s", (reason, times) =>
    withHarness(
      () => AiError.make({ module: "m", method: "m", reason }),
      function* ({ harness }) {
        expect((yield* Effect.flip(harness.run("lead", { retry: Schedule.recurs(2) }))).reason).toBe(reason)
        expect(yield* requests).toHaveLength(times)
      },
    ),
  )
})

it("a run's spans nest: steps, tools, and the runs of children", slow, () =>
  withHarness(family, function* ({ agents, harness }) {
    const spans: Array<any> = []
    const tracer = Tracer.make({ span: (options) => spans[spans.push(new Tracer.NativeSpan(options)) - 1] })
    yield* Effect.withTracer(harness.run("lead", { toolkit }), tracer)
    const pathOf = (span) => (span === undefined ? "" : `${pathOf(span.parent.value)}/${span.name}`)
    const written = spans.find(({ attributes }) => attributes.get("gen_ai.tool.name") === "write")
    expect(pathOf(written)).toBe("/Harness.run/Agents.exclusively/Harness.step/Harness.tool".repeat(2))
    expect(written.attributes.get("forkleaf.agent")).toBe((yield* agents.list())[1].id)
  }),
)
