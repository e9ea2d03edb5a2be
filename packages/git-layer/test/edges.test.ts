// What a tracer and a broken disk see.
import { rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Tracer from "effect/Tracer"
import { Agents } from "forkleaf/git-layer"
import { family, repository } from "./support.ts"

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
