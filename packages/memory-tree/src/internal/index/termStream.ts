import { endianness } from "node:os"
import type { Turn } from "forkleaf/core"
import { isMarker, LAST_MARKER, type Term } from "../../text/terms.ts"
import { visitWords, type Word } from "../../text/words.ts"

// A term stream is some turns as ranking reads them: for each, TURN, the speaker's term, then its terms in order,
// with STATEMENT or QUESTION after each sentence. It is stored as little-endian 32-bit numbers.

/** The marker that opens a turn. */
export const TURN = 1
/** How many numbers stand before a turn's first term: the marker and the speaker. */
export const TURN_HEADER = 2
const STATEMENT = 2
/** The marker after a sentence that has a question mark. */
export const QUESTION = 3

/** The term of the first word of a role, so that a query can name the speaker. */
export const speakerTerm = (role: string): Term => {
  let first: Term | undefined
  visitWords(role, {
    word: ({ terms }) => {
      first ??= terms[0]
    },
  })
  return first ?? LAST_MARKER
}

/** Stored streams are little-endian. Nearly every machine is too, and then there is nothing to do. */
const inStoredOrder = (bytes: Uint8Array): Uint8Array => (endianness() === "LE" ? bytes : Buffer.from(bytes).swap32())

/** The term stream of some turns, as it is stored. */
export const encodeTermStream = (turns: ReadonlyArray<Pick<Turn, "role" | "content">>): Uint8Array => {
  const stream: Array<number> = []
  let sentenceStart = 0
  const visitor = {
    word: ({ terms }: Word): void => {
      for (let index = 0; index < terms.length; index++) stream.push(terms[index] ?? 0)
    },
    sentenceEnd: (isQuestion: boolean): void => {
      if (stream.length > sentenceStart) stream.push(isQuestion ? QUESTION : STATEMENT)
      sentenceStart = stream.length
    },
  }
  for (const { role, content } of turns) {
    stream.push(TURN, speakerTerm(role))
    sentenceStart = stream.length
    visitWords(content, visitor)
    visitor.sentenceEnd(false)
  }
  return inStoredOrder(new Uint8Array(new Int32Array(stream).buffer))
}

/** The numbers of a stored term stream. It shares the bytes where it can. */
export const decodeTermStream = (stored: Uint8Array): Int32Array => {
  // Only a damaged row ends in a part of a number.
  const bytes = inStoredOrder(stored.subarray(0, stored.length - (stored.length % 4)))
  const aligned = bytes.byteOffset % 4 === 0 ? bytes : new Uint8Array(bytes)
  return new Int32Array(aligned.buffer, aligned.byteOffset, aligned.length / 4)
}

/** Calls `visit` with each word's term, leaving out markers and speakers. */
export const forEachTerm = (bytes: Uint8Array, visit: (term: Term) => void): void => {
  const stream = decodeTermStream(bytes)
  for (let at = 0; at < stream.length; at++) {
    const value = stream[at] ?? 0
    if (value === TURN) at++
    else if (!isMarker(value)) visit(value)
  }
}
