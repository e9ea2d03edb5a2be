import { mkdirSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { slow } from "../support/effort.ts"
import { root, sandbox } from "../support/sandbox.ts"
import { claudeSession, codexSession, save } from "./sessions.ts"

const program = `
  import { Effect, Layer } from "effect"
  import { Archivist, RecordingSink } from "forkleaf/archivist"
  import { GitRunner } from "forkleaf/git-layer"
  import { Ingest, Ledger } from "forkleaf/ingest"

  const layer = Ingest.layer.pipe(
    Layer.provide([Archivist.layer, Ledger.layerMemory, GitRunner.layer]),
    Layer.provideMerge(RecordingSink.layer()),
  )
  const leaves = await Ingest.use((ingest) => ingest.sync()).pipe(
    Effect.andThen(RecordingSink.use((sink) => sink.leaves)),
    Effect.provide(layer),
    Effect.runPromise,
  )
  for (const { markdown } of leaves) process.stdout.write(markdown)`

it("a program outside the checkout syncs a home into a RecordingSink", slow, async () => {
  const { home, startNode } = sandbox()
  save(join(home, ".claude/projects/-shop/a.jsonl"), claudeSession("a", ["heron"]))
  save(join(home, ".codex/sessions/b.jsonl"), codexSession("b", "egret"))
  mkdirSync(join(home, "node_modules"))
  symlinkSync(root, join(home, "node_modules/forkleaf"))
  symlinkSync(join(root, "node_modules/effect"), join(home, "node_modules/effect"))
  expect(await startNode([save(join(home, "program.mjs"), program)]).done).toEqual({
    code: 0,
    stdout: "## user\nheron\n## user\negret\n",
    stderr: "",
  })
})

it("the command prints what the library logs as one plain line on stderr", async () => {
  const { home, forkleaf } = sandbox()
  save(join(home, "a.jsonl"), claudeSession("a", ["heron", "egret"]).replace("\n", "\n{ not JSON\n"))
  const { stdout, stderr } = await forkleaf(["archive", "a.jsonl", "--json"])
  expect(JSON.parse(stdout)).toMatchObject({ added: 1 })
  expect(stderr).toMatch(/^warning: a\.jsonl[^\n]+\n$/)
})
