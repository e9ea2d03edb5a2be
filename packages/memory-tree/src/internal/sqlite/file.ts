import { accessSync, constants, existsSync, mkdirSync, realpathSync, statSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import { pathToFileURL } from "node:url"

/** SQLite's name for a database with no file. */
export const IN_MEMORY = ":memory:"

/** How SQLite is to open a store's file. */
export interface Access {
  /** A path, or a URI with options. */
  readonly name: string
  readonly isWritable: boolean
  /** Set if it is read without locks. It then has to be the same after a read as when it was opened. */
  readonly hasChanged?: (() => boolean) | undefined
}

/** Made here, since SQLite would let others read it. Its WAL takes the same mode. */
const createPrivately = (path: string): void => {
  if (existsSync(path)) return
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  writeFileSync(path, "", { flag: "a", mode: 0o600 })
}

const mayWrite = (path: string): boolean => {
  try {
    accessSync(path, constants.W_OK)
    return true
  } catch {
    return false
  }
}

const stampOf = (file: string): string =>
  [file, `${file}-wal`]
    .map((path) => statSync(path, { throwIfNoEntry: false }))
    .map((info) => `${info?.size} ${info?.mtimeMs}`)
    .join()

/** Makes the file if there is none, and finds the way to open it. */
export const accessTo = (path: string): Access => {
  if (path === IN_MEMORY) return { name: path, isWritable: true }
  createPrivately(path)
  // SQLite keeps its WAL beside the real file, not beside a link to it.
  const file = realpathSync(path)
  if (mayWrite(file) && mayWrite(dirname(file))) return { name: file, isWritable: true }

  // Readers and writers meet in the -shm file. If it is there, SQLite can share the store with whoever writes to it.
  const hasWal = existsSync(`${file}-wal`)
  if (hasWal && existsSync(`${file}-shm`)) return { name: file, isWritable: false }

  // Otherwise SQLite would want to make those files, and fail, or leave ones behind that the owner cannot write to.
  // `immutable` would overlook a WAL, and a copy that has one may have all its sessions there.
  const withoutLocks = hasWal ? `vfs=${process.platform === "win32" ? "win32" : "unix"}-none` : "immutable=1"
  const stamp = stampOf(file)
  return {
    name: `${pathToFileURL(file).href}?mode=ro&${withoutLocks}`,
    isWritable: false,
    hasChanged: () => stampOf(file) !== stamp,
  }
}
