// An agent's line of commits, and which sendings concern it. These are questions about the graph alone.
import type { Commit } from "../repo/commits.ts"
import { emptyTree } from "../repo/objects.ts"
import type { View } from "./arrivals.ts"
import type { Target } from "./fates.ts"
import { isAgentName } from "./history.ts"
import type { Sending } from "./sendings.ts"

export interface Question {
  readonly view: View
  readonly target: Target
  /** The target has this commit, or gave it to the agent. */
  readonly isTargets: (commit: string) => boolean
  /** A commit of the project that a transfer must not carry. */
  readonly isWithheld: (commit: Commit) => boolean
  /** Work that was taken out stays in the base, so that it is not brought again. */
  readonly onlyNew: boolean
}

/** Whose line of commits is followed. */
export interface Sender {
  readonly name: string | undefined
  readonly commit: string
  /** Its branch. What it sent before `until` from a commit that is no longer there, it has since amended or dropped. */
  readonly tip: string
  readonly until: number
}

/** One line, as one question sees it. */
export interface Line extends Question {
  readonly sender: Sender
  /** Oldest first. The first is not the agent's. */
  readonly commits: ReadonlyArray<Commit>
}

/** The agent's own commits begin after this one. */
export const isStart = ({ isTargets, isWithheld }: Question, commit: Commit): boolean =>
  isTargets(commit.commit) || isWithheld(commit)

export const lineOf = (question: Question, sender: Sender): Line => {
  const commits = question.view.graph.lineTo(sender.commit, (commit) => isStart(question, commit))
  const [first] = commits
  // A line that shares nothing with the target starts from no files.
  const isRoot = first !== undefined && first.parents.length === 0 && !isStart(question, first)
  return {
    ...question,
    sender,
    commits: isRoot ? [{ ...first, commit: emptyTree(first.commit) }, ...commits] : commits,
  }
}

export const startOf = ({ commits, sender }: Line): string => commits[0]?.commit ?? sender.commit

/** The index of the last commit that `tip` has, or -1. */
export const lastReached = ({ view, commits }: Pick<Line, "view" | "commits">, tip: string): number =>
  commits.findLastIndex(({ commit }) => view.graph.reaches(tip, commit))

/** It was sent from a commit that has since been amended or dropped: by the sender, or by an agent that it descends from. */
export const isRewritten = ({ view, sender }: Line, { from, order, source }: Sending): boolean => {
  const { reaches } = view.graph
  if (order >= sender.until || reaches(sender.commit, source)) return false
  if (from === sender.name) return !reaches(sender.tip, source)
  const isFromThisLine = (later: Sending) => later.from === from && reaches(sender.commit, later.source)
  const replaces = (later: Sending) => later.order > order && !reaches(later.source, source)
  return view.sendings.some((later) => isFromThisLine(later) && replaces(later)) && isAgentName(from)
}

/** Whether a sending took work of this line to a receiver that lacked it. */
export const carries = (line: Line, sending: Sending): boolean =>
  isRewritten(line, sending) ||
  // An agent that has dropped all its commits sends the undoing of them.
  (sending.from === line.sender.name && sending.source === startOf(line)) ||
  lastReached(line, sending.source) > Math.max(0, lastReached(line, sending.onto))

/** The index of the commit that brought a sending to the line, or -1. A commit that the worker reverted brought nothing. */
export const landingOn = ({ view, commits }: Pick<Line, "view" | "commits">, sending: Sending): number => {
  const carriers = view.carriersOf(sending)
  const at = commits.findIndex(({ commit }, index) => index > 0 && carriers.includes(commit))
  const isRevertOfIt = ({ message }: Commit) => message.includes(`This reverts commit ${commits[at]?.commit}`)
  return at > 0 && commits.some(isRevertOfIt) ? -1 : at
}

/** The giver's commits that the receiver lacked, after the last that it had. */
export const commitsOfGiver = ({ graph }: View, { source, onto }: Sending): ReadonlyArray<Commit> =>
  graph.lineTo(source, ({ commit }) => graph.reaches(onto, commit))

/** The giver has had to do with nobody but the receiver, as most children. So the target has nothing of it on its own. */
const isPrivate = (line: Line, sending: Sending): boolean => {
  const { view, target } = line
  const { from, to } = sending
  const giver = { view, commits: commitsOfGiver(view, sending) }
  const own = giver.commits.slice(1)
  if (from === target.name || own.length === 0 || !isAgentName(from)) return false
  if (own.some((commit) => commit.parents.length > 1 || isStart(line, commit))) return false
  return view.sendings.every((other) => {
    if (other.from === from || other.to === from) return other.from === to || other.to === to
    return landingOn(giver, other) < 0 && lastReached(giver, other.source) <= 0
  })
}

/** Whether a sending brought work to this line that may bear on the target. Its commit may have been squashed since. */
export const brings = (line: Line, sending: Sending): boolean => {
  const { view, sender } = line
  const { order, to, source, onto, landing } = sending
  const isEarlier = order < sender.until
  const isOnLine = landingOn(line, sending) > 0 && (isEarlier || onto !== landing)
  const isAfterCommit = sender.commit !== sender.tip && !view.graph.reaches(sender.commit, landing)
  if (!isOnLine && !(to !== undefined && to === sender.name && isEarlier && !isAfterCommit)) return false
  // A rebase replays an old update on top of a commit that has all of it.
  const isInStart = [source, landing].some((commit) => view.graph.reaches(startOf(line), commit))
  return !isInStart && !isPrivate(line, sending)
}
