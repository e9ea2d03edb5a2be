// A secret that `redact` removed has to be known again in every later copy, and yet must not be stored. So only its
// print is: a rolling checksum finds the few places where it may be, and a salted digest settles each.
import { digest } from "./Node.ts"
import { markers, REMOVED } from "./wording.ts"

/** What is kept of a secret. It can confirm a guess, but does not give the secret back. */
export interface SecretPrint {
  readonly length: number
  readonly checksum: number
  readonly salt: string
  readonly digest: string
}

/** Odd, so that multiplying by it loses no bits. Stores depend on it. */
const BASE = 0x01000193
/** Only the top 16 bits of a checksum are kept, which tell little of the secret and still pass over nearly every place. */
const DROPPED_BITS = 16

const withNext = (checksum: number, code: number): number => (Math.imul(checksum, BASE) + code) | 0

/** The print of a secret. */
export const printOf = (secret: string, salt: string): SecretPrint => {
  let checksum = 0
  for (let at = 0; at < secret.length; at++) checksum = withNext(checksum, secret.charCodeAt(at))
  return { length: secret.length, checksum: checksum >>> DROPPED_BITS, salt, digest: digest([salt, secret]) }
}

/** Whether this is the secret that a print was made of. */
export const isPrintOf = (print: SecretPrint, text: string): boolean => digest([print.salt, text]) === print.digest

type Span = readonly [start: number, end: number]

const placesOf = (print: SecretPrint, text: string): ReadonlyArray<Span> => {
  const { length } = print
  if (text.length < length) return []
  /** What a character has been multiplied by when it leaves the window. */
  let leaving = 1
  for (let step = 0; step < length; step++) leaving = Math.imul(leaving, BASE)

  const places: Array<Span> = []
  let checksum = 0
  for (let end = 1; end <= text.length; end++) {
    const start = end - length
    checksum = withNext(checksum, text.charCodeAt(end - 1))
    if (start > 0) checksum = (checksum - Math.imul(text.charCodeAt(start - 1), leaving)) | 0
    const mayBeHere = start >= 0 && checksum >>> DROPPED_BITS === print.checksum
    if (mayBeHere && isPrintOf(print, text.slice(start, end))) places.push([start, end])
  }
  return places
}

/** `text` with a marker in place of each of these secrets. Markers stay whole, so hiding twice changes nothing. */
export const hideSecrets = (prints: ReadonlyArray<SecretPrint>, text: string): string => {
  const places = prints.flatMap((print) => placesOf(print, text))
  if (places.length === 0) return text
  const marked = Array.from(text.matchAll(markers), ({ index, 0: marker }): Span => [index, index + marker.length])
  const isInMarker = ([start, end]: Span): boolean => marked.some(([from, to]) => start < to && end > from)

  let hidden = ""
  let readUpTo = 0
  for (const [start, end] of places.filter((place) => !isInMarker(place)).sort((a, b) => a[0] - b[0])) {
    // Secrets that overlap share one marker.
    if (start >= readUpTo) hidden += text.slice(readUpTo, start) + REMOVED
    readUpTo = Math.max(readUpTo, end)
  }
  return hidden + text.slice(readUpTo)
}
