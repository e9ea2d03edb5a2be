// What a run printed, in numbered parts. Only the newest two are kept, so a log stays small and always has its end.
import { closeSync, openSync, readdirSync, readFileSync, rmSync, writeSync } from "node:fs"
import { join } from "node:path"
import { bestEffort, ifThere } from "#git-layer/repo/disk"

const PART_BYTES = 500_000

const fileOf = (folder: string, part: number): string => join(folder, `log.${part}`)

const partsIn = (folder: string): ReadonlyArray<number> =>
  (ifThere(() => readdirSync(folder)) ?? [])
    .flatMap((name) => /^log\.(\d+)$/.exec(name)?.[1] ?? [])
    .map(Number)
    .sort((a, b) => a - b)

export interface Log {
  readonly write: (bytes: Uint8Array) => void
  readonly close: () => void
}

/** Starts a log in place of the last one. */
export const openLog = (folder: string): Log => {
  for (const old of partsIn(folder)) rmSync(fileOf(folder, old))
  const open = (part: number) => openSync(fileOf(folder, part), "w", 0o600)
  let file = open(0)
  let written = 0
  const write = (bytes: Uint8Array): void => {
    for (let rest = bytes; rest.length > 0;) {
      const taken = writeSync(file, rest.subarray(0, PART_BYTES - (written % PART_BYTES)))
      written += taken
      rest = rest.subarray(taken)
      if (written % PART_BYTES !== 0) continue
      const [full, part] = [file, written / PART_BYTES]
      file = open(part)
      closeSync(full)
      rmSync(fileOf(folder, part - 2), { force: true })
    }
  }
  // A full disk must cost the log, and not the run.
  return { write: (bytes) => bestEffort(() => write(bytes)), close: () => closeSync(file) }
}

/** The bytes of a log that are kept, from the position `from` on. `start` is past `from` if some were dropped. */
export const readLogFrom = (folder: string, from: number): { readonly start: number; readonly bytes: Buffer } => {
  const parts = partsIn(folder).filter((part) => (part + 1) * PART_BYTES > from)
  const contents = parts.map((part) => ifThere(() => readFileSync(fileOf(folder, part))))
  // The writer may have dropped the first of them just now.
  const first = contents.findLastIndex((content) => content === undefined) + 1
  const begins = (parts[first] ?? 0) * PART_BYTES
  const start = Math.max(from, begins)
  return { start, bytes: Buffer.concat(contents.slice(first).flatMap((one) => one ?? [])).subarray(start - begins) }
}
