import type { Place } from "forkleaf/core"
import { endsWithNames, isInFolder, isRooted, liesIn } from "../../text/paths.ts"
import { descendantsOf, distinctLinks, type ParentLink } from "./lineage.ts"
import { type Name, type Names, projectOfPlace } from "./projects.ts"

/** A session, and all that is known of where it ran. */
export interface Suspect extends ParentLink {
  readonly project?: string | undefined
  readonly places?: ReadonlyArray<Place> | undefined
  readonly footprint?: { readonly cwd?: string | undefined } | undefined
}

/** A rule of `exclude`, and the sessions that it has kept out so far. */
export interface Exclusion {
  readonly rule: string
  readonly keptOut: ReadonlyArray<ParentLink>
}

/**
 * All the names of the projects that a rule covers whole. A name covers a project that has ever had it. A folder covers
 * one that has no clone elsewhere, so that excluding a scratch clone leaves the real one alone.
 */
export const namesCoveredBy = (rule: string, names: Names): Names => {
  const mains = names.filter(({ kind }) => kind === "main")
  const isOutside = new Set(mains.filter(({ name }) => !isInFolder(name, rule)).map(({ project }) => project))
  const covers = ({ kind, name, project }: Name): boolean =>
    isRooted(rule)
      ? kind === "main" && !isOutside.has(project)
      : kind !== "worktree" && isExcluded([rule], { project: name })
  const projects = new Set(names.filter(covers).map(({ project }) => project))
  // A repository that was excluded by its very folder stays out when it is moved.
  const moved = new Set(mains.filter(({ name }) => endsWithNames(name, rule)).map(({ repository }) => repository))
  return names.filter(({ project, repository }) => projects.has(project) || moved.has(repository))
}

/** The same folder in its repository's main worktree. */
const inMainWorktree = ({ folder, repository }: Place): string | undefined =>
  repository &&
  repository.main + (isInFolder(folder, repository.worktree) ? folder.slice(repository.worktree.length) : "")

const coverageOf = (rule: string, names: Names): ((suspect: Suspect) => boolean) => {
  const covered = namesCoveredBy(rule, names)
  const repositories = new Set(covered.map(({ repository }) => repository))
  const projects = new Set(covered.flatMap(({ kind, name }) => (kind === "project" ? name : [])))
  const coversFolder = (folder: string | undefined): boolean =>
    folder !== undefined && isRooted(rule) && liesIn(folder, rule)
  const coversProject = (project: string | undefined): boolean =>
    project !== undefined && (projects.has(project) || isExcluded([rule], { project }))
  const coversPlace = (place: Place): boolean =>
    [place.folder, inMainWorktree(place)].some(coversFolder) ||
    (place.repository === undefined
      ? coversProject(projectOfPlace(names, place))
      : repositories.has(place.repository.id))
  return ({ project, places = [], footprint }) =>
    places.some(coversPlace) ||
    coversFolder(footprint?.cwd) ||
    (!places.some((place) => place.repository && place.project === project) && coversProject(project))
}

/** The sessions that a rule keeps out and has not before: those that it covers, and all that descend from any such. */
export const newlyKeptOut = (
  { rule, keptOut }: Exclusion,
  names: Names,
  suspects: ReadonlyArray<Suspect>,
): ReadonlyArray<ParentLink> => {
  const covered = suspects.filter(coverageOf(rule, names))
  const known = new Set(keptOut.map(({ sessionId }) => sessionId))
  const all = distinctLinks([...covered, ...descendantsOf([...keptOut, ...covered], suspects)])
  return all.filter(({ sessionId }) => !known.has(sessionId))
}

/**
 * Whether any of the memory's `exclusions` keeps a session out. A rule that is an absolute path covers that folder and
 * all below it. Any other covers each project that has that name or ends in it, in any letter case.
 */
export const isExcluded = (
  rules: ReadonlyArray<string>,
  { project, cwd }: { readonly project?: string | undefined; readonly cwd?: string | undefined },
): boolean =>
  rules.some((rule) =>
    isRooted(rule)
      ? [cwd, project].some((place) => place !== undefined && isInFolder(place, rule))
      : project !== undefined && endsWithNames(project.toLowerCase(), rule.toLowerCase()),
  )
