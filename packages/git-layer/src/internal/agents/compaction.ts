import * as Effect from "effect/Effect"
import type { Layout } from "forkleaf/core"
import { type DialogFiles, dialogPaths, isWithin, planCompaction } from "#core/rules"
import type { Agent, Branch } from "../repo/branches.ts"
import { sourcePattern, sourcesOf } from "../repo/commitMessages.ts"
import { type DispatchCommit, listChanges, listCommits } from "../repo/commits.ts"
import { diffTrees, layoutAt, listFiles, pathsOf, type Read, type TreeFile } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { deleting } from "../writing/writeCommits.ts"
import { readTranscript } from "./transcripts.ts"

const byPath = (files: ReadonlyArray<TreeFile>): DialogFiles => new Map(files.map(({ path, id }) => [path, id]))

/** The work files that an agent has changed since its birth. */
export const ownWork = (repo: Repository, birth: string, tip: string, layout: Layout): Read<ReadonlyArray<string>> =>
  Effect.map(diffTrees(repo, birth, tip), (changes) =>
    pathsOf(changes).filter((path) => !isWithin(path, repo.ownPaths(layout))),
  )

/** Reads what `planCompaction` needs, and gives its plan with the edits that carry it out. */
export const prepareCompaction = Effect.fnUntraced(function* (
  repo: Repository,
  compactor: Agent,
  dispatch: DispatchCommit,
  parent: Branch,
) {
  const layout = yield* layoutAt(repo, compactor.commit)
  const dialogAt = (commit: string) => listFiles(repo, commit, dialogPaths(layout))
  const sinceFork = [parent.commit, `^${dispatch.commit}`]
  const [lastTransfer] = yield* listCommits(repo, sinceFork, ["-1", `--grep=${sourcePattern(compactor.id)}`])
  const landedAt = sourcesOf(lastTransfer?.message ?? "")[0]?.commit ?? dispatch.commit
  const log = yield* listChanges(repo, parent.commit, [dispatch.commit], dialogPaths(layout))
  const [own, parents] = [yield* dialogAt(compactor.commit), yield* dialogAt(parent.commit)]
  const plan = planCompaction({
    layout,
    born: byPath(yield* dialogAt(dispatch.commit)),
    landed: byPath(yield* dialogAt(landedAt)),
    compactor: byPath(own),
    parent: byPath(parents),
    touched: new Set(log.flatMap(({ changes }) => pathsOf(changes))),
    transcript: (yield* readTranscript(repo, parents, layout)).transcript,
  })
  const summaries = own
    .filter(({ path }) => plan.write.includes(path))
    .map(({ path, ...version }) => ({ path, version }))
  return {
    edits: [...deleting(plan.remove), ...summaries],
    paths: [...plan.remove, ...plan.write],
    // In a parent of the other layout, a summary would land among the project's files.
    conflicts: (yield* layoutAt(repo, parent.commit)) === layout ? plan.conflicts : plan.write,
    leftOut: [...plan.leftOut, ...(yield* ownWork(repo, dispatch.commit, compactor.commit, layout))],
  }
})
