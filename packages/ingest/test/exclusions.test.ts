import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { Ingest } from "forkleaf/ingest"
import { MemoryTree } from "forkleaf/memory-tree"
import { claudeSession, save } from "../../../test/e2e/sessions.ts"
import { tempDir } from "../../../test/support/sandbox.ts"
import { archive, intoMemory, said, sync } from "./support.ts"

const sessionIn = (home, id, folder) =>
  save(join(home, `.claude/projects/-x/${id}.jsonl`), claudeSession(id, ["heron"], { cwd: join(home, folder) }))

it.effect("sync and hook leave out an excluded folder or project, until the rule is taken back", () =>
  Effect.gen(function* () {
    const home = tempDir()
    const memory = yield* MemoryTree
    execFileSync("git", ["init", "-q", join(home, "clone")])
    execFileSync("git", ["-C", join(home, "clone"), "remote", "add", "origin", "git@example.com:me/taxes.git"])
    yield* memory.exclude(join(home, "diary"))
    yield* memory.exclude("https://example.com/me/taxes")

    const hooked = sessionIn(home, "a", "diary/2025")
    sessionIn(home, "b", "clone")
    sessionIn(home, "c", "diary-app")
    expect(yield* Ingest.use((ingest) => ingest.syncSession(hooked))).toMatchObject({ excluded: 1 })
    expect(yield* sync(home, { keepFootprint: false })).toMatchObject({ excluded: 1, statuses: { added: 1 } })
    expect(Object.keys(yield* said)).toEqual(["c"])

    yield* memory.unexclude(join(home, "diary"))
    yield* sync(home)
    expect(Object.keys(yield* said).sort()).toEqual(["a", "c"])
  }).pipe(Effect.provide(intoMemory())),
)

it.effect("archive stores what it is given, whatever the rules say", () =>
  Effect.gen(function* () {
    const home = tempDir()
    yield* MemoryTree.use((memory) => memory.exclude(home))
    expect(yield* archive([sessionIn(home, "a", "diary")])).toMatchObject({ excluded: 0, statuses: { added: 1 } })
  }).pipe(Effect.provide(intoMemory())),
)
