import { addTo } from "../addTo.ts"
import { isSameTurn, type StoredTurn } from "./StoredTurn.ts"
import { hasMarker, isSameWording, redacted, startsWithWording, type Wording, wordingOf } from "./wording.ts"

export interface Growth {
  readonly turns: ReadonlyArray<StoredTurn>
  readonly changed: boolean
  /** The copy has the newest stored turn, so it is not an older one. */
  readonly isCurrent: boolean
  /** Some stored words were replaced by redacted ones, so a secret may have gone. */
  readonly isRedacted: boolean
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

/** Pairs each turn of the copy with its stored self: the same role, content and time, and the same repeat of those. */
const match = (stored: ReadonlyArray<StoredTurn>, copy: ReadonlyArray<StoredTurn>): Map<number, number> => {
  const identity = ({ role, time, content }: StoredTurn): string => `${time} ${role.length} ${role}${content}`
  const matches = new Map<number, number>()
  while (matches.size < copy.length && isSameTurn(stored[matches.size], copy[matches.size]))
    matches.set(matches.size, matches.size)
  const sharedStart = matches.size
  if (sharedStart === stored.length) return matches
  const places = new Map<string, Array<number>>()
  for (const [index, turn] of [...stored.entries()].slice(sharedStart).reverse()) {
    addTo(places, identity(turn), index)
  }
  for (const [index, turn] of [...copy.entries()].slice(sharedStart)) {
    const place = places.get(identity(turn))?.pop()
    if (place !== undefined) matches.set(index, place)
  }
  return matches
}

/** Pairs, in order, the turns that are left over and differ only in what is redacted. */
const matchRedacted = (
  stored: ReadonlyArray<StoredTurn>,
  copy: ReadonlyArray<StoredTurn>,
  matches: ReadonlyMap<number, number>,
): ReadonlyMap<number, number> => {
  const pairs = new Map<number, number>()
  if (matches.size === stored.length || matches.size === copy.length) return pairs

  const matched = new Set(matches.values())
  const occasion = ({ role, time }: StoredTurn): string => `${time} ${role}`
  const leftOver = new Map<string, Array<{ at: number; content: string; isMarked: boolean; wording?: Wording }>>()
  for (const [at, turn] of stored.entries()) {
    if (!matched.has(at))
      addTo(leftOver, occasion(turn), { at, content: turn.content, isMarked: hasMarker(turn.content) })
  }
  const marked = new Map([...leftOver].map(([key, turns]) => [key, turns.filter((turn) => turn.isMarked)]))

  for (const [index, turn] of copy.entries()) {
    if (matches.has(index)) continue
    // One of the two must have a marker: texts with different secrets in the open are different turns.
    const candidates = (hasMarker(turn.content) ? leftOver : marked).get(occasion(turn)) ?? []
    if (candidates.length === 0) continue
    const wording = wordingOf(turn.content)
    const self = candidates.find(
      (other) => !matched.has(other.at) && isSameWording((other.wording ??= wordingOf(other.content)), wording),
    )
    if (self === undefined) continue
    matched.add(self.at)
    pairs.set(index, self.at)
  }
  return pairs
}

/** The turn that two states of one come to, if `longer` is `shorter` with more said. */
const lengthened = (longer: StoredTurn | undefined, shorter: StoredTurn | undefined): StoredTurn | undefined => {
  if (longer === undefined || longer.role !== shorter?.role || longer.content === shorter.content) return undefined
  if (longer.content.startsWith(shorter.content)) return longer
  const isEitherRedacted = hasMarker(longer.content) || hasMarker(shorter.content)
  if (!isEitherRedacted) return undefined
  const [whole, start] = [wordingOf(longer.content), wordingOf(shorter.content)]
  const hasMore = startsWithWording(whole, start) && !isSameWording(whole, start)
  return hasMore ? { ...longer, content: redacted(longer.content) } : undefined
}

/**
 * What a session holds after a copy of it is archived. Stored turns keep their numbers, and no words are removed but
 * secrets: a turn that is redacted in the store or in the copy comes out redacted, by today's rules.
 */
export const grow = (before: ReadonlyArray<StoredTurn>, given: ReadonlyArray<StoredTurn>): Growth => {
  if (before.length === 0) return { turns: given, changed: given.length > 0, isCurrent: true, isRedacted: false }
  const [stored, copy] = [[...before], [...given]]
  const matches = match(stored, copy)
  for (const [copyAt, storedAt] of matchRedacted(stored, copy, matches)) {
    const turn = copy[copyAt]
    if (turn !== undefined) stored[storedAt] = copy[copyAt] = { ...turn, content: redacted(turn.content) }
    matches.set(copyAt, storedAt)
  }
  const matched = new Set(matches.values())
  const newest = stored.findLastIndex(isSpoken)

  /** Two states of one turn follow the same turn. In a window that starts with it, the time has to tell. */
  const standsAlike = (storedAt: number, copyAt: number): boolean => {
    const previous = spokenBefore(copy, copyAt)
    if (previous !== undefined) return isSameTurn(previous, spokenBefore(stored, storedAt))
    const isAtAnEnd = storedAt >= newest || spokenBefore(stored, storedAt) === undefined
    return stored[storedAt]?.time === copy[copyAt]?.time && (isAtAnEnd || copy[copyAt]?.time !== undefined)
  }

  const turns = [...stored]
  let fresh = [...copy.keys()].filter((index) => !matches.has(index))

  // The stored last turn was cut short, and the copy has more of it.
  for (const last of new Set([newest, stored.length - 1])) {
    const at = matched.has(last)
      ? undefined
      : fresh.find((index) => standsAlike(last, index) && lengthened(copy[index], stored[last]))
    const longer = lengthened(copy[at ?? -1], stored[last])
    if (longer === undefined) continue
    turns[last] = longer
    matched.add(last)
    fresh = fresh.filter((index) => index !== at)
  }

  // The copy's last turn was cut short, and the store has more of it.
  const end = copy.length - 1
  const isFuller = (turn: StoredTurn, at: number): boolean =>
    !matched.has(at) && standsAlike(at, end) && lengthened(turn, copy[end]) !== undefined
  const fullerAt = fresh.at(-1) === end ? stored.findIndex(isFuller) : -1
  const fuller = lengthened(stored[fullerAt], copy[end])
  if (fuller !== undefined) {
    turns[fullerAt] = fuller
    fresh.pop()
  }

  const isRedacted = before.some((turn, at) => turn !== turns[at] && !turns[at]?.content.startsWith(turn.content))
  return {
    turns: turns.concat(fresh.flatMap((index) => copy[index] ?? [])),
    changed: fresh.length > 0 || before.some((turn, at) => !isSameTurn(turn, turns[at])),
    isCurrent: matched.has(newest) || matched.has(stored.length - 1) || fresh.length > 0,
    isRedacted,
  }
}
