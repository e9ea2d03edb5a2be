import { ancestorsOf } from "#core/family/agentId"
import { addTo } from "../addTo.ts"

/** A session and the one that started it. It may be stored, forgotten, or one that never spoke. */
export interface ParentLink {
  readonly sessionId: string
  readonly parentSessionId?: string | undefined
}

/** The ids of these sessions. */
export const idsOf = (sessions: ReadonlyArray<ParentLink>): ReadonlyArray<string> =>
  sessions.map((session) => session.sessionId)

const uuid = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i

/**
 * The sessions that this one is known to descend from. An agent's id spells out all its ancestors, so it bridges those
 * that were never stored. Any other id that merely starts with another says nothing.
 */
export const ancestorIdsOf = ({ sessionId, parentSessionId }: ParentLink): ReadonlyArray<string> =>
  parentSessionId === undefined
    ? ancestorsOf(sessionId)
    : [parentSessionId, ...ancestorsOf(parentSessionId), ...ancestorsOf(sessionId)]

/** What its children may call it. Codex's sub-agent is stored as `<parent>/<UUID>`, and they know only the UUID. */
const namesOf = ({ sessionId, parentSessionId }: ParentLink): ReadonlyArray<string> => {
  const ownPart = sessionId.slice(sessionId.lastIndexOf("/") + 1)
  const isThread = sessionId === `${parentSessionId}/${ownPart}` && uuid.test(ownPart)
  return isThread ? [sessionId, ownPart] : [sessionId]
}

/** Those of `known` that descend from any of `ancestors`, however deep. */
export const descendantsOf = <A extends ParentLink>(
  ancestors: ReadonlyArray<ParentLink>,
  known: ReadonlyArray<A>,
): ReadonlyArray<A> => {
  const below = new Map<string, Array<A>>()
  for (const session of known) for (const ancestor of ancestorIdsOf(session)) addTo(below, ancestor, session)

  const found = new Set<A>()
  // A set is iterated to its end as it grows, and takes no name twice, so a circle ends too.
  const names = new Set(ancestors.flatMap(namesOf))
  for (const name of names) {
    for (const session of below.get(name) ?? []) {
      found.add(session)
      for (const next of namesOf(session)) names.add(next)
    }
  }
  return [...found]
}

/** A session and all its descendants. The session itself is there even if nothing is known of it. */
export const familyOf = (sessionId: string, known: ReadonlyArray<ParentLink>): ReadonlyArray<ParentLink> => {
  const head = known.find((session) => session.sessionId === sessionId) ?? { sessionId }
  return [head, ...descendantsOf([head], known).filter((session) => session.sessionId !== sessionId)]
}

/** One entry a session: the first that names its parent, else the first. */
export const distinctLinks = (all: ReadonlyArray<ParentLink>): ReadonlyArray<ParentLink> => {
  const byId = new Map<string, ParentLink>()
  for (const session of all)
    if (byId.get(session.sessionId)?.parentSessionId === undefined) byId.set(session.sessionId, session)
  return [...byId.values()]
}

/** The links without which some stored session would lose an ancestor. */
export const linksAbove = (
  stored: ReadonlyArray<ParentLink>,
  links: ReadonlyArray<ParentLink>,
): ReadonlyArray<ParentLink> => {
  const byName = new Map(links.flatMap((link) => namesOf(link).map((name) => [name, link] as const)))
  const needed = new Set<ParentLink | undefined>()
  const names = new Set(
    stored.flatMap((session) => [session.parentSessionId ?? session.sessionId, ...ancestorIdsOf(session)]),
  )
  for (const name of names) {
    const link = byName.get(name)
    needed.add(link)
    for (const ancestor of link === undefined ? [] : ancestorIdsOf(link)) names.add(ancestor)
  }
  return links.filter((link) => needed.has(link))
}
