import type { Repository } from "./repository.ts"

/** Bounds the memory that a long-lived program holds. */
const KEPT = 1000

/** Makes a place for what git has said of a repository, so that no process is spent on asking again. */
export const makeMemo = <A>(): ((repo: Repository) => Map<string, A>) => {
  const memos = new WeakMap<Repository, Map<string, A>>()
  return (repo) => {
    const known = memos.get(repo)
    const memo = known === undefined || known.size > KEPT ? new Map<string, A>() : known
    memos.set(repo, memo)
    return memo
  }
}
