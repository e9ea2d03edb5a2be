// Finds the transfers that have lost their trailer, and any other commit that repeats a change of the agent's.
import * as Arr from "effect/Array"
import * as Order from "effect/Order"
import { subjectOf, transferSubject, workSourcesOf } from "../repo/commitMessages.ts"
import { isSame } from "../repo/objects.ts"
import type { FileHistory, Step } from "./fileHistories.ts"
import type { Ledger } from "./ledger.ts"
import type { Likeness } from "./likeness.ts"

export interface Copied {
  /** The agent's step after which its file was most like the copy. */
  readonly step: Step
  /** Otherwise the agent had only borrowed the change. */
  readonly isOwnWork: boolean
  /** It is a transfer to this branch, and any difference is a person's correction. */
  readonly isAmendedTransfer: boolean
}

interface Clues {
  readonly likeness: Likeness
  readonly ledger: Ledger
  /** The branch that has the copy. */
  readonly ref: string
}

/** Whether anything but their likeness says that one of the two steps came from the other. */
const areRelated = (copy: Step, { commit }: Step): boolean => {
  const subject = subjectOf(copy.commit.message)
  const cameFromElsewhere = commit.borrowedBy !== undefined || workSourcesOf(commit.message).length > 0
  const isLitanysTransfer = subject === transferSubject(commit.owner ?? "")
  const isCherryPick = subject === subjectOf(commit.message) && copy.commit.epochSeconds === commit.epochSeconds
  return cameFromElsewhere || isLitanysTransfer || isCherryPick
}

/** What `copy` repeats of the agent's steps after the place `reached`. */
export const findCopied = (
  copy: Step,
  reached: number,
  { bytes, ofAgent, ofOther }: FileHistory,
  { likeness, ledger, ref }: Clues,
): Copied | undefined => {
  const alike = ofAgent.find((step) => step.place > reached && likeness.repeats(copy, step) > 0)
  if (alike === undefined) return undefined
  // Once an update has brought the copy to the agent, its file resembles the copy for that reason alone.
  const predatesCopy = ({ commit: { took = -1 } }: Step) => took < copy.place
  const candidates = Arr.takeWhile(ofAgent.slice(ofAgent.indexOf(alike)), predatesCopy)
  const [step = alike] = Arr.sortWith(candidates, ({ after }) => likeness.distance(after, copy.after), Order.Number)
  const original = { bytes, version: step.after }
  const isExact = isSame(step.after, copy.after)

  // Two people can have one idea. That matters if either drops it: taken for a transfer, it would go on both sides.
  const isDropped = (change: Step, steps: ReadonlyArray<Step>) =>
    steps.some((later) => later.place > change.place && likeness.undoes(later, change))
  const needsProof = (isDropped(alike, ofAgent) || isDropped(copy, ofOther)) && !areRelated(copy, alike)
  // For an agent from another machine or an older release, an exact copy is the best proof there is.
  const hasProof = () => ledger.wasSent(original) || (isExact && !ledger.covers(alike.commit.owner ?? ""))
  if (needsProof && !hasProof()) return undefined

  const isAmendedTransfer =
    !isExact &&
    likeness.repeats(copy, alike) >= 1 / 2 &&
    ledger.wasSent(original, ref) &&
    !ledger.wasSent({ bytes, version: copy.after })
  return { step, isOwnWork: alike.commit.borrowedBy === undefined, isAmendedTransfer }
}
