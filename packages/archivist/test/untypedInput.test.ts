import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { Archivist, EpisodicStore, RecordingSink, SinkError, TreeLeafSink } from "forkleaf/archivist"
import { around, expectDoneOrRefused } from "../../../test/support/anyArguments.ts"
import { tempDir } from "../../../test/support/sandbox.ts"

const turn = { role: "user", content: "Hello" }
const conversation = { sessionId: "s", turns: [turn] }
const newTurn = { sessionId: "s", ...turn }

const recording = (options?) => Effect.provide(Layer.provideMerge(Archivist.layer, RecordingSink.layer(options)))
const answering = (answer) =>
  Effect.provide(Layer.provide(Archivist.layer, Layer.succeed(TreeLeafSink, { appendLeaf: () => answer })))
const call = (service, method, ...args) => service.use((methods) => methods[method](...args))
const toTree = (...args) => call(Archivist, "archiveToTree", ...args)
const archive = (...args) => call(Archivist, "archiveConversation", ...args)

describe("any JSON value gives a result or InvalidInput", () => {
  const details = ["project", "title", "source", "parentSessionId", "timestamp", "footprint", "places"]
  const quick = { arbitrary: { runs: 60 } }

  const expectEach = (attempts) => Effect.forEach(attempts, (attempt) => expectDoneOrRefused(attempt))

  it.effect.prop(
    "in the Archivist and the RecordingSink",
    [Schema.Json, Schema.Json],
    ([value, other]) => {
      const options = around(value, {}, "redact", "keepFootprint", "log", "replaces", ...details)
      const turns = around(value, turn, "toolCallsJson", "timestamp").map((one) => [one])
      const calls = [
        toTree(value, other),
        call(TreeLeafSink, "appendLeaf", value, other),
        call(TreeLeafSink, "appendLeaf", "text", value),
        ...turns.flatMap((list) => [toTree("s", list), archive({ sessionId: "s", turns: list })]),
        ...options.flatMap((one) => [toTree("s", [turn], one), archive(conversation, one)]),
        ...around(value, conversation, "forgotten", ...details).map((one) => archive(one)),
      ]
      const sinkOptions = [...around(value, {}, "script", "sealIds"), { script: [value] }]
      return expectEach([
        ...calls.map(recording()),
        ...sinkOptions.map((one) => recording(one)(archive(conversation))),
      ]).pipe(Effect.andThen(expectDoneOrRefused(answering(Effect.succeed(value))(archive(conversation)), "Unusable")))
    },
    quick,
  )

  it.effect.prop(
    "in the per-turn store",
    [Schema.Json],
    ([value]) => {
      const turns = around(value, newTurn, "seq", "timestampMs", "costMicrodollars", "lesson", "toolCallsJson")
      const calls = [
        ...turns.map((one) => call(EpisodicStore, "recordTurn", one)),
        call(EpisodicStore, "sessionEntries", value),
        EpisodicStore.use((store) => Stream.runDrain(store.conversations)),
      ]
      const layers = [EpisodicStore.layerMemory, EpisodicStore.layer({ root: tempDir() })]
      return Effect.forEach(layers, (layer) => Effect.provide(expectEach(calls), layer))
    },
    quick,
  )
})

describe("a wrong shape is refused, not ignored", () => {
  it.effect.each([
    ["no conversation", archive(null)],
    ["turns for a conversation", archive([turn])],
    ["a project for options", toTree("s", [turn], "shop")],
    ["a list for options", archive(conversation, ["shop"])],
    ["a string for redact", archive(conversation, { redact: "false" })],
    ["a leaf without its meta", call(TreeLeafSink, "appendLeaf", "text", {})],
  ])("%s", ([, attempt]) =>
    Effect.gen(function* () {
      expect(yield* Effect.flip(attempt)).toMatchObject({ _tag: "SinkError", kind: "InvalidInput" })
      expect(yield* RecordingSink.use((sink) => sink.leaves)).toEqual([])
    }).pipe(recording()),
  )

  it.effect.each([7, { script: {} }, { script: ["full"] }, { sealIds: "s1" }])(
    "%j as a RecordingSink's options",
    (options) =>
      Effect.map(Effect.flip(recording(options)(archive(conversation))), (error) =>
        expect(error.message).toContain("arguments of RecordingSink.layer"),
      ),
  )

  it.effect("a sink that answers nothing", () =>
    Effect.map(Effect.flip(answering(Effect.void)(archive(conversation))), (error) =>
      expect(error).toMatchObject({ kind: "Unusable", message: expect.stringContaining("AppendResult") }),
    ),
  )

  it.effect("a number for a session's id", () =>
    Effect.gen(function* () {
      const error = yield* Effect.flip(call(EpisodicStore, "sessionEntries", 7))
      expect(error).toMatchObject({
        reason: { _tag: "InvalidInput" },
        message: expect.stringContaining("sessionEntries"),
      })
    }).pipe(Effect.provide(EpisodicStore.layerMemory)),
  )

  it.effect.each([undefined, "folder", { path: "folder" }, { root: 7 }])("%j as the store's options", (options) =>
    Effect.map(Effect.flip(Layer.build(EpisodicStore.layer(options))), (error) =>
      expect(error).toMatchObject({
        reason: { _tag: "InvalidInput" },
        message: expect.stringContaining("EpisodicStore.layer"),
      }),
    ),
  )
})

it.effect("a sink's kind of failure reaches the caller", () =>
  Effect.gen(function* () {
    const script = [new SinkError({ kind: "Full", message: "No room." }), new SinkError({ message: "No." })]
    const both = Effect.all([Effect.flip(archive(conversation)), Effect.flip(archive(conversation))])
    expect((yield* recording({ script })(both)).map(({ kind }) => kind)).toEqual(["Full", undefined])
  }),
)
