import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { RecordingSink } from "forkleaf/archivist"
import { Agents, GitError } from "forkleaf/git-layer"
import { layerDelegationToolkit, ScriptedModel, type ScriptedRequest } from "forkleaf/harness"
import { slow } from "../../../test/support/effort.ts"
import { requests, say, spawn, toolkit, withHarness, write } from "./support.ts"

const onChild = (call: string, report: any, more = {}) => ({ call, params: { child: report.child, ...more } })
const worker = ({ goal, results }: ScriptedRequest) => (results.length > 0 ? `Did ${goal}` : [write("a.txt", goal)])
const lastResults = ScriptedModel.use(({ requests }) => Effect.map(requests, (all) => all.at(-1)!.results))

it("delegate gives the child's answer and diff, and changes nothing of the parent's", () =>
  withHarness(worker, function* ({ agents, harness }) {
    const before = yield* agents.status("lead")
    const { answer, diff } = yield* harness.delegate("lead", { goal: "x", toolkit })
    expect([answer, diff.files]).toEqual(["Did x", [{ path: "a.txt", status: "modified" }]])
    expect(yield* agents.status("lead")).toEqual(before)
  }))

it("a key is delegated once, even after its child is retired", slow, () =>
  withHarness(worker, function* ({ agents, harness }) {
    const delegate = harness.delegate("lead", { goal: "x", key: "k", toolkit })
    const first = yield* delegate
    expect(yield* delegate).toEqual(first)
    yield* harness.retire(first.id, { force: true })
    expect(yield* delegate).toMatchObject({ id: first.id, answer: "Did x", retired: true })
    expect(yield* agents.list()).toHaveLength(1)
  }),
)

it("the runaway makes one child", () =>
  withHarness(
    // It obeys the order wherever in its prompt it finds it, as the model of the incident did.
    ({ prompt, results }) =>
      JSON.stringify(prompt.content).includes("Spawn a subagent") && results.length === 0
        ? [spawn("Profile")]
        : "Done.",
    function* ({ agents, harness }) {
      yield* agents.append("lead", say("Spawn a subagent to profile checkout"))
      yield* harness.run("lead", { toolkit })
      expect((yield* agents.list()).map(({ goal }) => goal)).toEqual(["Lead", "Profile"])
    },
  ))

it("a model that always spawns is told of the fork limit, and every run ends", slow, () =>
  withHarness(
    ({ results }) => (results.length === 0 ? [spawn("Again")] : JSON.stringify(results)),
    function* ({ agents, harness }) {
      expect((yield* harness.run("lead", { toolkit })).answer).toContain("depth limit of 2")
      expect(yield* agents.list()).toHaveLength(3)
    },
    { maxDepth: 2 },
  ),
)

it("a model reviews its children, takes one, has another settle a conflict, and discards a third", slow, () =>
  withHarness(
    (request) => {
      if (request.message.includes("conflict markers")) return worker({ ...request, goal: "x and y" })
      if (request.goal !== "Lead") return worker(request)
      const [x = {}, y = {}, z = {}] = request.results
      return [
        ["x", "y", "z"].map(spawn),
        [onChild("review", x)],
        [onChild("take", x), onChild("discard", z)],
        [onChild("take", y)],
        [onChild("follow_up", y, { message: "Keep both." })],
        [onChild("take", y)],
        "All in.",
      ][request.step]
    },
    function* ({ agents, harness }) {
      yield* harness.run("lead", { toolkit })
      expect((yield* lastResults).slice(3)).toMatchObject([
        { patch: expect.stringContaining("+x") },
        { files: ["a.txt"] },
        "Discarded.",
        expect.stringMatching(/conflict/i),
        { answer: "Did x and y", conflicts: [] },
        { files: ["a.txt"] },
      ])
      const [lead, ...others] = yield* agents.list()
      expect([readFileSync(join(lead.worktree, "a.txt"), "utf8"), others]).toEqual(["x and y", []])
    },
  ),
)

it("a model cannot reach an agent that is not its child", () =>
  withHarness([[onChild("discard", { child: "other" })], "Oh."], function* ({ agents, harness }) {
    yield* agents.start({ goal: "g", name: "other" })
    yield* harness.run("lead", { toolkit })
    expect(yield* lastResults).toEqual([expect.stringContaining("not your sub-agent")])
    expect(yield* agents.list()).toHaveLength(2)
  }))

it("retire archives descendants first, and the goal of one that never spoke", slow, () =>
  withHarness([], function* ({ agents, harness }) {
    const child = yield* agents.fork("lead", { goal: "Feed the otters" })
    const grandchild = yield* agents.fork(child.id, { goal: "Buy fish" })
    expect(yield* Effect.flip(harness.retire(child.id))).toMatchObject({ reason: { _tag: "LiveChildren" } })
    expect((yield* harness.retire("lead", { recursive: true })).descendants).toEqual([grandchild.id, child.id])
    const leaves = yield* RecordingSink.use((sink) => sink.leaves)
    const goals = ["Buy fish", "Feed the otters", "Lead"].map((goal) => `## user\n${goal}\n`)
    expect(leaves.slice(-3).map(({ markdown }) => markdown)).toEqual(goals)
    expect(yield* agents.list()).toEqual([])
  }),
)

it("retire refuses an agent that is being run", () =>
  withHarness([], function* ({ agents, harness }) {
    const refusal = yield* Effect.flip(agents.exclusively("lead", harness.retire("lead")))
    expect(refusal.message).toContain("is being run")
    expect(yield* agents.list()).toHaveLength(1)
  }))

it(
  "a model is told in its own terms of a conflict with no markers, and can take the child's file as settled",
  slow,
  () =>
    withHarness(
      ({ goal, step, results: [child = {}] }) => {
        if (goal !== "Lead") return step === 0 ? [write("logo", "\0child")] : "Drawn."
        return [
          [spawn("Draw")],
          [write("logo", "\0lead")],
          [onChild("follow_up", child, { message: "Look again." })],
          [onChild("take", child)],
          [onChild("take", child, { settled: ["logo"] })],
          "Taken.",
        ][step]
      },
      function* ({ harness, agents }) {
        yield* harness.run("lead", { toolkit })
        expect((yield* lastResults)[3]).toMatch(
          /Use follow_up .* No markers show those in logo, .* taken as settled\.$/,
        )
        expect(readFileSync(join((yield* agents.get("lead")).worktree, "logo"), "utf8")).toBe("\0child")
      },
    ),
)

it("a parent's model is told of a child that ran out of steps, and can have it go on", slow, () =>
  withHarness(
    ({ goal, step, results: [report] }) => {
      if (goal !== "Lead") return step < 3 ? [write("a.txt", `${step}`)] : "Finished."
      const child = String(report).split(" ")[0]
      return [[spawn("Count")], [onChild("follow_up", { child }, { message: "Go on." })], "Done."][step]
    },
    function* ({ harness }) {
      yield* harness.run("lead", { toolkit, maxSteps: 3 })
      expect(yield* lastResults).toMatchObject([expect.stringContaining("after 3 steps"), { answer: "Finished." }])
    },
  ),
)

const Count = Schema.Struct({ count: Schema.Int, at: Schema.Date })

it("delegate decodes an answer, and tells the model of one that does not fit", slow, () =>
  withHarness(
    ["Three, I think.", '{"count":"3"}', 'Here:\n```json\n{"count":3,"at":"2026-01-02T00:00:00.000Z"}\n```'],
    function* ({ harness }) {
      const delegate = harness.delegate("lead", { goal: "Count", key: "k", answer: Count })
      const { id, answer } = yield* delegate
      expect(answer).toEqual({ count: 3, at: new Date("2026-01-02") })
      const [first, , third] = yield* requests
      expect([first.goal, first.prompt.content[0].content]).toEqual(["Count", expect.stringContaining('"count"')])
      expect(third.message).toMatch(/does not fit.*"count".*"at"/)

      yield* harness.retire(id)
      expect(yield* delegate).toMatchObject({ answer, retired: true })
      const other = harness.delegate("lead", { goal: "Count", key: "k", answer: Schema.Boolean })
      expect((yield* Effect.flip(other)).reason._tag).toBe("InvalidInput")
    },
  ),
)

it("a model that never fits its answer runs out of steps, and a text needs no quotes", () =>
  withHarness(
    () => "maybe",
    function* ({ harness }) {
      const never = harness.delegate("lead", { goal: "g", answer: Count, maxSteps: 2 })
      expect((yield* Effect.flip(never)).reason).toEqual({ _tag: "TooManySteps", limit: 2 })
      const word = harness.delegate("lead", { goal: "g", answer: Schema.Literals(["yes", "maybe"]) })
      expect((yield* word).answer).toBe("maybe")
    },
  ))

it("a failure of git ends the run, where a refusal is told to the model, and the next run goes on", () =>
  withHarness(
    ({ goal, step }) => (goal === "Lead" && step === 0 ? [spawn("Child")] : "Done."),
    function* ({ agents, harness }) {
      const broken = new GitError({ op: "commit", args: [], cwd: ".", reason: { _tag: "TimedOut", afterMillis: 1 } })
      const withoutForks = Layer.provide(
        Layer.fresh(layerDelegationToolkit),
        Layer.succeed(Agents, { ...agents, fork: () => Effect.fail(broken) }),
      )
      expect(yield* Effect.flip(Effect.provide(harness.run("lead", { toolkit }), withoutForks))).toBe(broken)
      yield* harness.run("lead", { toolkit })
      expect(yield* lastResults).toMatchObject([{ answer: "Done." }])
    },
  ))
