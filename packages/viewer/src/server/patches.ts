// Cuts a patch into its files, so that the page parses only those that are unfolded.
import type { Diff } from "forkleaf/git-layer"
import type { ChangedFile } from "../api/agents.ts"

const firstLineOf = (text: string): string => text.slice(0, text.indexOf("\n"))

/** For each file in order, its parts. One that became a link, or stopped being one, has two under the same header. */
const partsByFile = (patch: string): ReadonlyArray<ReadonlyArray<string>> => {
  const byHeader = new Map<string, ReadonlyArray<string>>()
  // No line of a file can be taken for a header, since each has a sign or a space before it.
  for (const part of patch.split(/(?<=\n)(?=diff --git )/)) {
    const header = firstLineOf(part)
    byHeader.set(header, [...(byHeader.get(header) ?? []), part])
  }
  return [...byHeader.values()]
}

const countLines = (parts: ReadonlyArray<string>, sign: "+" | "-"): number => {
  const hunks = parts.flatMap((part) => (part.includes("\n@@") ? part.slice(part.indexOf("\n@@")) : []))
  return hunks.join("").split(`\n${sign}`).length - 1
}

/** Each file of a diff, with its own patch and its size. */
export const filesOf = ({ files, patch, rawPatch }: Diff): ReadonlyArray<ChangedFile> => {
  const allParts = partsByFile(Buffer.from(rawPatch ?? patch).toString())
  return files.map((file, index) => {
    const parts = allParts[index] ?? []
    const ofText = parts.filter((part) => !part.includes("\nGIT binary patch\n"))
    const size = { added: countLines(ofText, "+"), removed: countLines(ofText, "-") }
    return { ...file, ...size, isBinary: ofText.length < parts.length, patch: ofText.join("") }
  })
}
