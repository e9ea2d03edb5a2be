import type { Entry, EntryAuthor, ForkLimits, Layout } from "forkleaf/core"

export interface AgentsOptions extends ForkLimits {
  /** Any folder of the repository, ordinary or bare. */
  readonly repo: string
}

interface BirthOptions {
  /** A commit, or an agent's id or name. The default is `HEAD` for a root, and the parent's tip for a child. */
  readonly from?: string | undefined
  readonly name?: string | undefined
  readonly soul?: string | undefined
  /** Files that the agent always sees, by file name. */
  readonly pins?: Readonly<Record<string, string | Uint8Array>> | undefined
  /** `false` makes only the branch. */
  readonly worktree?: boolean | undefined
}

export interface StartOptions extends BirthOptions {
  /** Required, unless `from` is an agent's commit. */
  readonly goal?: string | undefined
  /** Keeps the agent's files under `.forkleaf/`. An agent's commit keeps the layout that it has. */
  readonly nested?: boolean | undefined
}

export interface ForkOptions extends BirthOptions, Pick<ForkLimits, "keepers"> {
  readonly goal: string
  /** The default is `worker`. */
  readonly role?: string | undefined
  /** The id of the call that asked for this child. While the child lives, the same key gives the same child. */
  readonly key?: string | undefined
}

export interface Dispatched {
  readonly id: string
  readonly branch: string
  /** The dispatch commit. */
  readonly commit: string
  readonly worktree: string | null
  /** The parent's uncommitted files, which a child does not get. It is absent if there are none. */
  readonly leftOut?: ReadonlyArray<string>
}

export interface AgentInfo {
  readonly id: string
  readonly branch: string
  /** The tip. */
  readonly commit: string
  readonly worktree: string | null
  readonly parent: string | null
  readonly name: string | null
  /** `null` if the branch has no dispatch commit. */
  readonly role: string | null
  readonly goal: string
  readonly layout: Layout
  readonly retired: boolean
}

type WithoutSeq<E> = E extends Entry ? Omit<E, "seq"> : never

/** An entry before it is numbered. With `raw`, the file's content is checked and then stored exactly as given. */
export type NewEntry = WithoutSeq<Entry> | (EntryAuthor & { readonly raw: string })

export interface Appended {
  readonly path: string
  readonly commit: string
}

export interface Transferred {
  /** `null` if there was nothing new. */
  readonly commit: string | null
  readonly paths: ReadonlyArray<string>
  /** Work that stayed behind. */
  readonly leftOut: ReadonlyArray<string>
}

export interface Updated {
  /** `null` if there was nothing new. */
  readonly commit: string | null
  readonly conflicts: ReadonlyArray<string>
}

export interface Removed {
  readonly id: string
  /** The last commit, which `ref` keeps. */
  readonly commit: string
  readonly ref: string
}

export interface Finding {
  readonly kind: "inherited-dialog" | "no-dispatch-commit" | "result-without-call" | "malformed-entry"
  readonly agent: string
  readonly paths: ReadonlyArray<string>
  readonly message: string
}
