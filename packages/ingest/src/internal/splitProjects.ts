// Earlier releases began a new project when a repository gained or changed its origin, or lost a worktree. Git can tell what
// each project's folder belongs to now, even if the apps have deleted the sessions' files since.
import { existsSync } from "node:fs"
import { basename, dirname, isAbsolute, join } from "node:path"
import * as Effect from "effect/Effect"
import { Archivist } from "forkleaf/archivist"
import { findPlace } from "forkleaf/git-layer"
import { Ledger } from "../Ledger.ts"

/** A repository is renamed or handed over, seldom both. Any other may just have had the same path on another machine. */
const mayHaveBecome = (project: string, origin: string): boolean =>
  dirname(project) === dirname(origin) || basename(project) === basename(origin)

/** Tells the memory where the latest session of each project ran, by which it joins those that are one. */
export const joinSplitProjects = Effect.gen(function* () {
  const archivist = yield* Archivist
  for (const { sessionId, project, cwd } of yield* Ledger.use((ledger) => ledger.latestByProject)) {
    const isFolder = isAbsolute(project)
    const folder = isFolder ? project : cwd
    if (folder === undefined || !(isFolder || existsSync(join(folder, ".git")))) continue
    // If git gives no answer, the project is joined when one of its files is next read.
    const place = yield* Effect.orElseSucceed(findPlace({ cwd: folder }), () => undefined)
    if (place?.repository === undefined || !(isFolder || mayHaveBecome(project, place.project))) continue
    yield* archivist.archiveConversation({ sessionId, turns: [], places: [place] })
  }
})
