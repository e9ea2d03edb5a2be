// Cuts the few lines that a hit shows out of its best turn.
import type { SearchHit } from "../../domain/nodes.ts"
import { safeCut } from "../../text/clip.ts"
import type { Span } from "../../text/literal.ts"
import { visitWords } from "../../text/words.ts"
import type { Matcher } from "./matcher.ts"
import type { MatchedTurn } from "./matches.ts"
import { bestSpan, ROUNDING_ERROR } from "./signals.ts"

/** The length of a passage, unless the caller asks for another. */
export const PASSAGE_CHARACTERS = 320
/** The matches may fill this much of such a passage. The rest is for the words around them. */
const CORE_CHARACTERS = PASSAGE_CHARACTERS * 0.8

/** A part of a text, with `…` where it was cut, and the places in it that matched. */
export type Passage = Pick<SearchHit, "passage" | "highlights">

/** A word that has some of the query's terms, and where it is in the turn's text. */
interface FoundWord extends Span {
  readonly slots: ReadonlyArray<number>
}

/** About `length` characters of a text around its core. `marksIn` gives what to highlight in the stretch that is shown. */
export const passageAround = (
  text: string,
  core: Span,
  length: number,
  marksIn: (shown: Span) => ReadonlyArray<Span>,
): Passage => {
  // Half of the spare room goes before the core, or more if the text ends soon after it.
  const spare = Math.max(0, length - (core.end - core.start))
  const roomBefore = Math.max(Math.floor(spare / 2), spare - (text.length - core.end))
  const start = startBefore(text, core.start, roomBefore)
  const end = endAfter(text, core.end, start + length)

  const lead = start > 0 ? "…" : ""
  const trail = end < text.length ? "…" : ""
  const marks = marksIn({ start, end }).filter((mark) => mark.start >= start && mark.end <= end)
  return { passage: lead + text.slice(start, end) + trail, highlights: highlightsOf(marks, lead.length - start) }
}

/** The stretch of a turn that has the most of the query. */
export const passageOf = (matcher: Matcher, turn: MatchedTurn, text: string, length: number): Passage => {
  const words = coreOf(matcher, turn, text)
  const core = { start: words[0]?.start ?? 0, end: words.at(-1)?.end ?? 0 }
  // One more character on each side shows whether a word at the edge is whole.
  return passageAround(text, core, length, ({ start, end }) =>
    wordsBetween(matcher, text, Math.max(0, start - 1), end + 1),
  )
}

/** A turn may be megabytes. Its terms say roughly where the best words are, so reading starts there and widens. */
const coreOf = (matcher: Matcher, turn: MatchedTurn, text: string): ReadonlyArray<FoundWord> => {
  const { matches } = bestSpan(matcher, turn.matches)
  const termsBefore = (matches[0]?.position ?? turn.start) - turn.start
  const guess = Math.floor((text.length * termsBefore) / Math.max(1, turn.length))
  for (let reach = PASSAGE_CHARACTERS; ; reach *= 3) {
    const core = densest(matcher, wordsBetween(matcher, text, Math.max(0, guess - reach), guess + reach))
    const slots = new Set(core.flatMap((word) => word.slots))
    if (reach >= text.length || matches.every(({ slot }) => slots.has(slot))) return core
  }
}

/** The query's words between two places in a text, but for any that those places may cut in two. */
const wordsBetween = ({ slots }: Matcher, text: string, from: number, to: number): ReadonlyArray<FoundWord> => {
  const found: Array<FoundWord> = []
  visitWords(text.slice(from, to), {
    word: ({ terms }, start, end) => {
      const isCut = (start === 0 && from > 0) || (from + end === to && to < text.length)
      if (isCut || !terms.some((term) => slots.has(term))) return
      found.push({ slots: terms.flatMap((term) => slots.get(term) ?? []), start: from + start, end: from + end })
    },
  })
  return found
}

/** The words that fit in one passage and weigh the most. A term counts once, however often it is there. */
const densest = ({ weights }: Matcher, words: ReadonlyArray<FoundWord>): ReadonlyArray<FoundWord> => {
  // A window slides over the words. It starts at `from`, and `counts` says how often it has each slot.
  const counts = weights.map(() => 0)
  let from = 0
  let weight = 0
  const enter = (slot: number): void => {
    if (counts[slot] === 0) weight += weights[slot] ?? 0
    counts[slot] = (counts[slot] ?? 0) + 1
  }
  const leave = (slot: number): void => {
    counts[slot] = (counts[slot] ?? 0) - 1
    if (counts[slot] === 0) weight -= weights[slot] ?? 0
  }

  let best = { weight, from, to: 0 }
  words.forEach((word, index) => {
    word.slots.forEach(enter)
    for (; from < index; from++) {
      const oldest = words[from] ?? word
      if (word.end - oldest.start <= CORE_CHARACTERS) break
      oldest.slots.forEach(leave)
    }
    if (weight > best.weight + ROUNDING_ERROR) best = { weight, from, to: index + 1 }
  })
  return words.slice(best.from, best.to)
}

/** Where to begin: at the sentence's start if that is near, else at a word. */
const startBefore = (text: string, at: number, room: number): number => {
  if (at <= room) return 0
  const lead = text.slice(at - room, at)
  const cut = /[.!?]\s+|[\n。！？]/.exec(lead) ?? /\s/.exec(lead)
  const skipped = cut === null ? 0 : cut.index + cut[0].length
  return safeCut(text, at - room + skipped)
}

/** Where to end: after the last whole word before `limit`, but never before `at`. */
const endAfter = (text: string, at: number, limit: number): number => {
  if (text.length <= Math.max(at, limit)) return text.length
  const lastSpace = text.slice(at, limit).search(/\s\S*$/)
  return lastSpace >= 0 ? at + lastSpace : safeCut(text, Math.max(at, limit))
}

/** The words' places, moved by `shift`. Those that touch or overlap are joined. */
const highlightsOf = (words: ReadonlyArray<Span>, shift: number): SearchHit["highlights"] => {
  const highlights: Array<[start: number, end: number]> = []
  for (const word of words) {
    const previous = highlights.at(-1)
    const start = word.start + shift
    const end = word.end + shift
    if (previous !== undefined && start <= previous[1]) previous[1] = Math.max(previous[1], end)
    else highlights.push([start, end])
  }
  return highlights
}
