import * as Result from "effect/Result"

const hex = (character: string): string => character.charCodeAt(0).toString(16).toUpperCase()

// A lone surrogate has no UTF-8 form, so it is written as %uD800.
const encodeCharacter = (character: string): string =>
  /\p{Surrogate}/u.test(character)
    ? `%u${hex(character)}`
    : encodeURIComponent(character).replace(/[!'()*~]/, (mark) => `%${hex(mark)}`)

/** Any text, in characters that are safe in a file name on every system. */
export const percentEncode = (text: string): string => text.replace(/[^\w.-]/gu, encodeCharacter)

/** What is no valid escape stays as it is: other tools write names that are not encoded. */
export const percentDecode = (text: string): string =>
  text.replace(/%u(D[89A-F][\dA-F]{2})|(?:%[\da-f]{2})+/gi, (escapes, surrogate: string | undefined) =>
    surrogate === undefined
      ? Result.getOrElse(
          Result.try(() => decodeURIComponent(escapes)),
          () => escapes,
        )
      : String.fromCharCode(Number.parseInt(surrogate, 16)),
  )
