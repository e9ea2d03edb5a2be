// `TextDecoder` has to be told the encoding, and no library call finds it. Do not add more: UTF-8 is what apps write.
// By the first bytes, in hex. Without a byte order mark, JSON in UTF-16 still shows: it opens with a bracket and a zero.
const marks = [
  ["utf-32", /^(?:fffe0000|0000feff|[57]b000000|000000[57]b)/],
  ["utf-16le", /^(?:fffe|[57]b00)/],
  ["utf-16be", /^(?:feff|00[57]b)/],
] as const

/** Gives what turns each chunk of a text that starts with `head` into UTF-8, if its encoding is one that is read. */
export const transcoderFor = (head: Buffer): ((chunk: Buffer) => Buffer) | undefined => {
  const start = head.toString("hex", 0, 4)
  const encoding = marks.find(([, mark]) => mark.test(start))?.[0]
  if (encoding === undefined) return (chunk) => chunk
  if (encoding === "utf-32") return undefined
  const decoder = new TextDecoder(encoding)
  return (chunk) => Buffer.from(decoder.decode(chunk, { stream: true }))
}

/** The text without the mark that Windows programs put at its start. */
export const withoutByteOrderMark = (utf8: Buffer): Buffer =>
  utf8[0] === 0xef && utf8[1] === 0xbb && utf8[2] === 0xbf ? utf8.subarray(3) : utf8
