/** Where an agent's own files sit: at the top of the tree, or under `.forkleaf/`. */
export type Layout = "flat" | "nested"

/** The folders that hold a conversation. */
export const DIALOG_PATHS = ["messages", "summary", "skills"] as const

/** The role of a child that summarises its parent's dialog, and by default the only keeper. */
export const COMPACTOR_ROLE = "compactor"

/** What the dispatch commit writes afresh for each agent. */
const IDENTITY_PATHS = ["goal.md", "soul.md", "name", ".pins"]

/** Who keeps a parent's dialog, and where that lies in the tree. */
export interface DialogOptions {
  /** The roles that keep their parent's dialog. The default is `compactor` alone. */
  readonly keepers?: ReadonlyArray<string> | undefined
  readonly layout?: Layout | undefined
}

/** Where one of an agent's own files is found in a layout. */
export const inLayout = (path: string, layout: Layout = "flat"): string =>
  layout === "nested" ? `.forkleaf/${path}` : path

/** A tree's layout, given a way to ask whether it has a file. Settings have no say in it. */
export const layoutOf = (hasFile: (path: string) => boolean): Layout =>
  hasFile(inLayout("goal.md", "nested")) ? "nested" : "flat"

const allIn = (paths: ReadonlyArray<string>, layout: Layout | undefined): ReadonlyArray<string> =>
  paths.map((path) => inLayout(path, layout))

/** Whether `path` is one of `roots` or lies below one. Only whole segments match. */
export const isWithin = (path: string, roots: ReadonlyArray<string>): boolean =>
  roots.some((root) => path === root || path.startsWith(`${root}/`))

/** `DIALOG_PATHS`, as they are found in a layout. */
export const dialogPaths = (layout?: Layout): ReadonlyArray<string> => allIn(DIALOG_PATHS, layout)

/** Whether a path, from the top of the tree, is part of a conversation. `src/messages/x` is not. */
export const isDialogPath = (path: string, layout?: Layout): boolean => isWithin(path, dialogPaths(layout))

/** A keeper's subject is its parent's conversation, so it is born with it. */
export const isKeeper = (role: string, { keepers = [COMPACTOR_ROLE] }: DialogOptions = {}): boolean =>
  keepers.includes(role)

/** The dialog that a child in this role loses at birth. */
export const prunePaths = (role: string, options?: DialogOptions): ReadonlyArray<string> =>
  isKeeper(role, options) ? [] : dialogPaths(options?.layout)

/** What never crosses from one branch to another after birth, whatever the role. */
export const branchScopedPaths = (layout?: Layout): ReadonlyArray<string> =>
  allIn([...DIALOG_PATHS, ...IDENTITY_PATHS, "descriptions"], layout)

/** Everything that a dispatch commit takes out of the fork point, before it writes the child's own files. */
export const pathsClearedAtBirth = (role: string, options?: DialogOptions): ReadonlyArray<string> => [
  ...prunePaths(role, options),
  ...allIn(IDENTITY_PATHS, options?.layout),
]
