// What forkleaf never commits, because it means something only on this machine, or is a secret of this machine.
import { lstatSync, readlinkSync } from "node:fs"
import { dirname, isAbsolute, join, normalize, sep } from "node:path"
import { exists, ifThere, textOf } from "../repo/disk.ts"
import { includedFilesOf } from "./includedFiles.ts"

const leavesRepository = (worktree: string, path: string): boolean => {
  const target = readlinkSync(join(worktree, path))
  return isAbsolute(target) || normalize(join(dirname(path), target)).split(sep)[0] === ".."
}

/** Committed, one that is no submodule would be an empty folder that nobody can fill. */
const isInnerRepository = (worktree: string, path: string): boolean => {
  const modules = textOf(join(worktree, ".gitmodules")) ?? ""
  const submodules = Array.from(modules.matchAll(/^\s*path\s*=\s*"?(.*?)"?\s*$/gim), ([, one]) => one)
  return exists(join(worktree, path, ".git")) && !submodules.includes(path)
}

/** Tells a file that `.worktreeinclude` brought, a link that leaves the repository, and an inner repository. */
export const keptOutIn = (worktree: string): ((path: string) => boolean) => {
  const included = includedFilesOf(worktree)
  return (listed) => {
    const path = listed.replace(/\/$/, "")
    const stats = ifThere(() => lstatSync(join(worktree, path)))
    if (stats === undefined) return false
    if (included.has(path)) return true
    return stats.isSymbolicLink()
      ? leavesRepository(worktree, path)
      : stats.isDirectory() && isInnerRepository(worktree, path)
  }
}
