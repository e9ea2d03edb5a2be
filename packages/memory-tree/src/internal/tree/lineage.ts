import { ancestorsOf } from "#core/family/agentId"
import { addTo } from "../addTo.ts"

/** A session and the one that started it. It may be stored, forgotten, or one that never spoke. */
export interface Kin {
  readonly sessionId: string
  readonly parentSessionId?: string | undefined
}

/** The ids of these sessions. */
export const idsOf = (sessions: ReadonlyArray<Kin>): ReadonlyArray<string> => sessions.map((kin) => kin.sessionId)

const uuid = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i

/**
 * The sessions that this one is known to descend from. An agent's id spells out all its ancestors, so it bridges those
 * that were never stored. Any other id that merely starts with another says nothing.
 */
export const eldersOf = ({ sessionId, parentSessionId }: Kin): ReadonlyArray<string> =>
  parentSessionId === undefined
    ? ancestorsOf(sessionId)
    : [parentSessionId, ...ancestorsOf(parentSessionId), ...ancestorsOf(sessionId)]

/** What its children may call it. Codex's sub-agent is stored as `<parent>/<UUID>`, and they know only the UUID. */
const namesOf = ({ sessionId, parentSessionId }: Kin): ReadonlyArray<string> => {
  const ownPart = sessionId.slice(sessionId.lastIndexOf("/") + 1)
  const isThread = sessionId === `${parentSessionId}/${ownPart}` && uuid.test(ownPart)
  return isThread ? [sessionId, ownPart] : [sessionId]
}

/** Those of `known` that descend from any of `elders`, however deep. */
export const descendantsOf = <A extends Kin>(elders: ReadonlyArray<Kin>, known: ReadonlyArray<A>): ReadonlyArray<A> => {
  const below = new Map<string, Array<A>>()
  for (const kin of known) for (const elder of eldersOf(kin)) addTo(below, elder, kin)

  const found = new Set<A>()
  // A set is iterated to its end as it grows, and takes no name twice, so a circle ends too.
  const names = new Set(elders.flatMap(namesOf))
  for (const name of names) {
    for (const kin of below.get(name) ?? []) {
      found.add(kin)
      for (const next of namesOf(kin)) names.add(next)
    }
  }
  return [...found]
}

/** A session and all its descendants. The session itself is there even if nothing is known of it. */
export const familyOf = (sessionId: string, known: ReadonlyArray<Kin>): ReadonlyArray<Kin> => {
  const head = known.find((kin) => kin.sessionId === sessionId) ?? { sessionId }
  return [head, ...descendantsOf([head], known).filter((kin) => kin.sessionId !== sessionId)]
}

/** One entry a session: the first that names its parent, else the first. */
export const distinctKin = (all: ReadonlyArray<Kin>): ReadonlyArray<Kin> => {
  const byId = new Map<string, Kin>()
  for (const kin of all) if (byId.get(kin.sessionId)?.parentSessionId === undefined) byId.set(kin.sessionId, kin)
  return [...byId.values()]
}

/** The links without which some stored session would lose an ancestor. */
export const linksAbove = (stored: ReadonlyArray<Kin>, links: ReadonlyArray<Kin>): ReadonlyArray<Kin> => {
  const byName = new Map(links.flatMap((link) => namesOf(link).map((name) => [name, link] as const)))
  const needed = new Set<Kin | undefined>()
  const names = new Set(stored.flatMap((kin) => [kin.parentSessionId ?? kin.sessionId, ...eldersOf(kin)]))
  for (const name of names) {
    const link = byName.get(name)
    needed.add(link)
    for (const elder of link === undefined ? [] : eldersOf(link)) names.add(elder)
  }
  return links.filter((link) => needed.has(link))
}
