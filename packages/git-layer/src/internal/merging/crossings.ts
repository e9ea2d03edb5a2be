// The base of a merge is what the two branches started from, plus all that has crossed between them since. This file
// decides, for one file, what has crossed. It takes no commit's word for more than that commit really changed.
import * as Arr from "effect/Array"
import * as Order from "effect/Order"
import type { Branch } from "../repo/branches.ts"
import { isRevert, subjectOf, updateSubject, workSourcesOf } from "../repo/commitMessages.ts"
import { isSame, type Version } from "../repo/objects.ts"
import { type Copied, findCopied } from "./copies.ts"
import { type FileHistory, type Step, versionAt } from "./fileHistories.ts"
import type { Ledger } from "./ledger.ts"
import type { Likeness } from "./likeness.ts"
import type { Line, LineCommit } from "./lines.ts"

/** Where something happened, as places in the two lines. -1 is before all. */
interface Places {
  readonly agentAt: number
  readonly otherAt: number
}

/** One side received the other's file. The base gains what the two versions have in common. */
export interface Meeting extends Places {
  readonly _tag: "Meeting"
  readonly sender: "agent" | "other"
  readonly sent: Version | undefined
  readonly receipt: Pick<Step, "before" | "after">
  /**
   * What it means if the two versions conflict. `settled`: the receiver saw that conflict, and its version is the
   * answer. `edited`: the same, where the receiving commit changed those very lines. `unrelated`: it is a real one.
   */
  readonly conflicts: "settled" | "edited" | "unrelated"
  /** What the agent received after it sent this, and the base has taken on already. An old transfer was picked, say. */
  readonly receivedSince?: ReadonlyArray<Step>
}

/** A change of one side that the base takes on, so that no merge sees it as that side's. */
export interface Patch extends Places {
  readonly _tag: "Patch"
  readonly why: "reverted" | "rewritten" | "borrowed"
  readonly step: Step
}

export type Crossing = Meeting | Patch

export interface Evidence {
  readonly agent: Branch & { readonly line: Line }
  readonly other: Branch & { readonly line: Line }
  readonly ledger: Ledger
  readonly likeness: Likeness
}

const isUpdate = ({ message, owner }: LineCommit): boolean => subjectOf(message) === updateSubject(owner ?? "")

/** The commits of the receiver's line that say, by a trailer or as a merge, that they took the file. */
const declaredMeetings = (
  sender: Meeting["sender"],
  sendersSteps: ReadonlyArray<Step>,
  receiversLine: Line,
  receiversSteps: ReadonlyArray<Step>,
): ReadonlyArray<Meeting> => {
  const meetings: Array<Meeting> = []
  let lastSent: Step | undefined
  for (const [place, commit] of receiversLine.entries()) {
    const { took } = commit
    const newest = took === undefined ? undefined : sendersSteps.findLast((step) => step.place <= took)
    if (took === undefined || newest === undefined) continue
    const step = receiversSteps.find((candidate) => candidate.place === place)
    // An update settles even the conflicts in which it keeps the agent's file as it is.
    const isSettled = commit.tookDirectly && (isUpdate(commit) || commit.parents.length > 1)
    if (step === undefined && (!isSettled || newest === lastSent)) continue
    lastSent = newest
    const kept = versionAt(receiversSteps, place)
    meetings.push({
      _tag: "Meeting",
      ...(sender === "agent" ? { agentAt: took, otherAt: place } : { agentAt: place, otherAt: took }),
      sender,
      sent: newest.after,
      receipt: step ?? { before: kept, after: kept },
      conflicts: isSettled ? "settled" : "edited",
    })
  }
  return meetings
}

const undeclaredMeeting = (copy: Step, { step, isOwnWork, isAmendedTransfer }: Copied): Meeting => ({
  _tag: "Meeting",
  agentAt: step.place,
  otherAt: copy.place,
  sender: isOwnWork ? "agent" : "other",
  sent: step.after,
  receipt: copy,
  conflicts: isAmendedTransfer ? "edited" : "unrelated",
})

/** A transfer from a commit that the agent has since amended or rebased away. */
const isFromRewritten = ({ message, took, tookDirectly }: LineCommit, { agent }: Evidence): boolean => {
  // If it took the tip and more, this copy of the branch is merely behind.
  const isAhead = took === agent.line.length - 1
  return !tookDirectly && !isAhead && workSourcesOf(message).some(({ name }) => name === agent.id)
}

/** Work that was received and then reverted counts as never received, so that it can come again. */
const revertPatches = (revert: Step, received: ReadonlyArray<Step>, places: Places, likeness: Likeness) => {
  const undone = received.filter((step) => likeness.undoes(revert, step))
  if (undone.length === 0) return []
  // A revert that was squashed with other changes must not put those into the base.
  const steps = likeness.onlyUndoes(revert, received)
    ? [revert]
    : undone.toReversed().map((step) => ({ ...step, before: step.after, after: step.before }))
  return steps.map((step): Patch => ({ _tag: "Patch", ...places, why: "reverted", step }))
}

/** What the other side has received of the file, and reverted, in its order. */
const crossingsOnOtherSide = (file: FileHistory, evidence: Evidence): ReadonlyArray<Crossing> => {
  const { likeness, ledger, other } = evidence
  const declared = declaredMeetings("agent", file.ofAgent, other.line, file.ofOther)
  const ownWork = file.ofAgent.filter(({ commit }) => commit.borrowedBy === undefined)
  const found: Array<Crossing> = [...declared]
  // The agent's steps up to this place are known to have arrived.
  let reached = -1
  for (const step of file.ofOther) {
    const places = { agentAt: -1, otherAt: step.place }
    const hasArrived = ({ place }: Step) =>
      found.some(({ agentAt, otherAt }) => agentAt >= place && otherAt < step.place)
    const isReverting =
      isRevert(step.commit.message) || file.formerReverts.some((old) => likeness.repeats(step, old) > 1 / 2)
    const arrived = isReverting ? ownWork.filter(hasArrived) : []
    const reverted = arrived.find((own) => likeness.undoes(step, own))
    if (reverted !== undefined) {
      found.push(...revertPatches(step, arrived, places, likeness))
      reached = Math.min(reached, reverted.place - 1)
      // It resembles the agent's own undoing by chance. Only a later transfer that was squashed into it counts.
      const isAdvance = (own: Step) => likeness.repeats(step, own) === 1 && !likeness.onlyUndoes(own, arrived)
      if (!ownWork.some((own) => !hasArrived(own) && isAdvance(own))) continue
    }
    if (isFromRewritten(step.commit, evidence)) found.push({ _tag: "Patch", ...places, why: "rewritten", step })
    const own = declared.find(({ otherAt }) => otherAt === step.place)
    reached = Math.max(reached, own?.agentAt ?? -1)
    const copied = findCopied(step, reached, file, { likeness, ledger, ref: other.ref })
    if (copied === undefined || (own !== undefined && isSame(own.sent, copied.step.after))) continue
    found.push(undeclaredMeeting(step, copied))
    if (isSame(copied.step.after, step.after)) reached = copied.step.place
  }
  return found
}

/** The agent's steps that no transfer may take for its work. */
const patchesOnAgentSide = (file: FileHistory, { likeness }: Evidence, withholds: boolean): ReadonlyArray<Patch> =>
  file.ofAgent.flatMap((step) => {
    const places = { agentAt: step.place, otherAt: -1 }
    const { borrowedBy, tookDirectly, message } = step.commit
    const received = file.ofAgent.filter(({ place, commit }) => place < step.place && commit.tookDirectly)
    const reverts = isRevert(message) ? revertPatches(step, received, places, likeness) : []
    if (reverts.length > 0) return reverts
    const isWithheld = withholds && borrowedBy !== undefined && !tookDirectly
    return isWithheld ? [{ _tag: "Patch", ...places, why: "borrowed", step }] : []
  })

const withReceivedSince = (crossings: ReadonlyArray<Crossing>, { ofAgent }: FileHistory): ReadonlyArray<Crossing> => {
  const notOwn = ofAgent.filter(({ commit }) => commit.borrowedBy !== undefined || commit.took !== undefined)
  const received = new Set<number>()
  return crossings.map((crossing) => {
    if (crossing._tag === "Patch" || crossing.sender === "other") {
      received.add(crossing.agentAt)
      return crossing
    }
    const receivedSince = notOwn.filter(({ place }) => place > crossing.agentAt && received.has(place))
    return receivedSince.length === 0 ? crossing : { ...crossing, receivedSince }
  })
}

const inOrder = Order.combine(
  Order.mapInput(Order.Number, ({ otherAt }: Places) => otherAt),
  Order.mapInput(Order.Number, ({ agentAt }: Places) => agentAt),
)

/**
 * All that the base of one file must take on, in order. A transfer `withholds` what the agent only borrowed. An
 * update does not, or it would take the project's commits away from the agent.
 */
export const crossingsOf = (file: FileHistory, evidence: Evidence, withholds: boolean): ReadonlyArray<Crossing> => {
  if (file.ofAgent.length === 0 && !file.ofOther.some(({ commit }) => isFromRewritten(commit, evidence))) return []
  const toAgent = declaredMeetings("other", file.ofOther, evidence.agent.line, file.ofAgent)
  const patches = patchesOnAgentSide(file, evidence, withholds)
  const meetingsAt = ({ agentAt }: Patch) => toAgent.filter((meeting) => meeting.agentAt === agentAt)
  const unpatched = toAgent.filter(({ agentAt }) => !patches.some((patch) => patch.agentAt === agentAt))
  const crossings = Arr.sort([...crossingsOnOtherSide(file, evidence), ...unpatched], inOrder)
  // Each patch follows all that came earlier in the agent's line, and precedes any meeting of its own commit.
  let earliest = 0
  for (const patch of patches) {
    const previous = crossings.findLastIndex(({ agentAt }) => agentAt >= 0 && agentAt < patch.agentAt)
    const place = Math.max(earliest, previous + 1)
    // An old state of the other side's would seem to take out what has crossed since.
    const isCurrent = (meeting: Meeting) => crossings.slice(0, place).every(({ otherAt }) => otherAt <= meeting.otherAt)
    crossings.splice(place, 0, patch, ...meetingsAt(patch).filter(isCurrent))
    earliest = place + 1
  }
  return withReceivedSince(crossings, file)
}
