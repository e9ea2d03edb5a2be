// A later reader may make other turns of the same log. A stored turn gives way only on the log's own evidence: a record of
// that very time, or the same lines in the same place. So a copy that is older, or that went on differently on another
// machine, takes nothing away.
import type { SourceLog } from "forkleaf/archivist"
import { addTo } from "../addTo.ts"
import { type Grown, type Growth, grow, lengthened } from "./growth.ts"
import { isSameTurn, type StoredTurn } from "./StoredTurn.ts"
import { hasMarker, saferOf } from "./wording.ts"

type Turns = ReadonlyArray<StoredTurn>

/** A turn is compared with only so many others, or two long sessions that differ throughout would take minutes. */
const MAX_RIVALS = 16

const wordsIn = ({ content }: StoredTurn): ReadonlySet<string> => new Set(content.match(/[\p{L}\p{N}]+/gu))

/** Whether two turns of one time could be readings of one record: one has the other, or they share a role and most words. */
const areAlike = (a: StoredTurn, b: StoredTurn): boolean => {
  if (a.content.includes(b.content) || b.content.includes(a.content)) return true
  if (a.role !== b.role) return false
  const [ofA, ofB] = [wordsIn(a), wordsIn(b)]
  return [...ofA].filter((word) => ofB.has(word)).length * 2 > Math.min(ofA.size, ofB.size)
}

const byTime = (turns: Turns): ReadonlyMap<number | undefined, Turns> => {
  const groups = new Map<number, Array<StoredTurn>>()
  for (const turn of turns) if (turn.time !== undefined) addTo(groups, turn.time, turn)
  return groups
}

/** The turns that are left when those that another session's copy has are taken out. */
export const withoutTurnsOf = (stored: Turns, copy: Turns): Turns => {
  const readings = byTime(copy)
  return stored.filter((turn) => !readings.get(turn.time)?.some((other) => areAlike(turn, other)))
}

const linesOf = ({ content }: StoredTurn): ReadonlyArray<string> =>
  content.split("\n").filter((line) => /\S/.test(line))

const hasAllLines = (a: StoredTurn, b: StoredTurn): boolean => {
  const lines = new Set(linesOf(a))
  return linesOf(b).every((line) => lines.has(line))
}

/**
 * Gives a way to find a stored turn that has no time among a copy's new turns. The two follow the same turn, begin or end
 * with the same line, and one has all the lines of the other.
 */
const untimedReadings = ({ places, lacking }: Grown, stored: Turns, copy: Turns): ((at: number) => Turns) => {
  const keysOf = (turn: StoredTurn, after: number): ReadonlyArray<string> =>
    [0, -1].map((end) => JSON.stringify([after, turn.role, end, linesOf(turn).at(end)]))

  const candidates = new Map<string, Array<StoredTurn>>()
  let after = -1
  for (const [copyAt, turn] of copy.entries()) {
    after = places.get(copyAt) ?? after
    if (places.has(copyAt) || turn.time !== undefined) continue
    for (const key of keysOf(turn, after)) addTo(candidates, key, turn)
  }

  const readings = new Map<number, Turns>()
  after = -1
  for (const [at, turn] of stored.entries()) {
    if (!lacking.has(at)) after = at
    if (!lacking.has(at) || turn.time !== undefined) continue
    const near = keysOf(turn, after).flatMap((key) => candidates.get(key)?.slice(0, MAX_RIVALS) ?? [])
    readings.set(
      at,
      near.filter((other) => hasAllLines(turn, other) || hasAllLines(other, turn)),
    )
  }
  return (at) => readings.get(at) ?? []
}

/** A reply grows as its log does, so a copy may have only the start of it. */
const isCutShortIn = (reading: StoredTurn, stored: StoredTurn): boolean =>
  stored.role === "assistant" && lengthened(stored, reading) !== undefined

/** Redaction still goes one way. */
const corrected = (stored: StoredTurn, reading: StoredTurn): StoredTurn =>
  hasMarker(stored.content) ? { ...reading, content: saferOf(stored.content, reading.content) } : reading

/** Puts each turn that an earlier reader missed before the one that follows it in the copy. `kept` has a hole for each that went. */
const withMissed = (
  kept: ReadonlyArray<StoredTurn | undefined>,
  copy: Turns,
  placeOf: ReadonlyMap<StoredTurn | undefined, number>,
  missed: ReadonlySet<StoredTurn>,
): Turns => {
  const before = new Map<number, Turns>()
  const waiting: Array<StoredTurn> = []
  for (const turn of copy) {
    const place = placeOf.get(turn)
    if (missed.has(turn)) waiting.push(turn)
    else if (place !== undefined) before.set(place, waiting.splice(0))
  }
  return [...kept.flatMap((turn, at) => [...(before.get(at) ?? []), ...(turn ? [turn] : [])]), ...waiting]
}

/** What is known of the stored session, beside its turns. */
interface History {
  readonly isOfEarlierRelease: boolean
  readonly hasParent: boolean
}

/** `grow`, for a copy that was read from a log. It also corrects what earlier readers made of that log's records. */
export const reread = (
  before: Turns,
  copy: Turns,
  log: SourceLog,
  { isOfEarlierRelease, hasParent }: History,
): Growth => {
  const growth = grow(before, copy)
  if (before.length === 0) return growth
  const stored = growth.turns.slice(0, before.length)
  const fresh = new Set(growth.turns.slice(before.length))
  const placeOf = new Map([...growth.places].map(([copyAt, storedAt]) => [copy[copyAt], storedAt]))
  const timed = byTime([...new Set([...fresh, ...copy])])
  const untimed = untimedReadings(growth, stored, copy)
  const lastShared = before.findLastIndex((_, at) => !growth.lacking.has(at))
  // A reader leaves out what was rewound, and a fork's copy of its parent's turns, which may be stored nowhere else.
  const mayOmitDialog = log.hasRewinds || (hasParent && !isOfEarlierRelease)
  const isInLog = (turn: StoredTurn | undefined): boolean => turn?.time !== undefined && log.hasRecordAt(turn.time)

  /** Whether the copy has got past a stored turn. Records may share a time, so at its end a time alone is no proof. */
  const isPassed = ({ time }: StoredTurn, at: number): boolean =>
    at < lastShared || (isOfEarlierRelease && !timed.has(time) && isInLog(before.at(-1)))

  /** What becomes of a stored turn that the copy does not have word for word. */
  const fateOf = (turn: StoredTurn, at: number): StoredTurn | undefined => {
    const rivals = timed.get(turn.time) ?? []
    const alike = [...rivals.slice(0, MAX_RIVALS).filter((rival) => areAlike(turn, rival)), ...untimed(at)]
    const reading = alike.find((each) => fresh.has(each))
    if (reading !== undefined) {
      fresh.delete(reading)
      placeOf.set(reading, at)
    }
    if (!isPassed(turn, at) && alike.some((each) => isCutShortIn(each, turn))) return turn
    if (reading !== undefined) return corrected(turn, reading)
    // It is stored a second time, or its record is no dialog.
    const isSpare = alike.length > 0 || (!mayOmitDialog && !rivals.some(({ role }) => role === turn.role))
    return isSpare && isInLog(turn) && isPassed(turn, at) ? undefined : turn
  }

  const kept = stored.map((turn, at) => (growth.lacking.has(at) ? fateOf(turn, at) : turn))
  const turns = withMissed(kept, copy, placeOf, fresh)
  return {
    turns,
    changed: turns.length !== before.length || turns.some((turn, at) => !isSameTurn(turn, before[at])),
    isCurrent: growth.isCurrent,
    isRedacted: growth.isRedacted || kept.some((turn, at) => turn && turn !== stored[at] && hasMarker(turn.content)),
  }
}
