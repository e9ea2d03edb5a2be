// A step's edits land with its results, or not at all.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Tool from "effect/ai/Tool"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { CurrentAgent } from "forkleaf/harness"
import { expect, it } from "vitest"
import { slow } from "../../../test/support/effort.ts"
import { call, spawn, toolkit, toolkitWith, withHarness, write } from "./support.ts"

const tool = (name: string) => Tool.make(name, { failure: Schema.String, dependencies: [CurrentAgent] })
const note = (file: string) => CurrentAgent.useSync(({ worktree }) => appendFileSync(join(worktree, file), "x"))
const read = (worktree: string, ...files: Array<string>) =>
  files.map((file) => readFileSync(join(worktree, file), "utf8"))

it("what a failed call edited is set aside, with the edits of the calls beside it, and none is made twice", slow, () =>
  withHarness([[call("flaky"), call("steady")], "Done."], function* ({ agents, harness, git }) {
    let attempts = 0
    const flaky = () => Effect.andThen(note("flaky"), () => (attempts++ === 0 ? Effect.fail("offline") : Effect.void))
    const tools = yield* toolkitWith([tool("flaky"), tool("steady")], { flaky, steady: () => note("steady") })
    const { worktree } = yield* agents.get("lead")
    writeFileSync(join(worktree, "mine"), "by hand")
    expect(yield* Effect.flip(harness.run("lead", { toolkit: tools }))).toBe("offline")

    const [first] = yield* Stream.runCollect(harness.stream("lead", { toolkit: tools }))
    expect(first).toMatchObject({ _tag: "SetAside", paths: ["flaky", "steady"] })
    expect([git("show", `${first.ref}:flaky`), ...read(worktree, "flaky", "steady", "mine")]).toEqual([
      "x",
      "x",
      "x",
      "by hand",
    ])
  }),
)

it("a call that fails without having edited does not hold back another's result", slow, () =>
  withHarness([[call("fetch"), write("b.txt", "b")]], function* ({ agents, harness }) {
    const tools = yield* toolkitWith([tool("fetch")], { fetch: () => Effect.fail("offline") })
    yield* Effect.flip(harness.run("lead", { toolkit: tools }))
    expect((yield* agents.context("lead")).pending).toMatchObject([{ name: "fetch" }])
    expect(yield* agents.status("lead")).toMatchObject({ uncommitted: [], untransferred: ["b.txt"] })
  }),
)

it.each([
  ["is recorded at once, if nothing is edited", Effect.void, ["slow"]],
  ["waits for the other calls, if the worktree has edits", note("half"), ["slow", "quick"]],
])("a result %s", (_, edit, open) =>
  withHarness([[call("slow"), call("quick")]], function* ({ agents, harness }) {
    const [begun, ended] = [yield* Deferred.make(), yield* Deferred.make()]
    const tools = yield* toolkitWith([tool("slow"), tool("quick")], {
      slow: () => edit.pipe(Effect.andThen(Deferred.succeed(begun, undefined)), Effect.andThen(Effect.never)),
      quick: () => Deferred.await(begun).pipe(Effect.andThen(Deferred.succeed(ended, undefined)), Effect.asVoid),
    })
    const fiber = yield* Effect.forkChild(harness.run("lead", { toolkit: tools }))
    yield* Effect.andThen(Deferred.await(ended), Effect.sleep(20))
    yield* Fiber.interrupt(fiber)
    expect((yield* agents.context("lead")).pending.map(({ name }) => name)).toEqual(open)
    expect((yield* agents.status("lead")).untransferred).toEqual([])
  }),
)

it("a child has what the other calls of its step wrote", slow, () =>
  withHarness(
    ({ goal, step }) => (goal === "Lead" && step === 0 ? [spawn("Follow it"), write("SPEC.md", "spec")] : "Done."),
    function* ({ agents, harness }) {
      yield* harness.run("lead", { toolkit })
      expect(read((yield* agents.list())[1].worktree, "SPEC.md")).toEqual(["spec"])
    },
  ),
)

it("a child's failure ends the parent's run, and a follow-up that is made again is not sent twice", slow, () =>
  withHarness(
    ({ goal, step, results: [report] }) =>
      goal === "Lead"
        ? [[spawn("Child")], [call("follow_up", { child: (report as any)?.child, message: "More." })], "Done."][step]
        : ["One.", [call("flaky")], "Two."][step],
    function* ({ agents, harness }) {
      let attempts = 0
      const flaky = () => (attempts++ === 0 ? Effect.fail("offline") : Effect.void)
      const run = harness.run("lead", { toolkit: yield* toolkitWith([tool("flaky")], { flaky }) })
      expect([yield* Effect.flip(run), (yield* run).answer]).toEqual(["offline", "Done."])
      const history = yield* agents.history((yield* agents.list())[1].id)
      expect(history.filter(({ role }) => role === "user")).toHaveLength(1)
    },
  ),
)
