import type { Footprint } from "forkleaf/core"
import { clipBytes } from "../../text/clip.ts"
import { hasMarker, redacted } from "./wording.ts"

/** Of each list. The first are kept, so that a copy which has more changes nothing. */
const MAX_ENTRIES = 2_000
const ENTRY_BYTES = 8_000

/** A footprint with each of its texts changed. */
export const mapFootprint = (footprint: Footprint, change: (text: string) => string): Footprint => ({
  files: [...new Set(footprint.files.map(change))],
  commands: [...new Set(footprint.commands.map(change))],
  commits: [...new Set(footprint.commits.map(change))],
  ...(footprint.errors !== undefined && { errors: [...new Set(footprint.errors.map(change))] }),
  ...(footprint.branch !== undefined && { branch: change(footprint.branch) }),
  ...(footprint.cwd !== undefined && { cwd: change(footprint.cwd) }),
})

/** Whether two footprints, which this module made, say the same. */
export const isSameFootprint = (a: Footprint | undefined, b: Footprint | undefined): boolean =>
  a === b || JSON.stringify(a) === JSON.stringify(b)

/** Both lists, each entry once. An entry that is redacted in either comes out redacted. */
const union = (stored: ReadonlyArray<string>, given: ReadonlyArray<string>): ReadonlyArray<string> => {
  const all = new Set([...stored, ...given])
  const mayDifferInRedaction = stored.length > 0 && all.size > stored.length && [...all].some(hasMarker)
  const safest = (entry: string): string => {
    const safe = clipBytes(redacted(entry), ENTRY_BYTES)
    return all.has(safe) ? safe : entry
  }
  return [...(mayDifferInRedaction ? new Set([...all].map(safest)) : all)].slice(0, MAX_ENTRIES)
}

const wordyEntriesOf = ({ files, commands, errors = [] }: Footprint): ReadonlyArray<string> => [
  ...files,
  ...commands,
  ...errors,
]

/** A session's footprint after one more copy. As with turns, a copy that lacks something takes nothing away. */
export const growFootprint = (
  stored: Footprint | undefined,
  given: Footprint | undefined,
  isCurrent: boolean,
): { readonly footprint: Footprint | undefined; readonly isRedacted: boolean } => {
  if (given === undefined) return { footprint: stored, isRedacted: false }
  const copy = mapFootprint(given, (text) => clipBytes(text, ENTRY_BYTES))
  const [newer, older] = isCurrent ? [copy, stored] : [stored, copy]
  const branch = newer?.branch ?? older?.branch
  const cwd = newer?.cwd ?? older?.cwd
  const errors = union(stored?.errors ?? [], copy.errors ?? [])
  const footprint = {
    files: union(stored?.files ?? [], copy.files),
    commands: union(stored?.commands ?? [], copy.commands),
    commits: union(stored?.commits ?? [], copy.commits),
    ...(errors.length > 0 && { errors }),
    ...(branch !== undefined && { branch }),
    ...(cwd !== undefined && { cwd }),
  }
  const kept = new Set(wordyEntriesOf(footprint))
  const isRedacted = stored !== undefined && wordyEntriesOf(stored).some((entry) => !kept.has(entry))
  return { footprint, isRedacted }
}
