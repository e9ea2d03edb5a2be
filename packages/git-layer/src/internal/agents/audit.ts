import * as Effect from "effect/Effect"
import { type DialogOptions, type Layout, pairToolCalls } from "forkleaf/core"
import { ancestorsOf, dialogPaths, parseEntryPath } from "#core/rules"
import { type Agent, type Branch, isAgent, isLive, LIVE, listBranches, RETIRED } from "../repo/branches.ts"
import { entrySubject, subjectOf } from "../repo/commitMessages.ts"
import { type DispatchCommit, findDispatch, listChanges } from "../repo/commits.ts"
import { layoutAt, listFiles, pathsOf, type TreeFile } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { readTranscript } from "./context.ts"
import { isKeeperChild } from "./dispatch.ts"

/** One thing that `audit` found wrong with an agent's branch. */
export interface Finding {
  readonly kind: "inherited-dialog" | "no-dispatch-commit" | "result-without-call" | "malformed-entry"
  readonly agent: string
  readonly paths: ReadonlyArray<string>
  readonly message: string
}

interface Child {
  readonly agent: Agent
  readonly dispatch: DispatchCommit
  readonly layout: Layout
  readonly dialog: ReadonlyArray<TreeFile>
}

/** The dialog that a child was born with, got by a merge, or has as an exact copy of an ancestor's entry. */
const foreignDialog = Effect.fnUntraced(function* (repo: Repository, child: Child, all: ReadonlyArray<Branch>) {
  const { agent, dispatch, layout, dialog } = child
  const log = yield* listChanges(repo, agent.commit, dispatch.parents, dialogPaths(layout))
  const writerOf = new Map(log.flatMap((commit) => commit.changes.map(({ path }) => [path, commit] as const)))
  const foreign: Array<TreeFile> = []
  const unexplained: Array<TreeFile> = []
  for (const file of dialog) {
    const writer = writerOf.get(file.path)
    if (writer === undefined || writer.parents.length > 1) foreign.push(file)
    else if (parseEntryPath(file.path, layout) && subjectOf(writer.message) !== entrySubject(agent.id, file.path)) {
      unexplained.push(file)
    }
  }
  const ancestors = unexplained.length === 0 ? [] : all.filter(({ id = "" }) => ancestorsOf(agent.id).includes(id))
  const theirs = yield* Effect.forEach(ancestors, ({ commit }) => listFiles(repo, commit, dialogPaths(layout)))
  const copies = new Set(theirs.flat().map(({ path, id }) => `${id} ${path}`))
  return pathsOf([...foreign, ...unexplained.filter(({ path, id }) => copies.has(`${id} ${path}`))])
})

const auditBranch = Effect.fnUntraced(function* (
  repo: Repository,
  branch: Branch,
  all: ReadonlyArray<Branch>,
  options: DialogOptions,
) {
  const findings: Array<Finding> = []
  const agent = branch.ref.slice(LIVE.length)
  const report = (kind: Finding["kind"], paths: ReadonlyArray<string>, message: string) =>
    findings.push({ kind, agent, paths, message })

  const dispatch = isAgent(branch) ? yield* findDispatch(repo, branch) : undefined
  if (dispatch === undefined) report("no-dispatch-commit", [], "It has no dispatch commit, so nothing pruned it.")
  if (!isAgent(branch)) return findings

  const layout = yield* layoutAt(repo, branch.commit)
  const dialog = yield* listFiles(repo, branch.commit, dialogPaths(layout))
  if (dispatch !== undefined && ancestorsOf(agent).length > 0 && !isKeeperChild(dispatch, options)) {
    const paths = yield* foreignDialog(repo, { agent: branch, dispatch, layout, dialog }, all)
    if (paths.length > 0) report("inherited-dialog", paths, "It holds dialog that is another agent's.")
  }

  const { transcript, malformed } = yield* readTranscript(repo, dialog, layout)
  const { orphans } = pairToolCalls(transcript.map(({ entry }) => entry))
  const paths = [...new Set(orphans.flatMap(({ at }) => transcript[at]?.path ?? []))]
  if (paths.length > 0) report("result-without-call", paths, "It has tool results that answer no call.")
  for (const { path, message } of malformed) report("malformed-entry", [path], message)
  return findings
})

export const audit = Effect.fn("Agents.audit")(function* (repo: Repository, options: DialogOptions) {
  const all = yield* listBranches(repo, LIVE, RETIRED)
  const each = (branch: Branch) => auditBranch(repo, branch, all, options)
  return (yield* Effect.forEach(all.filter(isLive), each, { concurrency: 8 })).flat()
})
