import { isMarker, type Term } from "../../text/terms.ts"
import { decodeTermStream, QUESTION, TURN, TURN_HEADER } from "../index/termStream.ts"
import { isEcho, isShrug, type Sentence } from "./echo.ts"
import type { Matcher } from "./matcher.ts"
import { isGenericSpeaker } from "./query.ts"
// Finds the query's terms in one leaf, turn by turn.

/** One occurrence of a query term. */
export interface Match {
  /** Which of the query's terms it is. */
  readonly slot: number
  /** Where it is in the leaf's term stream. */
  readonly position: number
  /** 1, or less if it is in words that tell nothing. */
  strength: number
}

/** A turn, and the query's terms in it. The title is turn 0. */
export interface MatchedTurn {
  readonly number: number
  readonly speaker: Term
  /** The position of its first term, and how many it has. */
  readonly start: number
  readonly length: number
  readonly matches: ReadonlyArray<Match>
}

interface MatchedLeaf {
  /** Every turn, matched or not, so that neighbours in the list are neighbours in the conversation. */
  readonly turns: ReadonlyArray<MatchedTurn>
  /** It asks the query, and has too little of it anywhere else. */
  readonly onlyAsks: boolean
  /** It only asks, and is told "I don't know". */
  readonly isUnanswered: boolean
}

/** The strength of words that match but tell nothing. They are still found. */
const FAINT = 0.1

/** Finds the query's terms in the parts of a leaf. */
export const matchLeaf = (matcher: Matcher, parts: ReadonlyArray<{ readonly terms: Uint8Array }>): MatchedLeaf => {
  const stream = decodeTermStream(Buffer.concat(parts.map((part) => part.terms)))
  const turns = turnsIn(matcher, stream)
  const { hasEcho, hasShrug } = fadeEchoes(matcher, stream, turns)
  fadeNames(matcher, turns)
  const onlyAsks = hasEcho && strongSlots(turns).size < matcher.nearlyAll
  return { turns, onlyAsks, isUnanswered: onlyAsks && hasShrug }
}

/** Whether a turn has one of the query's words: whole, or as all of its parts in a row. */
export const hasWholeWord = ({ wholeWords }: Matcher, { matches }: MatchedTurn): boolean =>
  matches.some((first, index) =>
    wholeWords.some((slots) =>
      slots.every((slot, step) => {
        const match = matches[index + step]
        return match?.slot === slot && match.position === first.position + step
      }),
    ),
  )

/**
 * Where the query's terms are, in order. A search from the command line ends before V8 has compiled it, so the engine's
 * own `indexOf` and `sort` do the scanning, and code of ours runs once a turn or a match, never once a word.
 */
const positionsIn = ({ slots }: Matcher, stream: Int32Array): Int32Array => {
  const positions: Array<number> = []
  for (const term of slots.keys()) {
    for (let at = stream.indexOf(term); at >= 0; at = stream.indexOf(term, at + 1)) {
      const isSpeaker = stream[at - 1] === TURN
      if (!isSpeaker) positions.push(at)
    }
  }
  return new Int32Array(positions).sort()
}

const turnsIn = (matcher: Matcher, stream: Int32Array): ReadonlyArray<MatchedTurn> => {
  const positions = positionsIn(matcher, stream)
  const turns: Array<MatchedTurn> = []
  let taken = 0
  let header = 0
  while (header < stream.length) {
    const start = header + TURN_HEADER
    const nextHeader = stream.indexOf(TURN, start)
    const end = nextHeader < 0 ? stream.length : nextHeader

    const matches: Array<Match> = []
    for (; taken < positions.length; taken++) {
      const position = positions[taken] ?? 0
      if (position >= end) break
      const slot = matcher.slots.get(stream[position] ?? 0) ?? 0
      matches.push({ slot, position, strength: 1 })
    }
    turns.push({ number: turns.length, speaker: stream[header + 1] ?? 0, start, length: end - start, matches })
    header = end
  }
  return turns
}

interface MatchedSentence extends Sentence {
  readonly matches: ReadonlyArray<Match>
}

/** The sentences of a turn that have at least this many matches. */
const sentencesWith = (atLeast: number, stream: Int32Array, turn: MatchedTurn): ReadonlyArray<MatchedSentence> => {
  const { matches } = turn
  const sentences: Array<MatchedSentence> = []
  let next = 0
  while (next + atLeast <= matches.length) {
    const first = next++
    const position = matches[first]?.position ?? 0
    let end = position
    while (!isMarker(stream[end] ?? 0)) end++
    while ((matches[next]?.position ?? Infinity) < end) next++
    if (next - first < atLeast) continue

    let start = position
    while (start > turn.start && !isMarker(stream[start - 1] ?? 0)) start--
    const hasQuestionMark = stream[end] === QUESTION
    sentences.push({ terms: stream.subarray(start, end), hasQuestionMark, matches: matches.slice(first, next) })
  }
  return sentences
}

const fade = ({ matches }: MatchedSentence): void => {
  for (const match of matches) match.strength = FAINT
}

/** Fades each earlier asking of the query, and an "I don't know" in the turn after it. Says whether there was any. */
const fadeEchoes = (
  matcher: Matcher,
  stream: Int32Array,
  turns: ReadonlyArray<MatchedTurn>,
): { hasEcho: boolean; hasShrug: boolean } => {
  const mayAsk = turns.filter((turn) => turn.matches.length >= matcher.nearlyAll)
  let hasEcho = false
  let hasShrug = false
  for (const turn of mayAsk) {
    const echoes = sentencesWith(matcher.nearlyAll, stream, turn).filter((sentence) => isEcho(matcher, sentence))
    if (echoes.length === 0) continue
    hasEcho = true
    echoes.forEach(fade)
    const reply = turns[turn.number + 1]
    const shrugs = reply === undefined ? [] : sentencesWith(1, stream, reply).filter(isShrug)
    shrugs.forEach(fade)
    if (shrugs.length > 0) hasShrug = true
  }
  return { hasEcho, hasShrug }
}

/** A person's name in the text is mostly someone addressing them. What they said is the `speaker` signal. */
const fadeNames = ({ slots }: Matcher, turns: ReadonlyArray<MatchedTurn>): void => {
  const people = [...new Set(turns.map((turn) => turn.speaker))].filter((speaker) => !isGenericSpeaker(speaker))
  const nameSlots = new Set(people.flatMap((person) => slots.get(person) ?? []))
  if (nameSlots.size === 0) return
  for (const match of turns.flatMap((turn) => turn.matches)) if (nameSlots.has(match.slot)) match.strength = FAINT
}

const strongSlots = (turns: ReadonlyArray<MatchedTurn>): ReadonlySet<number> => {
  const slots = new Set<number>()
  for (const { matches } of turns) for (const { slot, strength } of matches) if (strength > FAINT) slots.add(slot)
  return slots
}
