// From what commits did to a transcript, to what the agent said: each entry once, in order.
import * as Arr from "effect/Array"
import type { Entry, Layout } from "forkleaf/core"
import { inReadingOrder } from "#core/context/AgentContext"
import { parseEntryPath } from "#core/context/entryFile"
import { compactorOf } from "../../repo/commitMessages.ts"
import type { CommitChanges } from "../../repo/commits.ts"
import { isRegular, type TreeFile } from "../../repo/objects.ts"

/** The file of an entry, and when it was added. */
export interface Written extends TreeFile {
  readonly commit: string
  readonly epochSeconds: number
  /** How many of litany's compactions came before it. */
  readonly era: number
  /** The commit that deleted it. */
  removedBy: string | undefined
}

/** Every entry that was added, in its last form. A number that compaction freed may occur twice. */
export const entriesWritten = (log: ReadonlyArray<CommitChanges>, layout: Layout): ReadonlyArray<Written> => {
  const written: Array<Written> = []
  const present = new Map<string, Written>()
  let era = 0
  for (const { changes, commit, epochSeconds, message } of log) {
    for (const { path, before, after } of inReadingOrder(changes)) {
      const known = present.get(path)
      if (known !== undefined && before !== undefined) Object.assign(known, after ?? { removedBy: commit })
      else if (before === undefined && after !== undefined && parseEntryPath(path, layout)) {
        const entry: Written = { path, ...after, commit, epochSeconds, era, removedBy: undefined }
        present.set(path, entry)
        written.push(entry)
      }
    }
    if (compactorOf(message) !== undefined) era++
  }
  return written.filter(isRegular)
}

/** The last of an era's `salvaged` entries may have been replayed, which keeps their names, contents and times. */
export const withoutReplays = (
  written: ReadonlyArray<Written>,
  salvaged: ReadonlySet<string>,
): ReadonlyArray<Written> => {
  if (salvaged.size === 0) return written
  const keyOf = ({ path, id, epochSeconds }: Written) => `${epochSeconds} ${id} ${path}`
  const lastOf = new Map(written.map((entry) => [keyOf(entry), entry]))
  const hasTwin = (entry: Written) => salvaged.has(entry.commit) && lastOf.get(keyOf(entry)) !== entry
  const eras = Object.values(Arr.groupBy(written, ({ era }) => String(era)))
  return eras.flatMap((entries) => entries.slice(0, entries.findLastIndex((entry) => !hasTwin(entry)) + 1))
}

/** An entry, and its file. */
export interface Said {
  readonly file: Written
  readonly entry: Entry
}

/** A model's words and calls, without the ids, which are new each time. */
const wordsOf = (entry: Entry | undefined): string | undefined =>
  entry?.kind === "model" ? JSON.stringify(entry.content.map((block) => ({ ...block, id: undefined }))) : undefined

/**
 * A compaction of litany's may leave a model with only its first message, which it then answers again. As long as it
 * repeats itself word for word, under the same numbers, that counts once.
 */
export const withoutEchoes = (said: ReadonlyArray<Said>): ReadonlyArray<Said> => {
  const kept: Array<Said> = []
  const earlier = new Map<string, Entry>()
  let era = 0
  let lastWasEcho = false
  for (const { file, entry } of said) {
    const isRepeated = entry.kind === "model" && wordsOf(entry) === wordsOf(earlier.get(file.path))
    if (lastWasEcho) lastWasEcho = isRepeated || entry.kind === "tool"
    else lastWasEcho = isRepeated && file.era > era
    if (!lastWasEcho) kept.push({ file, entry })
    earlier.set(file.path, entry)
    era = file.era
  }
  return kept
}
