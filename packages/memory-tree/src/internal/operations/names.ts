// People type the start of an id, and the end of a project's name.
import * as Effect from "effect/Effect"
import { AmbiguousId, AmbiguousProject, NodeNotFound, ProjectNotFound } from "../../domain/errors.ts"
import { endsWithNames } from "../../text/paths.ts"
import { allNames } from "../sql/nameRows.ts"
import type { Namespace } from "../sql/Namespace.ts"
import { allProjects, idsStartingWith } from "../sql/sessionRows.ts"
import { findNode } from "./browse.ts"

const MAX_CANDIDATES = 10

/** The id itself if a node has it, else the one id of a session or a summary that starts with it. */
export const resolveId = Effect.fnUntraced(function* (db: Namespace, id: string) {
  if ((yield* findNode(db, id)) !== undefined) return id
  const ids = id === "" ? [] : yield* idsStartingWith(db, id)
  const [first, ...others] = ids
  if (first === undefined) return yield* new NodeNotFound({ id })
  // A sub-agent's id starts with its parent's, which is the one that is meant.
  if (others.every((other) => other.startsWith(`${first}/`))) return first
  return yield* new AmbiguousId({ id, candidates: ids.slice(0, MAX_CANDIDATES) })
})

/** Those of `whole` that are this name, else those that end in it. Letter case counts only where it tells two apart. */
const matchesOf = (whole: ReadonlyArray<string>, name: string): ReadonlyArray<string> => {
  if (whole.includes(name)) return [name]
  const asTyped = whole.filter((each) => endsWithNames(each, name))
  return asTyped.length > 0 ? asTyped : whole.filter((each) => endsWithNames(each.toLowerCase(), name.toLowerCase()))
}

/** The stored projects that this is a former name or a folder of. */
const formerlyNamed = Effect.fnUntraced(function* (db: Namespace, projects: ReadonlyArray<string>, name: string) {
  const names = (yield* allNames(db)).filter(({ kind, project }) => kind !== "worktree" && projects.includes(project))
  const whole = names.map((each) => each.name)
  const matches = matchesOf(whole, name)
  return [...new Set(names.filter((each) => matches.includes(each.name)).map(({ project }) => project))]
})

/** The project of this name, else the one whose name ends in it, else the one that was so named before. */
export const resolveProject = Effect.fnUntraced(function* (db: Namespace, name: string) {
  const projects = yield* allProjects(db)
  const named = matchesOf(projects, name)
  const matches = named.length > 0 ? named : yield* formerlyNamed(db, projects, name)
  if (matches.length > 1) return yield* new AmbiguousProject({ project: name, candidates: matches })
  return matches[0] ?? (yield* new ProjectNotFound({ project: name, candidates: projects }))
})
