import * as Tool from "effect/ai/Tool"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { expect, it } from "vitest"
import { slow } from "../../../test/support/effort.ts"
import { strictModel } from "../../../test/support/strictModel.ts"
import { call, requests, say, toolkitWith, withHarness } from "./support.ts"

const Read = Tool.make("read", { parameters: Schema.Struct({ length: Schema.Int }), success: Schema.String })
const reader = toolkitWith([Read], { read: ({ length }) => Effect.succeed("é0".repeat(length / 2)) })

it("keeps a long task within a small context, with one summary, and the history whole", slow, async () => {
  // The fifth result alone is larger than the context.
  const lengths = [2000, 2000, 2000, 2000, 60_000, 2000, 2000, 2000, 2000, 2000]
  const model = await strictModel(
    ({ tools }) => {
      if (!tools?.length) return { text: `${lengths.length} are left.` }
      const length = lengths.shift()
      return length === undefined
        ? { text: "Done." }
        : { text: "Reading.", calls: [{ name: "read", input: { length } }] }
    },
    { contextTokens: 4000 },
  )
  await withHarness(model.layer, function* ({ agents, harness }) {
    const events = yield* Stream.runCollect(harness.stream("lead", { toolkit: yield* reader, compactAt: 3500 }))
    expect([events.at(-1).answer, model.rejected]).toEqual(["Done.", []])
    expect(events.filter(({ _tag }) => _tag === "Compaction").length).toBeGreaterThan(1)
    expect(events.flatMap(({ text }) => text ?? []).join("")).not.toContain("are left")
    expect((yield* agents.context("lead")).summaries).toHaveLength(1)
    expect(yield* agents.history("lead")).toHaveLength(21)
    const counted = model.accepted.reduce((sum, request) => sum + Math.ceil(JSON.stringify(request).length / 4) + 5, 0)
    expect((yield* agents.usage("lead")).totalTokens).toBe(counted)
  })
})

it("sums up a dialog of many contexts piece by piece, and keeps the question word for word", slow, () =>
  withHarness(
    ({ isCompaction, message }) => (isCompaction ? `Seen: ${message.match(/#\d+/g)!.join(" ")}` : `Re: ${message}`),
    function* ({ agents, harness }) {
      for (let n = 1; n <= 6; n++) {
        yield* agents.append("lead", say(`#${n} ${"word ".repeat(300)}`))
        yield* agents.append("lead", { kind: "model", model: "m", content: [{ type: "text", text: "Yes." }] })
      }
      yield* agents.append("lead", say("And now?"))
      expect(yield* harness.run("lead", { compactAt: 1000 })).toEqual({ answer: "Re: And now?", steps: 1 })
      const all = yield* requests
      expect(all.at(-1).prompt.content[0].content).toMatch(/Seen: #1 #2 #3 #4( #5)?( #6)?$/)
      expect(all.slice(0, -1).map(({ tools, message }) => [tools, message.length < 4000])).toEqual([
        [[], true],
        [[], true],
      ])
    },
  ),
)

it("goes by the provider's count where that is higher, and keeps the newest results", () => {
  let steps = 0
  const usage = () => ({ usage: { inputTokens: 40_000 * ++steps, outputTokens: 1 } })
  return withHarness(
    ({ isCompaction }) => (isCompaction ? "Read twice." : steps < 3 ? [call("read", { length: 2 }), usage()] : "Done."),
    function* ({ harness }) {
      yield* harness.run("lead", { toolkit: yield* reader, compactAt: 100_000 })
      expect((yield* requests).map(({ isCompaction, results }) => isCompaction || results.length)).toEqual([
        0,
        1,
        2,
        true,
        1,
      ])
    },
  )
})

it("loses nothing to a summary that is empty", () =>
  withHarness(
    ({ isCompaction }) => (isCompaction ? " " : [call("read", { length: 4000 })]),
    function* ({ agents, harness }) {
      const stopped = yield* Effect.flip(harness.run("lead", { toolkit: yield* reader, compactAt: 3500 }))
      expect([stopped.reason._tag, (yield* agents.context("lead")).summaries]).toEqual(["OutputUnfinished", []])
    },
  ))

it("a keeper whose inherited call cannot be compacted still gets on", slow, () => {
  let steps = 0
  return withHarness(
    ({ isCompaction }) => (isCompaction ? "Summary." : steps++ < 2 ? [call("read", { length: 2 })] : "Done."),
    function* ({ agents, harness }) {
      const open = { type: "tool_use", id: "c", name: "read", input: { length: 2 } } as const
      yield* agents.append("lead", { kind: "model", model: "m", content: [open] })
      const options = { goal: "Look", role: "compactor", toolkit: yield* reader, compactAt: 10, maxSteps: 3 }
      const { id } = yield* harness.delegate("lead", options)
      expect((yield* agents.history(id)).map(({ role }) => role).join()).toBe("assistant,tool,assistant,tool,assistant")
    },
  )
})
