/** A pattern that finds this text as it is written, in any letter case and with either line end. */
export const patternOf = (text: string): RegExp =>
  new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\r?\n/g, "\\r?\\n"), "giu")

/**
 * The longest piece of a text that a database can look for in any letter case: one without line ends, or letters
 * outside ASCII that have two cases. It is in lower case, and may be empty.
 */
export const plainPieceOf = (text: string): string => {
  const pieces = text.split(/[\r\n]|(?![a-zA-Z])\p{Changes_When_Casemapped}/u)
  return pieces.reduce((longest, piece) => (piece.length > longest.length ? piece : longest)).toLowerCase()
}
