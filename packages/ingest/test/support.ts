import { execFileSync } from "node:child_process"
import { mkdirSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import { Archivist } from "forkleaf/archivist"
import { GitRunner } from "forkleaf/git-layer"
import { Ingest, Ledger } from "forkleaf/ingest"
import { MemoryTree } from "forkleaf/memory-tree"
import { claudeSession, save } from "../../../test/e2e/sessions.ts"

/** `Ingest` into a memory with no file. `more` may hold another `GitRunner` or a `FileReader`. */
export const intoMemory = (more: Layer.Layer<never> = Layer.empty, memory = MemoryTree.layerMemory()) =>
  Ingest.layer.pipe(
    Layer.provide(more),
    Layer.provideMerge([Archivist.layer, Ledger.layer, GitRunner.layer]),
    Layer.provideMerge(memory),
  )

export const archive = (paths, options?) => Ingest.use((ingest) => ingest.archive(paths, options))
export const sync = (home, options?) => Ingest.use((ingest) => ingest.sync({ home, ...options }))

export const stored = MemoryTree.use((memory) => Stream.runCollect(memory.export))

/** The words of each stored session, by its id. */
export const said = Effect.map(stored, (all) =>
  Object.fromEntries(
    all.filter(({ rules }) => !rules).map(({ sessionId, turns }) => [sessionId, turns.map(({ content }) => content)]),
  ),
)

export const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
    cwd,
    env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" },
  })

export const repositoryAt = (folder, origin?) => {
  mkdirSync(folder, { recursive: true })
  git(folder, "init", "-q")
  git(folder, "commit", "-q", "--allow-empty", "-m", "Start")
  if (origin) git(folder, "remote", "add", "origin", origin)
  return folder
}

/** The file of a Claude Code session that ran in a folder below `home`. */
export const sessionIn = (home, id, folder, contents: Array<unknown> = ["heron"], fields = {}) =>
  save(
    join(home, `.claude/projects/-x/${id}.jsonl`),
    claudeSession(id, contents, { cwd: join(home, folder), ...fields }),
  )
