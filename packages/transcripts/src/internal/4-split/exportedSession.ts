import * as Predicate from "effect/Predicate"
import type { Reason } from "../../TranscriptError.ts"
import { parseJson } from "../fields.ts"
import { maxExportedBytes, maxItems, maxSessionCharacters } from "../limits.ts"
import { Brackets } from "./Brackets.ts"
import { Char } from "./characters.ts"
import { type Piece, refusal } from "./Piece.ts"
import { release, type Unfinished } from "./Unfinished.ts"

// `forkleaf export` prints a session as one line, however long: its id first, its turns last, and no white space.
// Such a line is let past the limits on a value, since it can be parsed a turn at a time.

const opening = '{"sessionId":"'
const turnsKey = ',"turns":['

/** Whether a value that is past a limit, and goes on with `more`, may yet turn out to be an exported session. */
export const mayBeExported = (value: Unfinished, more: Buffer): boolean =>
  value.length + more.length <= maxExportedBytes && value.startsWith(opening, more)

/** The object that `bytes` start with, and its length, unless it is damaged or itself too large. */
const firstObject = (bytes: Buffer): { readonly fields: object; readonly length: number } | undefined => {
  const brackets = new Brackets()
  const length = brackets.scan(bytes, 0)
  if (length < 0 || length > maxSessionCharacters || brackets.excess(0) !== undefined) return undefined
  const fields = parseJson(bytes.toString("utf8", 0, length))
  return Predicate.isObject(fields) ? { fields, length } : undefined
}

const parseSession = (bytes: Buffer): object | undefined => {
  const turnsAt = bytes.indexOf(turnsKey)
  if (turnsAt < 0) return undefined
  const details = firstObject(Buffer.concat([bytes.subarray(0, turnsAt), Buffer.from("}")]))
  if (details === undefined) return undefined

  const turns: Array<object> = []
  let at = turnsAt + turnsKey.length
  do {
    const turn = firstObject(bytes.subarray(at))
    const isTurn = turn !== undefined && Object.values(turn.fields).every(Predicate.isString)
    if (!isTurn || turns.length === maxItems) return undefined
    turns.push(turn.fields)
    at += turn.length
  } while (bytes[at++] === Char.comma)

  const ending = bytes.toString("latin1", at - 1, at + 100)
  return ending.trimEnd() === "]}" ? { ...details.fields, turns } : undefined
}

/** What becomes of a whole value that is past a limit: it is an exported session, or it is refused. */
export const exportedOrRefused = (bytes: Buffer, line: number, excess: Reason): Piece => {
  const isExported = bytes.toString("latin1", 0, opening.length) === opening
  const value = isExported ? parseSession(bytes) : undefined
  release(bytes)
  return value === undefined ? refusal(excess) : { _tag: "Parsed", value, line }
}
