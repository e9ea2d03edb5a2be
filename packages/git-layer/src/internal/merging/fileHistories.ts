import type { Change, Version } from "../repo/objects.ts"
import type { Line, LineCommit } from "./lines.ts"

/** What one commit did to one file. */
export interface Step {
  /** The commit's place in its line. */
  readonly place: number
  readonly commit: LineCommit
  readonly before: Version | undefined
  readonly after: Version | undefined
}

/** What two lines did to one file. */
export interface FileHistory {
  readonly bytes: Buffer
  readonly ofAgent: ReadonlyArray<Step>
  readonly ofOther: ReadonlyArray<Step>
  /** Reverts that some branch once had, and that may live on in a commit with another message. */
  readonly formerReverts: ReadonlyArray<Step>
}

/** A path need not be UTF-8, so it is known by its bytes. */
export const keyOf = (bytes: Buffer): string => bytes.toString("latin1")

const pathsIn = (line: Line): ReadonlySet<string> =>
  new Set(line.flatMap(({ changes }) => changes.map(({ bytes }) => keyOf(bytes))))

/** Each file's steps. A file that only this line has renamed stays under the name by which the other knows it. */
const stepsByFile = (
  line: Line,
  knownToOther: ReadonlySet<string>,
  followsRenames: (commit: LineCommit) => boolean,
): ReadonlyMap<string, ReadonlyArray<Step>> => {
  const steps = new Map<string, Array<Step>>()
  const oldNames = new Map<string, string>()
  const add = (path: string, step: Step) => {
    const name = oldNames.get(path) ?? path
    const earlier = steps.get(name)
    if (earlier === undefined) steps.set(name, [step])
    else earlier.push(step)
  }
  const record = (place: number, commit: LineCommit, { bytes, renamedFrom, before, after }: Change) => {
    const path = keyOf(bytes)
    if (renamedFrom === undefined) return add(path, { place, commit, before, after })
    const from = keyOf(renamedFrom)
    const name = oldNames.get(from) ?? from
    const isOneSided = knownToOther.has(name) && !knownToOther.has(path)
    if (name === path || (isOneSided && followsRenames(commit))) {
      oldNames.delete(from)
      oldNames.set(path, name)
      return add(path, { place, commit, before, after })
    }
    add(from, { place, commit, before, after: undefined })
    add(path, { place, commit, before: undefined, after })
  }
  for (const [place, commit] of line.entries()) for (const change of commit.changes) record(place, commit, change)
  return steps
}

/** The history of each file that either line has changed. */
export const fileHistories = (agent: Line, other: Line, formerReverts: Line): ReadonlyArray<FileHistory> => {
  // A rename that the agent only borrowed must stay visible, so that it can be withheld.
  const ofAgent = stepsByFile(agent, pathsIn(other), ({ borrowedBy }) => borrowedBy === undefined)
  const ofOther = stepsByFile(other, pathsIn(agent), () => true)
  const reverts = stepsByFile(formerReverts, new Set(), () => false)
  return [...new Set([...ofAgent.keys(), ...ofOther.keys()])].map((path) => ({
    bytes: Buffer.from(path, "latin1"),
    ofAgent: ofAgent.get(path) ?? [],
    ofOther: ofOther.get(path) ?? [],
    formerReverts: reverts.get(path) ?? [],
  }))
}

/** The file as a line had it at `place`. */
export const versionAt = (steps: ReadonlyArray<Step>, place: number): Version | undefined => {
  const last = steps.findLast((step) => step.place <= place)
  return last === undefined ? steps[0]?.before : last.after
}
