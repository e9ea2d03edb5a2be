// Secrets among the `name=value` fields of a cookie, or of an Authorization header such as Digest.
import { anyOf, type Finder, matchesOf, spanOf } from "./Finder.ts"
import { isSecret } from "./isSecret.ts"
import { JUDGED_LENGTH } from "./values.ts"

const headerLine = anyOf(
  [
    /(?:cookies?|authorization)(?:\\?["'`\]*]){0,3}(?: ?[:=]|, ?["'])[^\r\n]*/,
    / (?:-b|--cookie) ["']?[\w.-]{1,60}=[^\r\n]*/, // curl
  ],
  "gi",
)
const field = /(?<=[\s;,:="'`])([\w.-]{1,60})=(?:\\?")?([^\s;,"'`\\]+)/g

const grantsAccess = /sess|sid$|auth|token|jwt|login|remember|csrf|xsrf|signature/i
const isAttribute = /^(?:path|domain|expires|max-age|samesite|realm|uri|algorithm|signedheaders)$/i

/** The values in `Cookie: sid=…; theme=dark` that could open a session. */
export const headerFields: Finder = function* (text) {
  for (const line of matchesOf(headerLine, text)) {
    for (const match of line[0].matchAll(field)) {
      const [, name = "", value = ""] = match
      if (isAttribute.test(name)) continue
      const { end } = spanOf(match, line.index)
      if (isSecret(value.slice(0, JUDGED_LENGTH), grantsAccess.test(name) ? "likely" : "possible"))
        yield { start: end - value.length, end }
    }
  }
}
