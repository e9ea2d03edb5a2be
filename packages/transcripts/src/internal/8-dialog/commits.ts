import { stripVTControlCharacters } from "node:util"
import { onlyLooks, stepsOf } from "./commands.ts"

/** `[main 1a2b3c4] Subject`, which git prints for a commit that it has just made, and at no other time. */
const announcement = /^\[[^\n\]]{1,300} ([\da-f]{7,64})\] .*(\r?\n (?:\d+ files? changed|Author:|Date:))?/gm
/** The end of the same, as a quick test of a long output. It looks for the bracket first, which is rare. */
const endOfAnnouncement = /\] (?<=[\da-f]{7}\] )/

const committingGit = /\bgit\b.{0,200}? (?:commit|cherry-pick|revert|rebase|merge)(?:\s|$)/
/** A look at the newest commit, and at no other branch or path. */
const showsNewest = /^git(?: -C \S+| --no-pager)* (?:log|show|rev-parse)(?: (?:-\S+|\d+|HEAD|2>&1))*$/
const hashOpeningLine = /^(?:commit )?([\da-f]{7,64})(?:\s|$)/m

const announcedIn = (output: string, runsGit: boolean): ReadonlyArray<string> =>
  Array.from(output.matchAll(announcement))
    // A log line can look like that too, so from a script it counts only with git's next line.
    .filter(([, , nextLine]) => runsGit || nextLine !== undefined)
    .map(([, hash = ""]) => hash)

/** A merge and `git commit --quiet` announce nothing, but the same command often goes on to show its result. */
const shownAfterCommitting = (command: string, output: string): ReadonlyArray<string> => {
  const steps = stepsOf(command)
  const committing = steps.findLastIndex((step) => committingGit.test(step))
  const showing = steps.findIndex((step) => / (?:log|show|rev-parse)\b/.test(step))
  if (committing < 0 || showing < committing || !showsNewest.test(steps[showing] ?? "")) return []

  const isQuietCommit = / commit\b.* (?:-[a-z]*q[a-z]*|--quiet)(?: |$)/.test(steps[committing] ?? "")
  const hasFailed = /^(?:nothing|no changes) (?:added )?to commit|^(?:error|fatal):/m.test(output)
  const isMade = output.includes("Merge made by") || (isQuietCommit && !hasFailed)
  const hash = isMade ? hashOpeningLine.exec(output)?.[1] : undefined
  return hash === undefined ? [] : [hash]
}

/** The hashes of the commits that a command made, going by its output. The command is empty if it is not known. */
export const commitsIn = (command: string, output: string, hasFailed: boolean): ReadonlyArray<string> => {
  const runsGit = committingGit.test(command)
  if (!runsGit && !endOfAnnouncement.test(output)) return []
  if (command !== "" && onlyLooks(command)) return []
  const plain = stripVTControlCharacters(output)
  const announced = announcedIn(plain, runsGit)
  return announced.length > 0 || hasFailed ? announced : shownAfterCommitting(command, plain)
}
