import { writeFileSync } from "node:fs"
import { join } from "node:path"
import type { LanguageModel } from "effect/ai/LanguageModel"
import * as Tool from "effect/ai/Tool"
import * as Toolkit from "effect/ai/Toolkit"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { Archivist, RecordingSink } from "forkleaf/archivist"
import { Agents, type AgentsOptions } from "forkleaf/git-layer"
import {
  CurrentAgent,
  DelegationToolkit,
  Harness,
  layerDelegationToolkit,
  type ModelScript,
  ScriptedModel,
} from "forkleaf/harness"
import { repository } from "../../git-layer/test/support.ts"

const files = Toolkit.make(
  Tool.make("write", {
    parameters: Schema.Struct({ file: Schema.String, text: Schema.String }),
    success: Schema.String,
    dependencies: [CurrentAgent],
  }),
)

const filesLayer = files.toLayer({
  write: ({ file, text }) =>
    CurrentAgent.useSync(({ worktree }) => {
      writeFileSync(join(worktree, file), text)
      return `Wrote ${file}`
    }),
})

/** The toolkit of these tools with their handlers, beside `write` and the tools that delegate. */
export const toolkitWith = (tools: Array<Tool.Any>, handlers: object) => {
  const own: any = Toolkit.make(...tools)
  return Effect.provide(Toolkit.merge(own, toolkit) as any, own.toLayer(handlers)) as Effect.Effect<any>
}

export const call = (name: string, params = {}) => ({ call: name, params })

export const spawn = (goal: string) => call("spawn", { goal })

export const requests = ScriptedModel.use((model) => model.requests)

export const toolkit = Toolkit.merge(files, DelegationToolkit)

export const write = (file: string, text: string) => ({ call: "write", params: { file, text } })

export const say = (text: string) => ({ kind: "message", sender: "user", text }) as const

/** Runs `test` on a real repository with a root named lead, a script or another model, and a recording sink. */
export const withHarness = (
  model: ModelScript | Layer.Layer<LanguageModel>,
  test: (
    given: ReturnType<typeof repository> & { agents: Agents["Service"]; harness: Harness["Service"] },
  ) => Generator<any, void, any>,
  limits: Partial<AgentsOptions> = {},
) => {
  const box = repository()
  const layer = layerDelegationToolkit.pipe(
    Layer.provideMerge(Harness.layer),
    Layer.provideMerge([
      Agents.layer({ repo: box.repo, ...limits }),
      Archivist.layer,
      Layer.isLayer(model) ? model : ScriptedModel.layer(model as ModelScript),
      filesLayer,
    ]),
    Layer.provideMerge([box.runner, RecordingSink.layer()]),
  )
  const program = Effect.gen(function* () {
    const agents = yield* Agents
    yield* agents.start({ goal: "Lead", name: "lead" })
    yield* test({ ...box, agents, harness: yield* Harness })
  }) as Effect.Effect<void, unknown, Layer.Success<typeof layer>>
  return Effect.runPromise(Effect.provide(program, layer))
}
