/** Controls, direction overrides, and the tag characters that can spell words unseen. A flag's emoji has some by right. */
const UNSEEN =
  /(\u{1f3f4}[\u{e0061}-\u{e007a}]{5}\u{e007f})|(?![\t\n\r])[\p{Cc}\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu

const nameOf = (character: string): string =>
  `⟨U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}⟩`

/** Stored text, with a name in place of each character that would hide or reorder words. All of it passes through here. */
export const visible = (text: string): string =>
  text.replace(UNSEEN, (character, flag: string | undefined) => flag ?? nameOf(character))
