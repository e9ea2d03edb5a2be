// What plain JavaScript can pass, and what crosses a process.
import { expect, it } from "@effect/vitest"
import * as Arbitrary from "effect/Arbitrary"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import * as GitLayer from "forkleaf/git-layer"
import {
  Agents,
  findPlace,
  GitRunner,
  previewPrune,
  pruneInheritedDialog,
  RecordingGitRunner,
} from "forkleaf/git-layer"
import { family, repository, say } from "./support.ts"

const json = Arbitrary.schema(Schema.Json)

/** Some JSON is a text, and so a name that may truly name nothing. */
const NOT_FOUND = ["AgentNotFound", "RevisionNotFound"]

const expectInvalidOrSuccess = Effect.fnUntraced(function* (
  call: () => Effect.Effect<unknown, any, any>,
  given: unknown,
) {
  const outcome = yield* Effect.result(Effect.suspend(call))
  if (Result.isSuccess(outcome)) return
  const { _tag, reason, message } = outcome.failure
  if (typeof given === "string" && NOT_FOUND.includes(_tag)) return
  expect(reason?._tag, `${call.toString()}, given ${JSON.stringify(given)}: ${message}`).toBe("InvalidInput")
})

const into = "main"

/** Each method's options, and good values for those that it needs. */
const optionsOf = {
  start: [{ goal: "g", worktree: false }, "goal from name soul pins worktree nested"],
  fork: [{ goal: "g", worktree: false }, "goal from name soul pins role keepers key once"],
  commitWork: [{}, "since"],
  diff: [{ into }, "into at onlyNew"],
  transfer: [{ into }, "into at message verify again onlyNew settled"],
  update: [{ from: into }, "from"],
  compact: [{ summary: "s" }, "summary keep through replaces usage"],
  setAside: [{}, "dryRun"],
} as const

it.live.prop(
  "any JSON, as any argument of any method, gives a result or InvalidInput",
  [json, Arbitrary.schema(Schema.Int.check(Schema.isBetween({ minimum: 0, maximum: 1000 })))],
  ([value, choice]) =>
    Effect.suspend(() => {
      const { repo, runner } = repository()
      const any = value as never
      return Effect.gen(function* () {
        const agents = yield* Agents
        const git = yield* GitRunner
        const check = (call: () => Effect.Effect<unknown, any, any>) => expectInvalidOrSuccess(call, value)
        const { id } = yield* agents.start({ goal: "g" })
        const methods: Array<any> = Object.values(agents).filter((member) => typeof member === "function")
        for (const method of methods) yield* check(() => method(value, { goal: "g", summary: "s", ...say("hi") }))
        for (const [name, [good, keys]] of Object.entries(optionsOf)) {
          const method = (agents as any)[name]
          const call = (options: unknown) => (name === "start" ? method(options) : method(id, options))
          const key = keys.split(" ").at(choice % keys.split(" ").length)!
          // Without these, a root's target is left out, which is another matter.
          if (value !== null) yield* check(() => call({ ...good, [key]: value }))
          if (typeof value !== "object" || Array.isArray(value)) yield* check(() => call(value))
        }
        for (const kind of ["message", "model", "tool"])
          yield* check(() =>
            agents.append(id, { kind, sender: "s", model: "m", text: value, content: [], usage: value } as never),
          )
        yield* check(() => agents.append(id, any))
        yield* check(() => agents.append(id, say("hi"), { all: any }))
        yield* check(() => agents.exclusively(id, any))
        yield* check(() => agents.exclusively(id, Effect.void, any))
        yield* check(() => agents.remove(id, { force: value === null || value === false || any }))

        // A folder is only ever the test's own, since the prune deletes.
        const folder = typeof value === "string" ? repo : any
        for (const prune of [pruneInheritedDialog, previewPrune]) {
          yield* check(() => prune(folder, any))
          yield* check(() => prune(repo, "worker", any))
        }
        yield* check(() => findPlace(any))
        yield* check(() => findPlace({ cwd: folder, remote: any }))
        yield* check(() => git.run(any, any))
        for (const layer of [
          () => Agents.layer(any),
          () => Agents.layer({ repo: folder, maxDepth: any }),
          () => Agents.layerTemporary(any),
          () => GitRunner.layerWith(any),
          () => GitRunner.layerWith({ timeout: any }),
          () => RecordingGitRunner.layer(any),
        ])
          yield* check(() => Effect.scoped(Layer.build(layer() as Layer.Layer<never, unknown, GitRunner>)))
      }).pipe(Effect.provide(Layer.provideMerge(Agents.layer({ repo }), runner)))
    }),
  { arbitrary: { runs: Number(process.env.FORKLEAF_RUNS ?? 4) } },
)

it("a wrong shape is refused, and not taken for an empty one", async () => {
  const { agents, root, git, repo, runner } = await family()
  const before = git("for-each-ref")
  const build = (layer: Layer.Layer<never, unknown, GitRunner>) =>
    Effect.runPromise(Effect.provide(Effect.scoped(Layer.build(layer)), runner))
  for (const attempt of [
    () => agents.fork(root.id, {} as never),
    () => agents.append(root.id, { kind: "message", sender: "user", content: "hello" } as never),
    () => agents.append(root.id, { kind: "model", model: "m", content: [7] } as never),
    () => agents.remove(root.id, { force: "no" } as never),
    () => agents.transfer(root.id, "main" as never),
    () => agents.context(root as never),
    () => build(Agents.layer({ repo, maxDepth: -1 })),
    () => build(GitRunner.layerWith({ timeout: "soon" as never })),
    () => build(RecordingGitRunner.layer([{ _tag: "TimedOut" } as never])),
  ])
    await expect(attempt(), String(attempt)).rejects.toMatchObject({ reason: { _tag: "InvalidInput" } })
  expect(git("for-each-ref")).toBe(before)
})

const errors = Object.entries(GitLayer).filter(
  ([name, value]: [string, any]) => value.prototype instanceof Error && name !== "GitError",
)

for (const [name, schema] of [...errors, ["GitErrorReason", GitLayer.GitErrorReason]] as Array<[string, any]>) {
  it.prop(`${name} comes through JSON whole`, [Arbitrary.schema(schema)], ([error]: Array<any>) => {
    const codec = Schema.fromJsonString(Schema.toCodecJson(schema)) as any
    const copy: any = Schema.decodeUnknownSync(codec)(Schema.encodeUnknownSync(codec)(error))
    expect([copy._tag, copy.reason, copy instanceof Error]).toEqual([error._tag, error.reason, error instanceof Error])
    if (name !== "RepositoryFileError") expect(copy.message).toBe(error.message)
  })
}
