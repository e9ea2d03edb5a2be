import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { InvalidRequest, listed, type Paths } from "../errors.ts"
import { decodeInput, optionalSwitch, optionalText } from "../input.ts"
import { type Branch, HEADS, listBranches, pickAgent } from "../repo/branches.ts"
import { checksOf } from "../repo/checks.ts"
import { compactionMessage, isPlainMessage, transferMessage } from "../repo/commitMessages.ts"
import type { Repository } from "../repo/repository.ts"
import { recoverAbandoned } from "../writing/recovery.ts"
import { afterRecovery, asWriterOf, commitOn, type CommitOptions } from "../writing/writer.ts"
import { enterInLedger, type Offer, otherSideOf, planTransfer, readOffer, sourceOf } from "./exchange.ts"
import { branchToCreate } from "./newBranch.ts"

/** Where a transfer goes, and how it lands. */
export interface TransferOptions {
  /** A branch, or an agent's id or name. The default is the parent. */
  readonly into?: string | undefined
  /** Brings the work as it was at this commit of the agent's: the `commit` of a reviewed `diff`. */
  readonly at?: string | undefined
  /** The commit's message. The trailer that names the source is added to it. */
  readonly message?: string | undefined
  /** Makes the branch `into`, from the newest commit of the project that the agent has. */
  readonly createBranch?: boolean | undefined
  /** Commits with `git commit`, so that the repository's hooks run and the commit is signed if it asks for that. */
  readonly verify?: boolean | undefined
}

/** What a transfer brought. */
export interface Transferred {
  /** `null` if there was nothing new. */
  readonly commit: string | null
  readonly paths: ReadonlyArray<string>
  /** Work that stayed behind. */
  readonly leftOut: ReadonlyArray<string>
  /** The hooks, and `signing`, that a branch of the project asks for and this commit went without. Absent if none. */
  readonly skipped?: ReadonlyArray<string>
}

/** The agent and the target both changed `paths`. Nothing was changed. */
export class TransferConflict extends Data.TaggedError("TransferConflict")<{
  readonly agent: string
  readonly into: string
  readonly paths: Paths
  /** Those of `paths` in which the work builds on commits of the project that the target lacks. */
  readonly needsCommits?: Paths
}> {
  override get message(): string {
    const { agent, into, paths, needsCommits } = this
    const what = `The work of ${agent} conflicts with ${into} in ${listed(paths)}. Nothing was changed.`
    const how = "Update the agent from that branch, settle those files (a compactor renames them), and transfer again."
    if (needsCommits === undefined) return `${what} ${how}`
    return `${what} In ${listed(needsCommits)} it builds on commits that are not the agent's and that ${into} lacks: merge those into ${into} first, if they belong there. Otherwise: ${how}`
  }
}

/** The files at `paths` still hold the conflict markers that `update` committed. */
export class UnresolvedConflicts extends Data.TaggedError("UnresolvedConflicts")<{
  readonly agent: string
  readonly paths: Paths
}> {
  override get message(): string {
    return `${this.agent} still has conflict markers in ${listed(this.paths)}. Edit those files, commit them, and transfer again.`
  }
}

const land = Effect.fnUntraced(function* (
  repo: Repository,
  offer: Offer,
  target: Branch,
  options: CommitOptions & Pick<TransferOptions, "message">,
) {
  const { id } = offer.agent
  const { edits, paths, conflicts, marked, leftOut, merged } = yield* planTransfer(repo, offer, target)
  if (conflicts.length > 0) {
    const needsCommits = conflicts.filter((path) => merged?.base.withheld.includes(path))
    const into = sourceOf(target).name
    return yield* new TransferConflict({
      agent: id,
      into,
      paths: conflicts,
      ...(needsCommits.length > 0 && { needsCommits }),
    })
  }
  if (marked.length > 0) return yield* new UnresolvedConflicts({ agent: id, paths: marked })
  if (edits.length === 0) return { commit: null, paths, leftOut }

  // Read first, so that nothing can fail once the commit has landed.
  const skipped = options.verify || target.id !== undefined ? [] : yield* checksOf(repo, target.worktree ?? repo.home)
  if (merged !== undefined) yield* enterInLedger(repo, merged, target)
  const printMessage = merged === undefined ? compactionMessage : transferMessage
  const commit = yield* commitOn(repo, target, edits, printMessage(sourceOf(offer.agent), options.message), options)
  return { commit, paths, leftOut, ...(skipped.length > 0 && { skipped }) }
})

const TransferInput = Schema.Struct({
  into: optionalText,
  at: optionalText,
  message: optionalText,
  createBranch: optionalSwitch,
  verify: optionalSwitch,
})

export const transfer = Effect.fn("Agents.transfer")(function* (repo: Repository, wanted: string, given: unknown) {
  const { into, at, message, createBranch, verify } = yield* decodeInput(
    TransferInput,
    "the options of transfer",
    given,
  )
  if (message !== undefined && !isPlainMessage(message)) {
    return yield* new InvalidRequest({
      message: "The message is empty, or has a line that only forkleaf may write. Reword it.",
    })
  }
  // An unfinished write would make the agent's worktree look changed.
  yield* recoverAbandoned(repo)
  const branches = yield* listBranches(repo, HEADS)
  const agent = yield* pickAgent(repo, branches, wanted)
  const { branch, isNew } = createBranch
    ? yield* branchToCreate(repo, branches, agent, into)
    : { branch: yield* otherSideOf(repo, branches, agent, into), isNew: false }
  const offer = yield* readOffer(repo, agent, at)
  const landOn = (target: Branch) => land(repo, offer, target, { message, verify, isNew })
  const transferred: Transferred = yield* isNew
    ? afterRecovery(repo, branch.ref, landOn(branch))
    : asWriterOf(repo, branch, landOn)
  return transferred
})
