import * as Option from "effect/Option"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"

/** The keys that tinycortex 0.1.1 quotes when it has to, writing an LF inside the quotes as it is. */
const quotedWhenNeeded = new Set(["lesson", "tool_calls_json"])
const textKeys = new Set(["session_id", "role", "content_json", ...quotedWhenNeeded])

const decodeJsonString = Schema.decodeOption(Schema.fromJsonString(Schema.String))

const closingQuote = (text: string, opening: number): number => {
  for (let at = opening + 1; at < text.length; at += text[at] === "\\" ? 2 : 1) if (text[at] === '"') return at
  return text.length
}

interface Header {
  readonly fields: ReadonlyMap<string, string>
  readonly body: string
}

const splitHeader = (text: string): Result.Result<Header, string> => {
  if (!text.startsWith("---\n")) return Result.fail("it does not start with a header")
  const fields = new Map<string, string>()
  let lastKey = ""
  for (let start = 4, end; (end = text.indexOf("\n", start)) !== -1; start = end + 1) {
    const line = text.slice(start, end)
    if (line === "---") return Result.succeed({ fields, body: text.slice(end + (text[end + 1] === "\n" ? 2 : 1)) })
    const [label, key] = /^([\w.-]+): ?/.exec(line) ?? []
    if (label === undefined || key === undefined || fields.has(key)) {
      // 0.1.1 also writes an LF in an id or a role as it is, so this is the rest of the value above.
      fields.set(lastKey, `${fields.get(lastKey)}\n${line}`)
      continue
    }
    const valueStart = start + label.length
    if (quotedWhenNeeded.has(key) && text[valueStart] === '"') end = text.indexOf("\n", closingQuote(text, valueStart))
    if (end === -1) break
    fields.set(key, text.slice(valueStart, end))
    lastKey = key
  }
  return Result.fail("its header does not end")
}

const unquoteOlder = (key: string, value: string): string =>
  quotedWhenNeeded.has(key) && value.startsWith('"') ? value.slice(1, -1).replace(/\\(["\\])/g, "$1") : value

/** A turn file's header, with its strings unquoted, and the text after it. */
export const readHeader = (text: string): Result.Result<Header, string> =>
  Result.flatMap(splitHeader(text), ({ fields, body }) => {
    const isNewer = ["session_id", "role"].every((key) => fields.get(key)?.startsWith('"'))
    const unquoted = new Map(fields)
    for (const [key, value] of fields) {
      if (!textKeys.has(key)) continue
      const decoded = isNewer ? decodeJsonString(value) : Option.some(unquoteOlder(key, value))
      if (Option.isNone(decoded)) return Result.fail(`its ${key} is not a JSON string`)
      unquoted.set(key, decoded.value)
    }
    return Result.succeed({ fields: unquoted, body })
  })
