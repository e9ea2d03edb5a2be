// One process of a long task: `node longTask.mjs REPO STORE URL run`, or `… approve AGENT CALL`. It prints how it ended.
import { appendFileSync } from "node:fs"
import { join } from "node:path"
import * as OpenAiClient from "@effect/ai-openai-compat/OpenAiClient"
import * as OpenAiLanguageModel from "@effect/ai-openai-compat/OpenAiLanguageModel"
import * as Tool from "effect/ai/Tool"
import * as Toolkit from "effect/ai/Toolkit"
import * as Effect from "effect/Effect"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { Archivist } from "forkleaf/archivist"
import { Agents, GitRunner } from "forkleaf/git-layer"
import { CurrentAgent, DelegationToolkit, Harness, layerDelegationToolkit } from "forkleaf/harness"
import { MemoryTree } from "forkleaf/memory-tree"

const [repo, path, url, command, agent, callId] = process.argv.slice(2)

const parameters = Schema.Struct({ file: Schema.String, line: Schema.Int })
const shape = { parameters, success: Schema.String, dependencies: [CurrentAgent] }
const own = Toolkit.make(Tool.make("note", shape), Tool.make("sign", { ...shape, needsApproval: true }))
const note = ({ file, line }) =>
  CurrentAgent.use(({ worktree }) => {
    appendFileSync(join(worktree, file), `${line}\n`)
    return Effect.as(Effect.sleep(10), `Noted ${line}. ${"And so on. ".repeat(40)}`)
  })

const options = {
  toolkit: Toolkit.merge(own, DelegationToolkit),
  maxSteps: 300,
  compactAt: 5000,
  retry: Schedule.recurs(10),
}

const program = Harness.use((harness) =>
  command === "approve"
    ? Effect.as(harness.approve(agent, callId), "approved")
    : Effect.map(Stream.runLast(harness.stream("lead", options)), ({ value }) => value),
)

const model = OpenAiLanguageModel.layer({ model: "strict" }).pipe(
  Layer.provide(OpenAiClient.layer({ apiUrl: `${url}/v1` })),
  Layer.provide(FetchHttpClient.layer),
)
const layer = layerDelegationToolkit.pipe(
  Layer.provideMerge(Harness.layer),
  Layer.provide([Agents.layer({ repo }), Archivist.layer]),
  Layer.provide([GitRunner.layer, MemoryTree.layerSqlite({ path })]),
)
const main = program.pipe(
  Effect.catchTag("RunStopped", Effect.succeed),
  Effect.provide([layer, model, own.toLayer({ note, sign: note })]),
  Effect.provideService(Logger.LogToStderr, true),
)
console.log(JSON.stringify(await Effect.runPromise(main)))
