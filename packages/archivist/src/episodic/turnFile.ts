import { isUtf8 } from "node:buffer"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { ArchivedTurn } from "./ArchivedTurn.ts"
import { readHeader } from "./header.ts"
import { hasLoneSurrogate } from "./layout.ts"

const withFinalNewline = (content: string): string => (content.endsWith("\n") ? content : `${content}\n`)

/** tinycortex's newer format, and two keys that it ignores and that make the content exact. */
export const printTurnFile = (turn: ArchivedTurn): string => {
  const header = {
    session_id: turn.sessionId,
    seq: turn.seq,
    timestamp_ms: turn.timestampMs,
    role: turn.role,
    cost_microdollars: turn.costMicrodollars,
    lesson: turn.lesson,
    tool_calls_json: turn.toolCallsJson,
    content_bytes: Buffer.byteLength(turn.content),
    content_json: hasLoneSurrogate(turn.content) ? turn.content : undefined,
  }
  const lines = Object.entries(header).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}: ${JSON.stringify(value)}\n`,
  )
  return `---\n${lines.join("")}---\n\n${withFinalNewline(turn.content)}`
}

const contentOf = (body: string, statedBytes: string | undefined): Result.Result<string, string> => {
  // With no stated size, the final LF is taken as added, unless it ends a blank line or a CRLF.
  if (statedBytes === undefined) return Result.succeed(body.replace(/(?<![\r\n])\n$/, ""))
  const content = Buffer.byteLength(body) === Number(statedBytes) ? body : body.slice(0, -1)
  return Buffer.byteLength(content) === Number(statedBytes) && withFinalNewline(content) === body
    ? Result.succeed(content)
    : Result.fail(`its content is not the ${statedBytes} bytes that were recorded`)
}

const integer = (text: string | undefined): number => (/^-?\d+$/.test(text?.trim() ?? "") ? Number(text) : Number.NaN)

/** Reads either format, or says what is wrong. The number comes from the file's name, which no other file has. */
export const parseTurnFile = (bytes: Uint8Array, seq: number): Result.Result<ArchivedTurn, string> =>
  Result.gen(function* () {
    if (!isUtf8(bytes)) return yield* Result.fail("it is not UTF-8")
    const { fields, body } = yield* readHeader(new TextDecoder().decode(bytes))
    const missing = ["session_id", "timestamp_ms", "role"].find((key) => !fields.has(key))
    if (missing !== undefined) return yield* Result.fail(`its header has no ${missing}`)
    const content = yield* contentOf(body, fields.get("content_bytes"))
    const turn = {
      sessionId: fields.get("session_id"),
      seq,
      timestampMs: integer(fields.get("timestamp_ms")),
      role: fields.get("role"),
      content: fields.get("content_json") ?? content,
      ...(fields.has("lesson") ? { lesson: fields.get("lesson") } : {}),
      ...(fields.has("tool_calls_json") ? { toolCallsJson: fields.get("tool_calls_json") } : {}),
      costMicrodollars: integer(fields.get("cost_microdollars") ?? "0"),
    }
    return Schema.is(ArchivedTurn)(turn) ? turn : yield* Result.fail("its time or its cost is not a whole number")
  })
