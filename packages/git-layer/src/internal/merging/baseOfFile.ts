// Carries out what `crossings.ts` has decided, with three-way merges of single files.
import * as Effect from "effect/Effect"
import { workSourcesOf } from "../repo/commitMessages.ts"
import { diffTrees, isSame, outside } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import type { Crossing, Meeting, Patch } from "./crossings.ts"
import { type FileHistory, keyOf } from "./fileHistories.ts"
import type { Graph } from "./lines.ts"
import { type Maybe, mergeFile } from "./mergeFile.ts"

/** What the two versions have in common, on top of `base`. Where they conflict, that is what was `sent`. */
const inCommon = Effect.fnUntraced(function* (repo: Repository, base: Maybe, received: Maybe, sent: Maybe) {
  const both = yield* mergeFile(repo, base, received, sent)
  // Seen from their union, each side has taken out what only the other has.
  const { version } = yield* mergeFile(repo, both.version, sent, received)
  return { version, hasConflicts: both.hasConflicts }
})

/** Whether the receiving commit either took or rewrote each line that was sent. */
const answersAll = Effect.fnUntraced(function* (repo: Repository, base: Maybe, { sent, receipt }: Meeting) {
  const unedited = yield* mergeFile(repo, base, sent, receipt.before)
  const { version } = yield* mergeFile(repo, receipt.before, receipt.after, unedited.version)
  return isSame(version, receipt.after)
})

const afterMeeting = Effect.fnUntraced(function* (repo: Repository, base: Maybe, meeting: Meeting) {
  const { receipt, conflicts, receivedSince = [] } = meeting
  // An old version of the agent's lacks what came later, and that is no sign that the agent took it out.
  let { sent } = meeting
  for (const { before, after } of receivedSince) sent = (yield* mergeFile(repo, before, sent, after)).version
  const { version, hasConflicts } = yield* inCommon(repo, base, receipt.after, sent)
  if (!hasConflicts || conflicts === "settled") return version
  return conflicts === "edited" && (yield* answersAll(repo, base, meeting)) ? version : base
})

/** For each commit that names a source: the files in which the source differs from it. */
export type Sources = ReadonlyMap<string, ReadonlyMap<string, Maybe>>

const takesFromSource = ({ why, step }: Pick<Patch, "why" | "step">): boolean =>
  why === "rewritten" || (why === "borrowed" && step.commit.borrowedBy === "update")

/** A person may have amended the commit, so it is believed only as far as its source agrees. */
const afterPatch = Effect.fnUntraced(function* (
  repo: Repository,
  base: Maybe,
  { why, step }: Patch,
  path: string,
  sources: Sources,
) {
  if (why === "reverted") return (yield* mergeFile(repo, step.before, step.after, base)).version
  let { after } = step
  if (takesFromSource({ why, step })) {
    const differences = sources.get(step.commit.commit)
    if (differences === undefined) return base
    const agreed = yield* inCommon(repo, step.before, after, differences.has(path) ? differences.get(path) : after)
    if (agreed.hasConflicts && why === "borrowed") return base
    after = agreed.version
  }
  return (yield* mergeFile(repo, step.before, base, after)).version
})

export const readSources = Effect.fnUntraced(function* (
  repo: Repository,
  graph: Graph,
  crossings: ReadonlyArray<Crossing>,
  skipped: ReadonlyArray<string>,
) {
  const sources = new Map<string, ReadonlyMap<string, Maybe>>()
  for (const crossing of crossings) {
    if (crossing._tag !== "Patch" || !takesFromSource(crossing)) continue
    const { commit, message } = crossing.step.commit
    const source = workSourcesOf(message).at(-1)?.commit ?? ""
    // A source outside the graph is one that both sides have, or that this clone lacks.
    if (sources.has(commit) || !graph.has(source)) continue
    const differences = yield* diffTrees(repo, commit, source, [], outside(skipped))
    sources.set(commit, new Map(differences.map(({ bytes, after }) => [keyOf(bytes), after])))
  }
  const all: Sources = sources
  return all
})

/** One file's base: its version at the `start`, after each of its crossings. */
export const baseOfFile = Effect.fnUntraced(function* (
  repo: Repository,
  start: Maybe,
  { bytes }: FileHistory,
  crossings: ReadonlyArray<Crossing>,
  sources: Sources,
) {
  // Once the two sides have had the very same file, nothing earlier matters.
  const last = crossings.findLastIndex(
    (one) => one._tag === "Meeting" && !one.receivedSince && isSame(one.sent, one.receipt.after),
  )
  let base = start
  for (const crossing of crossings.slice(Math.max(last, 0))) {
    base = yield* crossing._tag === "Meeting"
      ? afterMeeting(repo, base, crossing)
      : afterPatch(repo, base, crossing, keyOf(bytes), sources)
  }
  return base
})
