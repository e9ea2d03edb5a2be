import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Order from "effect/Order"
import type { DialogOptions } from "forkleaf/core"
import { parseEntryPath } from "#core/context/entryFile"
import { pairToolCalls } from "#core/context/pairing"
import { dialogPaths } from "#core/dialog"
import { ancestorsOf } from "#core/family/agentId"
import { type AgentCommits, withCommits, withDialogChanges } from "../../repo/agentCommits.ts"
import {
  type Agent,
  type Branch,
  isAgent,
  isLive,
  isOwnRecord,
  listBranches,
  LIVE,
  RETIRED,
} from "../../repo/branches.ts"
import { entrySubject, subjectOf } from "../../repo/commitMessages.ts"
import { type CommitChanges, isMerge } from "../../repo/commits.ts"
import { type AgentHeader, withHeaders } from "../../repo/lookUp.ts"
import { listFiles, listFilesOfTrees, pathsOf, type TreeFile } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"
import { isKeeperChild } from "../record/keepers.ts"
import { AGENTS_AT_ONCE, readTranscripts, type Transcript } from "../record/transcripts.ts"

/** One thing that `audit` found wrong with an agent. */
export interface Finding {
  readonly kind: "inherited-dialog" | "no-dispatch-commit" | "result-without-call" | "malformed-entry"
  readonly agent: string
  readonly paths: ReadonlyArray<string>
  readonly message: string
}

/** One agent with all that its audit reads. */
interface Subject extends Agent, AgentHeader, AgentCommits {
  readonly dialog: ReadonlyArray<TreeFile>
  /** The dialog on a branch that should have none, as after `git add --force`. */
  readonly inWork: ReadonlyArray<TreeFile>
}

/** The dialog that a child was born with, got by a merge, or has as an exact copy of an ancestor's entry. */
const foreignDialog = Effect.fnUntraced(function* (
  repo: Repository,
  { id, layout, dialog }: Subject,
  log: ReadonlyArray<CommitChanges>,
  all: ReadonlyArray<Branch>,
) {
  const writerOf = new Map(log.flatMap((commit) => commit.changes.map(({ path }) => [path, commit] as const)))
  const foreign: Array<TreeFile> = []
  const unexplained: Array<TreeFile> = []
  for (const file of dialog) {
    const writer = writerOf.get(file.path)
    if (writer === undefined || isMerge(writer)) foreign.push(file)
    else if (parseEntryPath(file.path, layout) && subjectOf(writer.message) !== entrySubject(id, file.path)) {
      unexplained.push(file)
    }
  }
  const ancestors =
    unexplained.length === 0 ? [] : all.filter(isAgent).filter((one) => ancestorsOf(id).includes(one.id))
  const theirs = yield* Effect.forEach(ancestors, ({ record }) => listFiles(repo, record.commit, dialogPaths(layout)))
  const copies = new Set(theirs.flat().map((file) => `${file.id} ${file.path}`))
  return pathsOf([...foreign, ...unexplained.filter((file) => copies.has(`${file.id} ${file.path}`))])
})

const noDispatch = (agent: string): Finding => ({
  kind: "no-dispatch-commit",
  agent,
  paths: [],
  message:
    "It has no dispatch commit. Either its record was not fetched, or it was made by hand and nothing pruned it.",
})

const findingsOf = (
  { id, dispatch, inWork }: Subject,
  foreign: ReadonlyArray<string>,
  { transcript, malformed }: Transcript,
) => {
  const findings: Array<Finding> = dispatch === undefined ? [noDispatch(id)] : []
  const report = (kind: Finding["kind"], paths: ReadonlyArray<string>, message: string) => {
    if (paths.length > 0) findings.push({ kind, agent: id, paths, message })
  }
  const { orphans } = pairToolCalls(transcript.map(({ entry }) => entry))
  const withOrphans = [...new Set(orphans.flatMap(({ at }) => transcript[at]?.path ?? []))]
  report("inherited-dialog", foreign, "It holds dialog that is another agent's.")
  report("inherited-dialog", pathsOf(inWork), "Its branch holds dialog, which a push would publish.")
  report("result-without-call", withOrphans, "It has tool results that answer no call.")
  for (const { path, message } of malformed) report("malformed-entry", [path], message)
  return findings
}

/** Audits agents of one layout together. */
const auditSome = Effect.fnUntraced(function* (
  repo: Repository,
  agents: Arr.NonEmptyReadonlyArray<Agent & AgentHeader & AgentCommits>,
  all: ReadonlyArray<Branch>,
  options: DialogOptions,
) {
  const { layout } = agents[0]
  const treeOf = ({ commits }: AgentCommits) => commits.at(-1)?.tree ?? ""
  const workOf = (agent: Agent) => (isOwnRecord(agent) ? undefined : agent.head?.tree)
  const trees = agents.flatMap((agent) => [treeOf(agent), workOf(agent) ?? []].flat())
  const filesOf = yield* listFilesOfTrees(repo, trees, dialogPaths(layout))
  const subjects = agents.map((agent): Subject => ({
    ...agent,
    dialog: filesOf(treeOf(agent)),
    inWork: filesOf(workOf(agent)),
  }))
  const transcripts = yield* readTranscripts(
    repo,
    subjects.map(({ dialog }) => ({ layout, files: dialog })),
  )
  const pruned = subjects.filter(
    ({ id, dispatch }) => dispatch && ancestorsOf(id).length > 0 && !isKeeperChild(dispatch, options),
  )
  const log = yield* withDialogChanges(
    repo,
    pruned.flatMap(({ commits }) => commits),
    dialogPaths(layout),
  )
  const logged = new Map(log.map((commit) => [commit.commit, commit]))

  const findings: Array<Finding> = []
  for (const [subject, transcript] of Arr.zip(subjects, transcripts)) {
    const own = subject.commits.flatMap(({ commit }) => logged.get(commit) ?? [])
    const foreign = pruned.includes(subject) ? yield* foreignDialog(repo, subject, own, all) : []
    findings.push(...findingsOf(subject, foreign, transcript))
  }
  return findings
})

export const audit = Effect.fn("Agents.audit")(function* (repo: Repository, options: DialogOptions) {
  const all = yield* listBranches(repo, LIVE, RETIRED)
  const live = all.filter(isLive)
  const agents = yield* withCommits(repo, yield* withHeaders(repo, live.filter(isAgent)))
  const byLayout = Object.values(Arr.groupBy(agents, ({ layout }) => layout))
  const batches = byLayout.flatMap((alike) => Arr.chunksOf(alike, AGENTS_AT_ONCE))
  const findings = yield* Effect.forEach(batches, (some) => auditSome(repo, some, all, options))
  const misnamed = live.filter((branch) => !isAgent(branch)).map(({ ref }) => noDispatch(ref.slice(LIVE.length)))
  return Arr.sortWith([...findings.flat(), ...misnamed], ({ agent }) => agent, Order.String)
})
