// What a commit's message says of where its work came from.
import type { CommitFacts } from "forkleaf/memory-tree"
import { parseAgentId } from "#core/family/agentId"
import type { Commit } from "./git.ts"

const MOST_QUOTED = 20

export const factsOf = ({ commit, subject, authorTime, contents }: Commit): CommitFacts => ({
  commit,
  subject,
  authorTime,
  files: [...contents.keys()],
})

/** The commits that a squash or a cherry-pick quotes: git names their hashes, and a forge lists their subjects. */
export const quotedIn = (squash: Commit): ReadonlyArray<CommitFacts> => {
  const { authorTime, files } = factsOf(squash)
  const hashes = squash.body.matchAll(/^(?:\(cherry picked from )?commit ([\da-f]{40,64})\b/gm)
  const subjects = squash.body.matchAll(/^(?:\* |(?<=^Date: .*\n\n) {4}|(?<=^|\n\n)(?=\w.{8,100}\n(?:\n|$)))(\S.*)/gm)
  return [
    ...Array.from(hashes, ([, commit]) => ({ commit })),
    ...Array.from(subjects, ([, subject]) => ({ subject, authorTime, files })),
  ].slice(0, MOST_QUOTED)
}

/** The agents whose work a commit of forkleaf's holds. An update holds another's. */
export const agentsIn = ({ subject, body }: Commit): ReadonlyArray<string> => {
  if (subject.startsWith("work-product update [")) return []
  const named = `${subject}\n${body}`.matchAll(/^ *Forkleaf-Source: (\S+) |^(?:work|transcript \d+: .*) \[(\S+)\]$/gm)
  return Array.from(named, ([, source, worker]) => source ?? worker ?? "").filter((id) => parseAgentId(id).length > 0)
}
