import { redactSecrets } from "forkleaf/archivist"

// One turn may be archived as it was said, as today's rules redact it, and as an earlier release's did. To tell that
// these are one turn, each is redacted by today's rules. What then still differs is where an earlier rule hid more.

/** What stands where a secret was. */
export const markers = /\[REDACTED [a-z ]{1,20}\]/g
/** What stands where `redact` removed a text, which no rule would know for a secret. */
export const REMOVED = "[REDACTED secret]"
/** Any marker, as a part of one word. */
const HIDDEN = "[REDACTED]"
/** What no earlier rule hid, other than in a private key. */
const separator = /([\s"<>`\\\u0080-\uffff])/
const privateKeys = /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY[^]*?(?:-----END [A-Z\d ]{1,40}-----|$)/g
/** No earlier rule hid less than this, other than the password in a URL. */
const SHORTEST_TOKEN = 16

/** Whether something in a text has been redacted. */
export const hasMarker = (text: string): boolean => text.search(markers) >= 0

/** A text as today's rules redact it. */
export const redacted = (text: string): string =>
  redactSecrets([{ role: "user", content: text }]).turns[0]?.content ?? text

/** A text's words and what separates them, with its secrets hidden. */
export type Wording = ReadonlyArray<string>

/** The wording of a text, to compare with another's. */
export const wordingOf = (text: string): Wording =>
  redacted(text).replace(privateKeys, HIDDEN).replace(markers, HIDDEN).split(separator)

const beforeHidden = (word: string): string => word.slice(0, word.indexOf(HIDDEN))
const afterHidden = (word: string): string => word.slice(word.lastIndexOf(HIDDEN) + HIDDEN.length)

/** Whether `masked` could be `word` with a secret hidden. */
const hides = (masked: string, word: string): boolean => {
  if (!masked.includes(HIDDEN) || word.includes(HIDDEN)) return false
  const [start, end] = [beforeHidden(masked), afterHidden(masked)]
  const isSecretSized = word.length - start.length - end.length >= SHORTEST_TOKEN || masked.includes(`${HIDDEN}@`)
  return isSecretSized && word.startsWith(start) && word.endsWith(end)
}

/** Whether two words that both hide something agree as far as both show. */
const hideAlike = (a: string, b: string): boolean => {
  if (!a.includes(HIDDEN) || !b.includes(HIDDEN)) return false
  const startsAlike = a.startsWith(beforeHidden(b)) || b.startsWith(beforeHidden(a))
  const endsAlike = a.endsWith(afterHidden(b)) || b.endsWith(afterHidden(a))
  // A marker may reach further in one than in the other, which only shortens what shows beside it.
  const [ofA, ofB] = [a.split(HIDDEN), b.split(HIDDEN)]
  const showsAlike = (piece: string, other = ""): boolean => piece.includes(other) || other.includes(piece)
  return startsAlike && endsAlike && (ofA.length !== ofB.length || ofA.every((piece, at) => showsAlike(piece, ofB[at])))
}

const isSameWord = (a: string, b = ""): boolean => a === b || hides(a, b) || hides(b, a) || hideAlike(a, b)

/** Whether two texts could be one, redacted in different ways. */
export const isSameWording = (a: Wording, b: Wording): boolean =>
  a.length === b.length && a.every((word, index) => isSameWord(word, b[index]))

/** Whether `cut` is `whole` up to one of its secrets, and then too little of that to be known as one. */
const endsInSecretOf = (cut: string, whole: string): boolean => {
  const pieces = whole.split(HIDDEN)
  const reached = cut.split(HIDDEN).length
  return reached < pieces.length && cut.startsWith(pieces.slice(0, reached).join(HIDDEN))
}

/** Whether `shorter` is `longer` cut short, perhaps in the middle of a secret. */
export const startsWithWording = (longer: Wording, shorter: Wording): boolean => {
  const last = shorter.length - 1
  const [cut = "", whole] = [shorter[last], longer[last]]
  if (whole === undefined || !shorter.every((word, index) => index === last || isSameWord(word, longer[index])))
    return false
  // A marker with nothing before it would fit any text at all.
  const isAnchored = last > 0 || !whole.startsWith(HIDDEN)
  return whole.startsWith(cut) || isSameWord(cut, whole) || (isAnchored && endsInSecretOf(cut, whole))
}

/** Whether two texts differ, but only in what is redacted. */
export const differInRedaction = (a: string, b: string): boolean =>
  a !== b && (hasMarker(a) || hasMarker(b)) && isSameWording(wordingOf(a), wordingOf(b))

/** Whether `masked` could be `text` after `redact` removed some parts of it. */
const masks = (masked: string, text: string): boolean => {
  const [first = "", ...rest] = masked.split(REMOVED)
  const last = rest.pop()
  if (last === undefined || !text.startsWith(first) || !text.endsWith(last)) return false
  let readUpTo = first.length
  for (const piece of rest) {
    const at = text.indexOf(piece, readUpTo + 1)
    if (at < 0) return false
    readUpTo = at + piece.length
  }
  return readUpTo < text.length - last.length
}

/** Whether one text could be the other, in a memory where `redact` removed more. */
export const differInRemoved = (a: string, b: string): boolean => masks(a, b) || masks(b, a)

/** What two redactions of one text come to: today's rules, but never with more in the open than `redact` left. */
export const saferOf = (stored: string, given: string): string =>
  redacted(stored.split(REMOVED).length > given.split(REMOVED).length ? stored : given)
