/** The bytes that give JSON its structure. No UTF-8 character of several bytes holds one of them. */
export const Char = {
  tab: 0x09,
  lineFeed: 0x0a,
  carriageReturn: 0x0d,
  space: 0x20,
  quote: 0x22,
  comma: 0x2c,
  openBracket: 0x5b,
  backslash: 0x5c,
  closeBracket: 0x5d,
  openBrace: 0x7b,
  closeBrace: 0x7d,
} as const

const isSpace = (byte: number | undefined): boolean =>
  byte === Char.space || byte === Char.lineFeed || byte === Char.carriageReturn || byte === Char.tab

/** Where the white space at `from` ends, and how many line breaks it has. */
export const spaceAt = (bytes: Buffer, from: number): { readonly end: number; readonly lineBreaks: number } => {
  let end = from
  let lineBreaks = 0
  for (; end < bytes.length && isSpace(bytes[end]); end++) if (bytes[end] === Char.lineFeed) lineBreaks++
  return { end, lineBreaks }
}
