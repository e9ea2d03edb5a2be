import { createHash } from "node:crypto"
import { join } from "node:path"

const MAX_NAME_BYTES = 255

/** The folder, below a workspace, that holds a folder for each session. */
export const sessionsFolder = (root: string): string => join(root, "memory_tree", "content", "episodic")

/** Where we note each session's next number. Other readers of the store never look here. */
export const countersFolder = (root: string): string => join(root, "memory_tree", ".episodic-next")

/** UTF-8 cannot hold such text. */
export const hasLoneSurrogate = (text: string): boolean => /\p{Surrogate}/u.test(text)

const fits = (name: string): boolean => Buffer.byteLength(name) <= MAX_NAME_BYTES

/** The folder that a session is written to and, if it is another, the one that tinycortex 0.1.1 used. */
export const foldersOf = (sessionId: string): { readonly current: string; readonly older?: string } => {
  const plain = sessionId.replace(/[^\p{Alphabetic}\p{N}_-]/gu, "_")
  if (plain === sessionId && plain !== "" && fits(plain)) return { current: plain }
  const hash = createHash("sha256").update(sessionId, hasLoneSurrogate(sessionId) ? "utf16le" : "utf8")
  const suffix = `-${hash.digest("hex").slice(0, 12)}`
  const current = (fits(plain + suffix) ? plain : Array.from(plain).slice(0, 60).join("")) + suffix
  return fits(plain) ? { current, older: plain } : { current }
}

/** The same for a session's older and current folders. */
export const withoutHash = (folder: string): string => folder.replace(/(?:-[0-9a-f]{12})+$/, "")

/** The name of a turn's file, from its number. */
export const turnFileName = (seq: number): string => `${String(seq).padStart(6, "0")}.md`

/** The turn files among a folder's names, in order. */
export const turnFilesIn = (names: ReadonlyArray<string>): ReadonlyArray<{ name: string; seq: number }> =>
  names
    .filter((name) => /^\d{1,15}\.md$/.test(name))
    .map((name) => ({ name, seq: Number.parseInt(name, 10) }))
    .sort((a, b) => a.seq - b.seq)
