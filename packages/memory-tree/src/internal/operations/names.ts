// People type the start of an id, and the end of a project's name.
import * as Effect from "effect/Effect"
import { AmbiguousId, NodeNotFound, ProjectNotFound } from "../../domain/errors.ts"
import { endsWithNames } from "../../text/paths.ts"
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

/** The project of this name, else the one whose name ends in it. Letter case counts only where it tells two apart. */
export const resolveProject = Effect.fnUntraced(function* (db: Namespace, name: string) {
  const projects = yield* allProjects(db)
  if (projects.includes(name)) return name
  const asTyped = projects.filter((project) => endsWithNames(project, name))
  const inAnyCase = projects.filter((project) => endsWithNames(project.toLowerCase(), name.toLowerCase()))
  const matches = asTyped.length > 0 ? asTyped : inAnyCase
  const [only] = matches
  if (only !== undefined && matches.length === 1) return only
  const isAmbiguous = matches.length > 1
  return yield* new ProjectNotFound({ project: name, isAmbiguous, candidates: isAmbiguous ? matches : projects })
})
