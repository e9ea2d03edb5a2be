/** Moves a cut back off the middle of a surrogate pair. */
export const safeCut = (text: string, at: number): number => ((text.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at)

/** The longest start of `text` that takes at most `bytes` in UTF-8. */
export const clipBytes = (text: string, bytes: number): string => {
  const room = Math.max(0, Math.floor(bytes))
  if (text.length * 3 <= room) return text
  return text.slice(0, new TextEncoder().encodeInto(text.slice(0, room + 1), new Uint8Array(room)).read)
}

/** The start of `text` on one line, in at most `bytes`, ending at a word with `…` if there was more. */
export const opening = (text: string, bytes: number): string => {
  const line = text
    .trimStart()
    .slice(0, bytes * 4)
    .replace(/\s{2,}|[^\S ]/g, " ")
    .trimEnd()
  if (Buffer.byteLength(line) <= bytes) return line
  const start = clipBytes(line, bytes - Buffer.byteLength("…"))
  const lastSpace = start.lastIndexOf(" ")
  return `${lastSpace > start.length / 2 ? start.slice(0, lastSpace) : start}…`
}
