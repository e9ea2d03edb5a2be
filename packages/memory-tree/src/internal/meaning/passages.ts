// Which stretches of a session get a vector. Embedding every word would take twice as long, and finds no more: what was
// asked, and how the answer opens and closes, say what an exchange was about.
import * as Arr from "effect/Array"
import { safeCut } from "../../text/clip.ts"
import type { LeafText } from "../tree/parts.ts"
import type { StoredTurn } from "../tree/StoredTurn.ts"

/** Where a passage is. Turn 0 is the title. */
export interface Place {
  readonly turn: number
  readonly start: number
  readonly end: number
}

export interface Passage extends Place {
  readonly text: string
}

/** A small model loses track of more than this. It is also far within the limits of OpenAI's endpoint. */
const PASSAGE_CHARACTERS = 600
/** A cut may move this far, to fall between paragraphs, sentences or words. */
const CUT_SLACK = 100
/** Of a long paste, only so many passages from its start, and its last, are embedded. */
const OPENING_PASSAGES = 5
/** An assistant that says less than this between two tool calls is only saying what it will do next. */
const REMARK_CHARACTERS = 250

const boundaries = [/\n\s*\n/g, /\n|[.!?]\s|[。！？]/g, /\s/g]

const cutNear = (text: string, at: number): number => {
  if (at === 0 || at === text.length) return at
  const from = at - CUT_SLACK
  const around = text.slice(from, at + CUT_SLACK)
  for (const boundary of boundaries) {
    const cuts = Array.from(around.matchAll(boundary), (found) => from + found.index + found[0].length)
    const [nearest] = cuts.sort((a, b) => Math.abs(a - at) - Math.abs(b - at))
    if (nearest !== undefined) return nearest
  }
  return safeCut(text, at)
}

/** Which of a turn's `count` equal pieces are embedded. */
const chosenPieces = (turn: StoredTurn, next: StoredTurn | undefined, count: number): ReadonlyArray<number> => {
  if (turn.role !== "assistant") return [...Arr.range(0, Math.min(OPENING_PASSAGES, count) - 1), count - 1]
  const isAnswer = next?.role !== "assistant"
  if (isAnswer) return [0, count - 1]
  return turn.content.length > REMARK_CHARACTERS ? [0] : []
}

const passagesIn = (turn: StoredTurn, next: StoredTurn | undefined, number: number): ReadonlyArray<Passage> => {
  const { content } = turn
  const count = Math.max(1, Math.ceil(content.length / PASSAGE_CHARACTERS))
  const startOf = (piece: number): number => cutNear(content, Math.round((content.length * piece) / count))
  return Arr.dedupe(chosenPieces(turn, next, count)).map((piece) => {
    const start = startOf(piece)
    const end = startOf(piece + 1)
    return { turn: number, start, end, text: content.slice(start, end).trim() }
  })
}

/** A passage never spans turns, so a session that grows keeps the vectors that it has. */
export const passagesOf = ({ title, turns }: LeafText): ReadonlyArray<Passage> =>
  [{ role: "title", content: title }, ...turns]
    .flatMap((turn, number) => passagesIn(turn, turns[number], number))
    .filter(({ text }) => /\p{L}/u.test(text))

/** Hashes, ids and keys. To a model they all look alike. */
const opaque = /\b(?:0x)?(?=[\da-f-]*\d)[\da-f-]{6,}\b|(?=(?:[\w+/=-]*\d){3})[\w+/=-]{12,}/gi

const MAX_CHARACTERS = 2000

/** The part of a query that has a meaning, if any has. */
export const meaningfulPart = (query: string): string | undefined => {
  const text = query.slice(0, safeCut(query, MAX_CHARACTERS)).replace(opaque, " ").trim()
  return /\p{L}/u.test(text) ? text : undefined
}
