// Three workers translate an app at once: `node translate.js REPO MEMORY.db`. Kill it anywhere, and run it again.
import { writeFile } from "node:fs/promises"
import { basename, join } from "node:path"
import { Console, Effect, Layer, Schema } from "effect"
import { Tool, Toolkit } from "effect/ai"
import { Archivist } from "forkleaf/archivist"
import { Agents, GitRunner } from "forkleaf/git-layer"
import { CurrentAgent, type Delegated, Harness } from "forkleaf/harness"
import { MemoryTree } from "forkleaf/memory-tree"
import { model } from "./translator.ts" // Any LanguageModel Layer will do.

const parameters = Schema.Struct({ file: Schema.String, text: Schema.String })
const toolkit = Toolkit.make(Tool.make("write", { parameters, dependencies: [CurrentAgent] }))
const tools = toolkit.toLayer({
  write: ({ file, text }) =>
    CurrentAgent.use((me) => Effect.promise(() => writeFile(join(me.worktree, basename(file)), text))),
})

const program = Effect.gen(function* () {
  const [agents, harness, memory] = yield* Effect.all([Agents, Harness, MemoryTree])
  const tell = (id: string, text: string) => agents.append(id, { kind: "message", sender: "harness", text })
  const hire = (key: string) => harness.delegate("lead", { goal: `Translate into ${key}`, key, toolkit })
  const land = Effect.fn(function* ({ id, diff }: Delegated) {
    if (diff.files.some(({ path }) => path === "English.txt")) return yield* harness.retire(id, { force: true })
    const { conflicts, patch } = yield* Effect.andThen(agents.update(id), agents.diff(id))
    if (conflicts.length > 0) yield* Effect.andThen(tell(id, `Settle this:\n${patch}`), harness.run(id, { toolkit }))
    return yield* Effect.andThen(agents.transfer(id), harness.retire(id))
  })

  yield* Effect.catchTag(agents.get("lead"), "AgentNotFound", () => agents.start({ goal: "Sum up", name: "lead" }))
  if (!(yield* agents.get("lead")).retired) {
    const workers = yield* Effect.forEach(["French", "German", "Klingon"], hire, { concurrency: "unbounded" })
    if ((yield* agents.status("lead")).state === "new") yield* tell("lead", workers.map((w) => w.answer).join("\n"))
    const { answer: summary } = yield* harness.run("lead")
    if ((yield* agents.context("lead")).summaries.length === 0) yield* agents.compact("lead", { summary })
    for (const worker of workers) if (!worker.retired) yield* land(worker)
    yield* Effect.andThen(agents.transfer("lead", { into: "main" }), harness.retire("lead"))
  }
  for (const { title } of yield* memory.search("translated")) yield* Console.log(title)
})

const [repo = ".", path = "memory.db"] = process.argv.slice(2)
const forks = Layer.provide(Agents.layer({ repo }), GitRunner.layer)
const memory = Layer.provideMerge(Archivist.layer, MemoryTree.layerSqlite({ path }))
await Effect.runPromise(Effect.provide(program, [Layer.provideMerge(Harness.layer, [forks, memory]), tools, model]))
