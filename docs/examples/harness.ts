// A live view, a budget and an approval: `node harness.js REPO`. Stop it anywhere, and run it again.
import { appendFile } from "node:fs/promises"
import { join } from "node:path"
import { createInterface } from "node:readline/promises"
import { Console, Effect, Layer, Match, Schema, Stream } from "effect"
import { Tool, Toolkit } from "effect/ai"
import { Archivist, RecordingSink } from "forkleaf/archivist"
import { Agents, GitRunner } from "forkleaf/git-layer"
import { CurrentAgent, DelegationToolkit, Harness, layerDelegationToolkit, type RunEvent } from "forkleaf/harness"
import { model } from "./releaser.ts" // Any LanguageModel Layer will do.

const parameters = Schema.Struct({ version: Schema.String })
const own = Toolkit.make(Tool.make("publish", { parameters, needsApproval: true, dependencies: [CurrentAgent] }))
const tools = own.toLayer({
  publish: ({ version }) =>
    CurrentAgent.use(({ worktree }) => Effect.promise(() => appendFile(join(worktree, "RELEASES"), `${version}\n`))),
})
const options = { toolkit: Toolkit.merge(own, DelegationToolkit), budget: { tokens: 50_000 }, compactAt: 20_000 }

const show = Match.type<RunEvent>().pipe(
  Match.tag("Text", ({ text }) => Effect.sync(() => process.stdout.write(text))),
  Match.tag("Usage", ({ usage }) => Console.log(` [${usage.totalTokens} tokens]`)),
  Match.tag("Call", ({ name, input }) => Console.log(`> ${name} ${JSON.stringify(input)}`)),
  Match.orElse(() => Effect.void),
)

const ask = (question: string) =>
  Effect.promise(() => {
    const terminal = createInterface(process.stdin, process.stdout)
    return terminal.question(question).finally(() => terminal.close())
  })

const program = Effect.gen(function* () {
  const [agents, harness] = yield* Effect.all([Agents, Harness])
  yield* Effect.catchTag(agents.get("lead"), "AgentNotFound", () => agents.start({ goal: "Release 1.2", name: "lead" }))
  // Gives whether a call was answered, so that the run should go on. That could as well be tomorrow, in another process.
  const run = Stream.runForEach(harness.stream("lead", options), show).pipe(
    Effect.as(false),
    Effect.catchTag(
      "RunStopped",
      Effect.fn(function* ({ agent, reason, message }) {
        if (reason._tag !== "CallsLeftToYou") return yield* Effect.as(Console.log(message), false)
        for (const { id, name, input } of reason.calls) {
          const answer = yield* ask(`Allow ${name} ${JSON.stringify(input)}? Say yes, or why not: `)
          yield* answer === "yes" ? harness.approve(agent, id) : harness.deny(agent, id, answer)
        }
        return true
      }),
    ),
  )
  yield* Effect.repeat(run, { while: (goesOn) => goesOn })
})

const base = Layer.mergeAll(Agents.layer({ repo: process.argv[2] ?? "." }), Archivist.layer)
const harness = Layer.provideMerge(Harness.layer, Layer.provide(base, [GitRunner.layer, RecordingSink.layer()]))
await Effect.runPromise(Effect.provide(program, [Layer.provideMerge(layerDelegationToolkit, harness), tools, model]))
