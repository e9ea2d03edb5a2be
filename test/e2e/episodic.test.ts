import { join } from "node:path"
import * as Effect from "effect/Effect"
import { EpisodicStore } from "forkleaf/archivist"
import { expect, it } from "vitest"
import { slow } from "../support/effort.ts"
import { root, sandbox } from "../support/sandbox.ts"

const recorder = `
  import * as Effect from "effect/Effect"
  import { EpisodicStore } from "forkleaf/archivist"
  const [root, role] = process.argv.slice(1)
  await Effect.runPromise(Effect.gen(function* () {
    const store = yield* EpisodicStore
    for (let n = 0; n < 250; n++) yield* store.recordTurn({ sessionId: "team/shared", role, content: String(n) })
  }).pipe(Effect.provide(EpisodicStore.layer({ root }))))`

const upTo = (length) => Array.from({ length }, (_, n) => n)

it("four processes recording 250 turns each into one session leave 1,000, numbered without a gap", slow, async () => {
  const { home, startNode } = sandbox()
  const writers = ["a", "b", "c", "d"]
  const runs = writers.map((role) => startNode(["--input-type=module", "-e", recorder, home, role], { cwd: root }).done)
  for (const run of await Promise.all(runs)) expect(run).toMatchObject({ code: 0, stderr: "" })

  const entries = await EpisodicStore.use((store) => store.sessionEntries("team/shared")).pipe(
    Effect.provide(EpisodicStore.layer({ root: home })),
    Effect.runPromise,
  )
  expect(entries.map(({ seq }) => seq)).toEqual(upTo(1000))
  for (const writer of writers) {
    expect(entries.filter(({ role }) => role === writer).map(({ content }) => Number(content))).toEqual(upTo(250))
  }
})

it("archives a per-turn store's folder, without its tool turns", async () => {
  const { json } = sandbox()
  const store = join(root, "packages/archivist/test/fixtures/forkleaf-0.1")
  expect(await json(["archive", store])).toMatchObject({ added: 5, failed: 0 })
  const { turns } = await json(["show", "trip-planning_01"])
  expect(turns.map(({ role }) => role)).toEqual(["system", "user", "assistant", "assistant", "assistant"])
})
