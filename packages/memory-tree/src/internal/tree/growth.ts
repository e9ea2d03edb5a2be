import { addTo } from "../addTo.ts"
import { isSameTurn, type StoredTurn } from "./StoredTurn.ts"
import {
  differInRemoved,
  hasMarker,
  isSameWording,
  redacted,
  saferOf,
  startsWithWording,
  type Wording,
  wordingOf,
} from "./wording.ts"

/** A session's turns after one more copy, and what that did to them. */
export interface Growth {
  readonly turns: ReadonlyArray<StoredTurn>
  readonly changed: boolean
  /** The copy has the newest stored turn, so it is not an older one. */
  readonly isCurrent: boolean
  /** Some stored words were replaced by redacted ones, so a secret may have gone. */
  readonly isRedacted: boolean
}

/** A growth, and how the copy lines up with what was stored. */
export interface Grown extends Growth {
  /** For each turn of the copy that was stored: its place in the copy, and its place in the store. */
  readonly places: ReadonlyMap<number, number>
  /** The places of the stored turns that the copy does not have in full. */
  readonly lacking: ReadonlySet<number>
}

// A system prompt may change with every save, so it says nothing of where a turn stands.
const isSpoken = (turn: StoredTurn): boolean => turn.role !== "system"

const spokenBefore = (turns: ReadonlyArray<StoredTurn>, index: number): StoredTurn | undefined => {
  for (let at = index - 1; at >= 0; at--) {
    const turn = turns[at]
    if (turn !== undefined && isSpoken(turn)) return turn
  }
  return undefined
}

const commonPrefixLength = (a: ReadonlyArray<StoredTurn>, b: ReadonlyArray<StoredTurn>): number => {
  const firstDifference = a.findIndex((turn, at) => !isSameTurn(turn, b[at]))
  return firstDifference < 0 ? a.length : firstDifference
}

/** For each turn of a copy that is already stored: its place in the copy, and its place in the store. */
type Matches = Map<number, number>

/** Pairs each turn of the copy with its stored self: the same role, content and time, and the same repeat of those. */
const match = (stored: ReadonlyArray<StoredTurn>, copy: ReadonlyArray<StoredTurn>): Matches => {
  const shared = commonPrefixLength(stored, copy)
  const matches: Matches = new Map(Array.from({ length: shared }, (_, at) => [at, at]))
  if (shared === stored.length) return matches

  // Each list is kept backwards, so that `pop` gives the earliest repeat that is still free.
  const identity = ({ role, time, content }: StoredTurn): string => `${time} ${role.length} ${role}${content}`
  const places = new Map<string, Array<number>>()
  for (const [storedAt, turn] of [...stored.entries()].slice(shared).reverse()) addTo(places, identity(turn), storedAt)
  for (const [copyAt, turn] of [...copy.entries()].slice(shared)) {
    const storedAt = places.get(identity(turn))?.pop()
    if (storedAt !== undefined) matches.set(copyAt, storedAt)
  }
  return matches
}

/** Who spoke, and when. Two states of one turn have the same. */
export const occasionOf = ({ role, time }: StoredTurn): string => `${time} ${role}`

/** A stored turn that the copy does not have word for word. */
interface LeftOver {
  readonly at: number
  readonly isMarked: boolean
  /** Slow to make, so it is made when it is first compared. */
  readonly wording: () => Wording
}

const leftOverAt = (at: number, { content }: StoredTurn): LeftOver => {
  let wording: Wording | undefined
  return { at, isMarked: hasMarker(content), wording: () => (wording ??= wordingOf(content)) }
}

/** Pairs, in order, the turns that are left over and differ only in what is redacted. */
const matchRedacted = (stored: ReadonlyArray<StoredTurn>, copy: ReadonlyArray<StoredTurn>, exact: Matches): Matches => {
  const matches: Matches = new Map()
  if (exact.size === stored.length || exact.size === copy.length) return matches

  const taken = new Set(exact.values())
  const leftOver = new Map<string, Array<LeftOver>>()
  for (const [at, turn] of stored.entries()) if (!taken.has(at)) addTo(leftOver, occasionOf(turn), leftOverAt(at, turn))
  const marked = new Map([...leftOver].map(([occasion, turns]) => [occasion, turns.filter((turn) => turn.isMarked)]))

  for (const [copyAt, turn] of copy.entries()) {
    if (exact.has(copyAt)) continue
    // One of the two must have a marker: texts with different secrets in the open are different turns.
    const candidates = (hasMarker(turn.content) ? leftOver : marked).get(occasionOf(turn)) ?? []
    if (candidates.length === 0) continue
    const wording = wordingOf(turn.content)
    const isSelf = ({ at, wording: ofStored }: LeftOver): boolean =>
      isSameWording(ofStored(), wording) ||
      (turn.time !== undefined && differInRemoved(stored[at]?.content ?? "", turn.content))
    const self = candidates.find((other) => !taken.has(other.at) && isSelf(other))
    if (self === undefined) continue
    taken.add(self.at)
    matches.set(copyAt, self.at)
  }
  return matches
}

/** The turn that two states of one come to, if `longer` is `shorter` with more said. */
export const lengthened = (longer: StoredTurn | undefined, shorter: StoredTurn | undefined): StoredTurn | undefined => {
  if (longer === undefined || longer.role !== shorter?.role || longer.content === shorter.content) return undefined
  if (longer.content.startsWith(shorter.content)) return longer
  const isEitherRedacted = hasMarker(longer.content) || hasMarker(shorter.content)
  if (!isEitherRedacted) return undefined
  const [whole, start] = [wordingOf(longer.content), wordingOf(shorter.content)]
  const hasMore = startsWithWording(whole, start) && !isSameWording(whole, start)
  return hasMore ? { ...longer, content: redacted(longer.content) } : undefined
}

/** Whether two turns could be states of one: they follow the same turn. In a window that starts there, the time tells. */
const isSamePlace = (
  stored: ReadonlyArray<StoredTurn>,
  storedAt: number,
  copy: ReadonlyArray<StoredTurn>,
  copyAt: number,
): boolean => {
  const previous = spokenBefore(copy, copyAt)
  if (previous !== undefined) return isSameTurn(previous, spokenBefore(stored, storedAt))
  const time = copy[copyAt]?.time
  const isAtAnEnd = storedAt >= stored.findLastIndex(isSpoken) || spokenBefore(stored, storedAt) === undefined
  return stored[storedAt]?.time === time && (isAtAnEnd || time !== undefined)
}

/**
 * What a session holds after a copy of it is archived. Stored turns keep their numbers, and no words are removed but
 * secrets: a turn that is redacted in the store or in the copy comes out redacted, by today's rules.
 */
export const grow = (before: ReadonlyArray<StoredTurn>, given: ReadonlyArray<StoredTurn>): Grown => {
  if (before.length === 0)
    return {
      turns: given,
      changed: given.length > 0,
      isCurrent: true,
      isRedacted: false,
      places: new Map(),
      lacking: new Set(),
    }
  const stored = [...before]
  const copy = [...given]
  const matches = match(stored, copy)
  for (const [copyAt, storedAt] of matchRedacted(stored, copy, matches)) {
    matches.set(copyAt, storedAt)
    const [turn, self] = [copy[copyAt], stored[storedAt]]
    if (turn === undefined || self === undefined) continue
    const safe = { ...turn, content: saferOf(self.content, turn.content) }
    stored[storedAt] = safe
    copy[copyAt] = safe
  }

  const turns = [...stored]
  const matched = new Set(matches.values())
  const fresh = new Set([...copy.keys()].filter((copyAt) => !matches.has(copyAt)))
  /** The last turn that is stored, and the last that is no system prompt. They are mostly the same. */
  const storedEnds = [...new Set([stored.findLastIndex(isSpoken), stored.length - 1])]

  // The stored last turn was cut short, and the copy has more of it.
  for (const storedAt of storedEnds.filter((at) => !matched.has(at))) {
    for (const copyAt of fresh) {
      const longer = isSamePlace(stored, storedAt, copy, copyAt) && lengthened(copy[copyAt], stored[storedAt])
      if (!longer) continue
      turns[storedAt] = longer
      matches.set(copyAt, storedAt)
      matched.add(storedAt)
      fresh.delete(copyAt)
      break
    }
  }

  // The copy's last turn was cut short, and the store has more of it.
  const copyEnd = copy.length - 1
  for (const [storedAt, turn] of stored.entries()) {
    if (!fresh.has(copyEnd)) break
    if (matched.has(storedAt) || !isSamePlace(stored, storedAt, copy, copyEnd)) continue
    const longer = lengthened(turn, copy[copyEnd])
    if (longer === undefined) continue
    turns[storedAt] = longer
    fresh.delete(copyEnd)
  }

  return {
    turns: turns.concat([...fresh].flatMap((copyAt) => copy[copyAt] ?? [])),
    changed: fresh.size > 0 || before.some((turn, at) => !isSameTurn(turn, turns[at])),
    isCurrent: fresh.size > 0 || storedEnds.some((at) => matched.has(at)),
    places: matches,
    lacking: new Set([...before.keys()].filter((at) => !matched.has(at))),
    isRedacted: before.some((turn, at) => turn !== turns[at] && !turns[at]?.content.startsWith(turn.content)),
  }
}
