import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import { isSameTurn, type StoredTurn } from "./StoredTurn.ts"

// A leaf's words are kept as parts: runs of turns, a row each. Far fewer rows than turns keeps archiving and ranking
// quick, and growth rewrites only the last part. Turn 0 is the title, so that it is indexed like any other words.

/** A run of a leaf's turns, and the number of the first. */
export interface Part {
  readonly firstTurn: number
  readonly turns: ReadonlyArray<StoredTurn>
}

/** A leaf's words. `title` is the one that was given, or empty. */
export interface LeafText {
  readonly title: string
  readonly turns: ReadonlyArray<StoredTurn>
}

const PART_CHARACTERS = 8 * 1024

/** Cuts a leaf's words into parts. More turns change only the last. */
export const toParts = ({ title, turns }: LeafText): ReadonlyArray<Part> => {
  let part: Array<StoredTurn> = [{ role: "title", content: title }]
  const parts = [{ firstTurn: 0, turns: part }]
  let size = 0
  turns.forEach((turn, index) => {
    const turnSize = turn.content.length + 32
    if (size > 0 && size + turnSize > PART_CHARACTERS) {
      part = []
      parts.push({ firstTurn: index + 1, turns: part })
      size = 0
    }
    part.push(turn)
    size += turnSize
  })
  return parts
}

/** The words that `toParts` was given. */
export const fromParts = (parts: ReadonlyArray<Part>): LeafText => {
  const turns = parts.flatMap((part) => part.turns)
  return { title: turns[0]?.content ?? "", turns: turns.slice(1) }
}

/** Whether two parts have the same turns. */
export const isSamePart = (a: Part, b: Part | undefined): boolean =>
  a.turns.length === b?.turns.length && a.turns.every((turn, index) => isSameTurn(turn, b.turns[index]))

const isStoredTurn = (value: unknown): value is StoredTurn =>
  Predicate.isObject(value) &&
  Predicate.isString(value["role"]) &&
  Predicate.isString(value["content"]) &&
  (value["time"] === undefined || (Predicate.isNumber(value["time"]) && Math.abs(value["time"]) <= 8.64e15))

/** None if the row is damaged. Checked by hand, since every search and every append parses parts. */
export const parseTurns = (json: string): Option.Option<ReadonlyArray<StoredTurn>> =>
  Option.filter(
    Option.liftThrowable((): unknown => JSON.parse(json))(),
    (value): value is ReadonlyArray<StoredTurn> => Array.isArray(value) && value.every(isStoredTurn),
  )
