import { unescape } from "node:querystring"
import { textOf } from "../../fields.ts"

/** The path in a folder's URI, which may be another system's: on Windows it starts with the drive. */
export const pathInUri = (uri: unknown): string | undefined => {
  const path = URL.parse(textOf(uri) ?? "")?.pathname
  return path && unescape(path).replace(/^\/(?=[a-z]:)/i, "")
}
