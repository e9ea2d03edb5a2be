// Whether a session is behind a commit. People commit an agent's edits themselves, and rebase its commits.
import type { Footprint } from "forkleaf/core"
import type { CommitFacts, WhySession } from "../../domain/why.ts"
import { lastName } from "../../text/paths.ts"
import { isSameSubject, subjectsIn, withoutNumber } from "../../text/subjects.ts"
import { hasFile, isSameCommit } from "./inFootprint.ts"

export interface Evidence extends Pick<WhySession, "basis" | "evidence"> {
  readonly strength: number
}

const MINUTE = 60_000

/** After this long a silence, a session counts half. Past it, its edits alone are never enough. */
export const HALF_LIFE = 120 * MINUTE
/** Its share of the files, and how lately it spoke, each count up to 1. */
const ENOUGH = 1.5
/** Many sessions edit the same one file. */
const ONE_FILE = 0.85
/** A shorter subject, such as "Fix lint", is many commits'. */
const DISTINCTIVE_WORDS = 3

const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? "" : "s"}`

const filesInWords = (shared: number, all: number): string => {
  if (shared < all) return `${shared} of the ${all} files`
  return all === 1 ? "the one file" : all === 2 ? "both files" : `all ${all} files`
}

/** Names are compared first, since a commit and a footprint may each have thousands of files. */
const sharedFiles = (footprint: Footprint, files: ReadonlyArray<string>): number => {
  const names = new Set(footprint.files.map(lastName))
  return files.filter((file) => names.has(lastName(file)) && hasFile(footprint, file)).length
}

/** `spokeAt` is the time of the session's last turn before the commit, if it had begun by then. */
export const evidenceOf = (
  { commit, subject, authorTime, files = [] }: CommitFacts,
  footprint: Footprint,
  spokeAt: number | undefined,
): Evidence | undefined => {
  const name = commit === undefined ? "the commit" : `the commit ${commit.slice(0, 7)}`
  if (commit !== undefined && footprint.commits.some((made) => isSameCommit(made, commit)))
    return { basis: "commit", strength: 8, evidence: `It made ${name}.` }
  if (authorTime !== undefined && spokeAt === undefined) return undefined

  const silence = authorTime === undefined || spokeAt === undefined ? Infinity : Math.max(0, authorTime - spokeAt)
  const recency = 1 / (1 + silence / HALF_LIFE)
  const shared = sharedFiles(footprint, files)
  const share =
    shared === 0 ? 0 : (shared / Math.min(files.length, footprint.files.length)) * (shared === 1 ? ONE_FILE : 1)
  const edited = `edited ${filesInWords(shared, files.length)}`

  if (subject !== undefined && subjectsIn(footprint.commands).some((own) => isSameSubject(own, subject))) {
    const isDistinctive = withoutNumber(subject.trim()).split(/\s+/).length >= DISTINCTIVE_WORDS
    // Without the files or the time to agree, only the subject's own length speaks for it.
    const isUncontested = shared > 0 || footprint.files.length === 0 || files.length === 0
    if (silence <= HALF_LIFE || (isDistinctive && isUncontested)) {
      const evidence = `It wrote the subject of ${name}${shared === 0 ? "" : `, and ${edited}`}.`
      return { basis: "subject", strength: 4 + share + recency, evidence }
    }
  }
  if (share + recency < ENOUGH) return undefined
  const when = silence < MINUTE ? "less than a minute" : count(Math.round(silence / MINUTE), "minute")
  const evidence = `It ${edited} of ${name}, and spoke ${when} before that was made.`
  return { basis: "edits", strength: share + recency, evidence }
}
