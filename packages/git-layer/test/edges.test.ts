// What plain JavaScript can pass, and what a tracer and a broken disk see.
import { rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import * as Arbitrary from "effect/Arbitrary"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import * as Tracer from "effect/Tracer"
import { Agents, findProject, GitRunner, previewPrune, pruneInheritedDialog, resolveProject } from "forkleaf/git-layer"
import { family, repository } from "./support.ts"

const json = Arbitrary.schema(Schema.Json)
const names = ["goal", "name", "from", "into", "pins", "role", "keepers", "key", "all", "force", "at", "message", "cwd"]
const kinds = Arbitrary.schema(Schema.Literals(["message", "model", "tool"]))

it.live.prop(
  "any JSON, as any argument of any method, gives a result or a typed error",
  [
    Arbitrary.array(Arbitrary.all([json, json, Arbitrary.schema(Schema.Literals(names)), kinds]), {
      minLength: 6,
      maxLength: 8,
    }),
  ],
  ([samples]) =>
    Effect.suspend(() => {
      const { repo, runner } = repository()
      return Effect.gen(function* () {
        const agents = yield* Agents
        const git = yield* GitRunner
        const functions = Object.values(agents).filter((member) => typeof member === "function")
        const expectNoDefect = Effect.fnUntraced(function* (
          call: (...args: Array<any>) => any,
          ...args: Array<unknown>
        ) {
          const exit = yield* Effect.exit(Effect.suspend(() => call(...args)))
          if (Exit.isFailure(exit)) expect(Cause.hasDies(exit.cause), Cause.pretty(exit.cause)).toBe(false)
        })
        for (const [first, second, name, kind] of samples) {
          const { id } = yield* agents.start({ goal: "g", from: "main" })
          const options = { goal: "g", [name]: first }
          const entry = { kind, sender: "s", model: "m", text: first, content: first, usage: second }
          for (const method of functions)
            for (const args of [[first, second], [options], [id, first, second], [id, options], [id, entry, options]])
              yield* expectNoDefect(method, ...args)
          // A folder is only ever one that does not exist or the test's own, since the prune deletes.
          const folder = typeof first === "string" ? repo : first
          for (const call of [pruneInheritedDialog, previewPrune]) {
            yield* expectNoDefect(call, folder, second)
            yield* expectNoDefect(call, repo, "worker", first)
          }
          for (const call of [findProject, resolveProject]) {
            yield* expectNoDefect(call, folder)
            yield* expectNoDefect(call, { cwd: folder, remote: second })
          }
          yield* expectNoDefect(git.run, first, second)
          yield* expectNoDefect(() => Effect.provide(Agents, Agents.layer({ repo: folder as string })))
        }
      }).pipe(Effect.provide(Layer.provideMerge(Agents.layer({ repo }), runner)))
    }),
  { arbitrary: { runs: 2 } },
)

it("a wrong shape is refused, and not taken for an empty one", async () => {
  const { agents, root, git } = await family()
  const before = git("for-each-ref")
  for (const attempt of [
    () => agents.fork(root.id, {} as never),
    () => agents.append(root.id, { kind: "message", sender: "user", content: "hello" } as never),
    () => agents.remove(root.id, { force: "no" } as never),
    () => agents.transfer(root.id, "main" as never),
  ])
    await expect(attempt()).rejects.toMatchObject({ _tag: "InvalidRequest" })
  expect(git("for-each-ref")).toBe(before)
})

it("a worktree that cannot be read is not taken for one that is gone", async () => {
  const { agents, root } = await family()
  const link = join(root.worktree!, ".git")
  rmSync(link)
  symlinkSync(link, link)
  expect((await agents.get(root.id)).worktree).toBe(root.worktree)
  await expect(agents.remove(root.id)).rejects.toMatchObject({ _tag: "RepositoryFileError" })
})

it.live("each git command has a span, below that of its method", () =>
  Effect.gen(function* () {
    const { repo, runner } = repository()
    const spans: Array<Tracer.Span> = []
    const tracer = Tracer.make({
      span: (options) => {
        const span = new Tracer.NativeSpan(options)
        spans.push(span)
        return span
      },
    })
    const { id } = yield* Agents.use((agents) =>
      Effect.tap(agents.start({ goal: "g" }), ({ id }) => agents.get(id)),
    ).pipe(Effect.provide(Layer.provide(Agents.layer({ repo }), runner)), Effect.withTracer(tracer))
    const attributesOf = (name: string) => Object.fromEntries(spans.find((span) => span.name === name)!.attributes)
    expect(attributesOf("git commit")).toMatchObject({ "git.op": "commit", "git.cwd": repo, "git.exit_code": 0 })
    expect(attributesOf("Agents.get")).toEqual({ "forkleaf.agent": id })
    expect(spans.find(({ name }) => name === "git commit")!.parent).toMatchObject({ value: { name: "Agents.start" } })
  }),
)
