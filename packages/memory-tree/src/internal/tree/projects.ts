// A project is named after its origin or its folder, and both can change. So the memory notes every name under which it
// has seen each repository. When a known one turns up under a new name, its project takes that name.
import type { Place, MemoryRules } from "forkleaf/core"
import { isInFolder, isRooted, liesIn } from "../../text/paths.ts"

/** One thing that a project is known by: a name that it has had, or the folder of a main or a linked worktree. */
export type Name = NonNullable<MemoryRules["names"]>[number]

/** All that are known, oldest first. */
export type Names = ReadonlyArray<Name>

/** A place in a repository. */
export interface Sighting extends Place {
  readonly project: string
  readonly repository: NonNullable<Place["repository"]>
}

/** Whether git named both its repository and its project. */
export const isSighting = (place: Place): place is Sighting =>
  place.repository !== undefined && place.project !== undefined

/** Whether a project is named after an origin on a server. */
export const isOrigin = (project: string): boolean => project.startsWith("https://")

/** What the project that has or had this name is called now. */
export const currentName = (names: Names, name: string): string =>
  names.some(({ project }) => project === name) ? name : (names.findLast((each) => each.name === name)?.project ?? name)

const namesOfRepository = (names: Names, { id }: Sighting["repository"]): Names =>
  names.filter(({ repository }) => repository === id)

/** The innermost known worktree that a path lies in. Of two in one folder, it is the later. */
const worktreeAround = (names: Names, path: string): Name | undefined =>
  names
    .filter(({ kind, name }) => kind !== "project" && liesIn(path, name))
    .sort((a, b) => a.name.length - b.name.length)
    .at(-1)

/** The project of a place, by its present name. A folder that git can no longer tell of may have been seen before. */
export const projectOfPlace = (names: Names, { folder, project, repository }: Place): string | undefined => {
  const isUnplaced = repository === undefined && (project === undefined || project === folder)
  const known = isUnplaced ? worktreeAround(names, folder) : repository && namesOfRepository(names, repository)[0]
  return known?.project ?? (project && currentName(names, project))
}

/** A file's path, and the paths that the same file has in the other worktrees and clones of its project. */
export const inEveryWorktree = (names: Names, file: string): ReadonlyArray<string> => {
  const top = isRooted(file) ? worktreeAround(names, file) : undefined
  if (top === undefined || !isInFolder(file, top.name)) return [file]
  const tops = names.filter(({ kind, project }) => kind !== "project" && project === top.project)
  return tops.map(({ name }) => name + file.slice(top.name.length))
}

/** What the memory has learnt: names to add, and projects that become part of `project`. */
export interface NameUpdate {
  readonly project: string
  readonly names: Names
  readonly joining: ReadonlyArray<string>
}

/** The project that a repository belongs to, now that it goes by this name. */
const projectOfSighting = (names: Names, { project: name, repository }: Sighting): string => {
  const own = namesOfRepository(names, repository)
  const current = currentName(names, name)
  const known = own[0]?.project
  if (known !== undefined) return current === known || own.some((each) => each.name === name) ? known : name
  // A clone that is older than the renaming just has a stale origin. A later one is of whatever has the old name now,
  // such as a template that the first was made from.
  const renamedAt = names.find((each) => each.kind === "project" && each.name === current)?.seenAt ?? Infinity
  return repository.createdAt < renamedAt ? current : name
}

/** What a sighting teaches. `earlier` are projects that its sessions may have been stored under before it was known. */
export const nameUpdateOf = (
  names: Names,
  sighting: Sighting,
  earlier: ReadonlyArray<string>,
  seenAt: number,
): NameUpdate => {
  const { id, main, worktree } = sighting.repository
  const own = namesOfRepository(names, sighting.repository)
  const project = projectOfSighting(names, sighting)

  // If another clone gave the project its present name, the two have gone different ways, and only this one moves on.
  const renamed = own.filter((each) => each.name === each.project).map((each) => each.project)
  const isAnothers = (name: string): boolean =>
    names.some((each) => each.project === name && each.repository !== undefined && each.repository !== id)
  const joining = [...new Set([...renamed, ...earlier.filter((name) => !isAnothers(name))])].filter(
    (name) => name !== project,
  )

  const seen: ReadonlyArray<Pick<Name, "kind" | "name">> = [
    ...[...joining, sighting.project].map((name) => ({ kind: "project", name }) as const),
    { kind: "main", name: main },
    ...(worktree === main ? [] : [{ kind: "worktree", name: worktree } as const]),
  ]
  const unknown = seen.filter(({ kind, name }) => !own.some((each) => each.kind === kind && each.name === name))
  return { project, joining, names: unknown.map((each) => ({ ...each, project, repository: id, seenAt })) }
}
