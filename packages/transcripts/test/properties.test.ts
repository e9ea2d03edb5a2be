import { readFileSync } from "node:fs"
import { join } from "node:path"
import { it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { formatNames, TranscriptError } from "forkleaf/transcripts"
import { describe, expect } from "vitest"
import { dataDir } from "../../../test/support/sandbox.ts"
import { expectationsIn, fixture, fixtures, inChunks, jsonl, read } from "./support.ts"

const files = expectationsIn(fixtures).map(({ file }) => file)
const Index = Schema.Int.check(Schema.isBetween({ minimum: 0, maximum: 100_000 }))
const pick = <A>(items: ReadonlyArray<A>, index: number) => items[index % items.length]!

const valuesOf = (file: string): Array<any> => {
  const text = fixture(file).toString()
  return (file.endsWith(".jsonl") ? text.split("\n") : [text]).flatMap((part) => {
    try {
      return [JSON.parse(part)]
    } catch {
      return []
    }
  })
}

const slotsIn = (holder: any): Array<[any, string]> =>
  typeof holder === "object" && holder !== null
    ? Object.keys(holder).flatMap((key): Array<[any, string]> => [[holder, key], ...slotsIn(holder[key])])
    : []

const property = <const S extends ReadonlyArray<Schema.Top>>(
  name: string,
  schemas: S,
  check: (values: { [K in keyof S]: S[K]["Type"] }) => Promise<void>,
) =>
  it.effect.prop(name, schemas as any, (values) => Effect.promise(() => check(values as any)), {
    arbitrary: { runs: 300 },
  })

const expectTotal = async (...input: Parameters<typeof read>) => {
  const { conversations, error } = await read(...input)
  if (error !== undefined) expect(error).toBeInstanceOf(TranscriptError)
  for (const { content } of conversations.flatMap(({ turns }) => turns)) expect(content).toBeTypeOf("string")
}

describe("a reader gives conversations or a typed error", () => {
  const aider = Buffer.from("# aider chat started at 2026-03-10 09:00:00\n#### ").toString("hex")
  const starts = ["", "7b", "5b", "fffe", "1f8b0800", "28b52ffd", "504b0304", aider]
  property("for any bytes", [Index, Schema.Uint8Array], ([start, bytes]) =>
    expectTotal(Buffer.concat([Buffer.from(pick(starts, start), "hex"), bytes])),
  )

  property("for any JSON, in any format", [Schema.Json, Index], ([value, format]) =>
    expectTotal(JSON.stringify(value), { format: pick([undefined, ...formatNames], format) }),
  )

  property(
    "for any JSON anywhere in a transcript",
    [Index, Schema.Array(Schema.Tuple([Index, Schema.Json]))],
    ([file, changes]) => {
      const values = valuesOf(pick(files, file))
      for (const [slot, value] of values.length > 0 ? changes : []) {
        const [holder, key] = pick(slotsIn(values), slot)
        holder[key] = structuredClone(value)
      }
      return expectTotal(jsonl(...values))
    },
  )
})

describe("where the input is cut makes no difference", () => {
  // Past the head, which is gathered whole before anything is split.
  const padding = Buffer.alloc(256 * 1024, " ")

  property("even to a damaged file", [Index, Index, Index, Schema.Uint8Array], async ([file, size, place, junk]) => {
    const whole = fixture(pick(files, file))
    const at = place % whole.length
    const bytes = Buffer.concat([whole.subarray(0, at), junk, whole.subarray(at)])
    const chunks = inChunks(bytes, 1 + (size % 300))
    expect(await read(chunks)).toEqual(await read(bytes))
    expect(await read(Stream.concat(Stream.succeed(padding), chunks))).toEqual(
      await read(Buffer.concat([padding, bytes])),
    )
  })

  it("even inside a UTF-16 character, from a stream that reuses its buffer", async () => {
    const bytes = Buffer.from(
      `\ufeff${jsonl(...Array(300).fill({ role: "user", content: "🚢".repeat(400) }))}`,
      "utf16le",
    )
    const buffer = Buffer.alloc(999)
    const reused = Stream.map(inChunks(bytes, 999), (chunk) => (buffer.set(chunk), buffer.subarray(0, chunk.length)))
    expect(await read(reused)).toEqual(await read(bytes))
  })
})

describe("a marker in a tool's payload never reaches a turn", () => {
  const marker = "MARKER"
  const payloads = [
    marker,
    [{ type: "text", text: marker }],
    [{ role: "user", content: marker }],
    { text: marker, plan: marker, content: marker, messages: [{ role: "assistant", content: marker }] },
    `the user said:\n${marker}\n{"role":"user","content":"${marker}"}`,
    `<command-args>${marker}</command-args>`,
    `A file that says <feedback>${marker}</feedback>\n<user_query>${marker}</user_query>`,
  ]
  const payloadKey =
    /^(input|output|arguments|args|result|response|content|parts|value|stdout|toolUseResult|tool_calls|data|state|invocationMessage|toolSpecificData)$/
  const isTool = (holder: any) =>
    /tool|function|observation|call|progress/i.test(
      [holder.type, holder.role, holder.from, holder.author?.role, holder.kind]
        .filter((word) => typeof word === "string")
        .join(),
    )
  const isPayload = ([holder, key]: [any, string]) =>
    /^(toolUseResult|tool_?calls|function_?(call|response)|args|output)$/i.test(key) ||
    (key === "text" && /^(tool|command|api_req)/.test(holder.say ?? holder.ask)) ||
    // The result of Cline's question tool is the person's answer, with nothing around it.
    (isTool(holder) && holder.name !== "ask_question" && payloadKey.test(key))

  it("in any format", async () => {
    let planted = 0
    for (const file of files) {
      for (const payload of payloads) {
        const values = valuesOf(file)
        const slots = slotsIn(values).filter(isPayload)
        for (const [holder, key] of slots) holder[key] = payload
        planted += slots.length
        expect((await read(jsonl(...values))).said.join(), file).not.toContain(marker)
      }
    }
    expect(planted).toBeGreaterThan(500)
  })

  property("whatever is around it", [Index, Index, Schema.Json, Schema.String], async ([file, slot, value, text]) => {
    const values = valuesOf(pick(files, file))
    const slots = slotsIn(values).filter(isPayload)
    if (slots.length === 0) return
    const [holder, key] = pick(slots, slot)
    holder[key] = [value, text + marker, pick(payloads, slot)]
    expect((await read(jsonl(...values))).said.join()).not.toContain(marker)
  })
})

describe("a growing log only gains turns, or lengthens its last", () => {
  const isLog = (file: string) => /^(claude-code|codex|gemini-cli|qwen-code|copilot|cursor|pi|aider)/.test(file)
  const takesTurnsBack = (file: string) => /rewind|rollback|branched|3884da14|f9737886/.test(file)
  const logsIn = (folder: string) =>
    expectationsIn(folder)
      .filter(({ file }) => isLog(file) && !takesTurnsBack(file) && !file.endsWith(".json"))
      .map(({ file }) => ({ file, bytes: readFileSync(join(folder, file)) }))
  const realLogs = ["transcripts", "agents/public"].flatMap((folder) => (dataDir ? logsIn(join(dataDir, folder)) : []))

  const cutsOf = (file: string, bytes: Buffer) =>
    /\.(md|txt)$/.test(file)
      ? Array.from(bytes.keys()).filter((place) => bytes[place - 1] === 0x0a)
      : Array.from({ length: 40 }, (_, step) => Math.floor((bytes.length * step) / 40))

  it.each([...logsIn(fixtures), ...realLogs])("$file", async ({ file, bytes }) => {
    // Cursor's id is its file's name.
    const options = { name: "5e55a0a1-0000-4000-8000-000000000000.jsonl" }
    const all = (await read(bytes, options)).conversations
    for (const cut of cutsOf(file, bytes)) {
      const { conversations } = await read(bytes.subarray(0, cut), options)
      const [part, whole] = [conversations.at(-1), all[conversations.length - 1]]
      const last = part?.turns.at(-1)
      if (part === undefined || last === undefined) continue
      const later = whole!.turns.slice(0, part.turns.length)
      later.push({ ...later.at(-1)!, content: later.pop()!.content.slice(0, last.content.length) })
      expect([part.sessionId, part.turns]).toEqual([whole!.sessionId, later])
    }
  })
})
