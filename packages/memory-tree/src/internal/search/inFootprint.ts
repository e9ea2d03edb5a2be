// What a list or a search looks for in a footprint.
import type { Footprint } from "forkleaf/core"
import { endsWithNames, isRooted } from "../../text/paths.ts"

/** Whether the session edited this file, which is a path or the last names of one. */
export const hasFile = ({ files, cwd }: Footprint, wanted: string): boolean =>
  files.some((file) => endsWithNames(cwd === undefined || isRooted(file) ? file : `${cwd}/${file}`, wanted))

/** Whether two hashes name one commit. Either may be the shorter. */
export const isSameCommit = (a: string, b: string): boolean => {
  const length = Math.min(a.length, b.length)
  return a.slice(0, length).toLowerCase() === b.slice(0, length).toLowerCase()
}

/** One text of a footprint. A hit on it has its kind for a role. */
export interface FootprintEntry {
  readonly role: "file" | "commit" | "command" | "error" | "branch"
  readonly text: string
}

/** The texts of a footprint that are searched. */
export const entriesOf = ({
  files,
  commits,
  commands,
  errors = [],
  branch,
}: Footprint): ReadonlyArray<FootprintEntry> => [
  ...files.map((text): FootprintEntry => ({ role: "file", text })),
  ...commits.map((text): FootprintEntry => ({ role: "commit", text })),
  ...commands.map((text): FootprintEntry => ({ role: "command", text })),
  ...errors.flatMap((error) => error.split("\n")).map((text): FootprintEntry => ({ role: "error", text })),
  ...(branch === undefined ? [] : [{ role: "branch", text: branch } as const]),
]
