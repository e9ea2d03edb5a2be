import { safeCut } from "../../text/clip.ts"

/** Hashes, ids and keys. To a model they all look alike. */
const opaque = /\b(?:0x)?(?=[\da-f-]*\d)[\da-f-]{6,}\b|(?=(?:[\w+/=-]*\d){3})[\w+/=-]{12,}/gi

const MAX_CHARACTERS = 2000

/** The part of a query that has a meaning, if any has. */
export const meaningfulPart = (query: string): string | undefined => {
  const text = query.slice(0, safeCut(query, MAX_CHARACTERS)).replace(opaque, " ").trim()
  return /\p{L}/u.test(text) ? text : undefined
}
