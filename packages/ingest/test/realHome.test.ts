// What seven real apps wrote while they talked to a scripted model. It is other people's wording, so it is not in here.
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Ingest } from "forkleaf/ingest"
import { MemoryTree } from "forkleaf/memory-tree"
import { dataDir, tempDir } from "../../../test/support/sandbox.ts"
import { intoMemory, said, stored, sync } from "./support.ts"

const copyOfHome = () => {
  const home = tempDir()
  cpSync(join(dataDir!, "agents/home"), home, { recursive: true })
  return home
}

/** How many lines a file grows by. */
const STEP = 25

const times = (texts, words) => texts.filter((text) => text.includes(words)).length

describe.skipIf(dataDir === undefined)("a home that real apps wrote", () => {
  it.effect("gives what was said in each app once, without the noise, and then nothing new", () =>
    Effect.gen(function* () {
      const home = copyOfHome()
      expect(yield* sync(home)).toMatchObject({ failures: [] })
      const all = yield* stored
      expect(JSON.stringify(all.map(({ turns, title }) => [turns, title]))).not.toMatch(
        /INJECTED-|PRIVATE:|COMPACTED:|TOOL-OUTPUT|shell-noise/,
      )
      // How many sessions had the first exchange, and how many forks then said "plum". A fork must not repeat the first.
      const counts = {
        "claude-code": [3, 1],
        codex: [1, 1],
        "gemini-cli": [1, 0],
        "qwen-code": [1, 0],
        "copilot-cli": [1, 0],
        pi: [1, 1],
        opencode: [1, 1],
      }
      for (const [app, [vat, plum]] of Object.entries(counts)) {
        const texts = all.flatMap(({ source, turns }) => (source === app ? turns.map(({ content }) => content) : []))
        const found = ["Note the VAT rate", "The rate is 19 percent", "Here it is: plum"].map((words) =>
          times(texts, words),
        )
        expect(found, app).toEqual([vat, vat, plum])
      }
      expect(yield* sync(home)).toMatchObject({ changedFiles: 0 })
    }).pipe(Effect.provide(intoMemory())),
  )

  it.effect("gives the same through hooks while each file grows, but for turns that were later rewound", () =>
    Effect.gen(function* () {
      const home = copyOfHome()
      const whole = yield* MemoryTree.inNamespace("whole")(Effect.andThen(sync(home), said))
      const names = readdirSync(home, { recursive: true, encoding: "utf8" })
      for (const name of names.filter((each) => each.endsWith(".jsonl")).sort()) {
        const lines = readFileSync(join(home, name), "utf8").split(/^/m)
        for (let count = 1; count < lines.length + STEP; count += STEP) {
          writeFileSync(join(home, name), lines.slice(0, count).join(""))
          yield* Ingest.use((ingest) => ingest.syncSession(join(home, name), { onEvent: () => Effect.void }))
        }
      }
      yield* sync(home)
      const notRewound = (dialogs) =>
        Object.entries<Array<string>>(dialogs).map(([id, texts]) => [
          id,
          texts.filter((text) => !text.includes("wrong.")),
        ])
      expect(Object.fromEntries(notRewound(yield* said))).toEqual(Object.fromEntries(notRewound(whole)))
    }).pipe(Effect.provide(intoMemory())),
  )

  it.effect("gives nothing once their folder is excluded", () =>
    Effect.gen(function* () {
      yield* MemoryTree.use((memory) => memory.exclude("/home/user/shop"))
      yield* sync(copyOfHome())
      expect(yield* said).toEqual({})
    }).pipe(Effect.provide(intoMemory())),
  )
})
