import { describe, expect, it } from "vitest"
import { expectationsIn, fixture, fixtures, jsonl, read } from "./support.ts"

const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le")
const pretty = (value: unknown) => JSON.stringify(value, null, 2)
const mapStrings = (values: Array<unknown>, keys: RegExp, change: (text: string) => unknown) =>
  jsonl(
    ...JSON.parse(JSON.stringify(values), (key, value) =>
      keys.test(key) && typeof value === "string" ? change(value) : value,
    ),
  )

const ways: Record<string, (values: Array<unknown>) => string | Buffer> = {
  "with a byte order mark": (values) => `\ufeff${jsonl(...values)}`,
  "as UTF-16LE": (values) => utf16(values.map(pretty).join("\r\n")),
  "as UTF-16BE": (values) => utf16(jsonl(...values)).swap16(),
  "as UTF-16 with no mark": (values) => utf16(jsonl(...values)).subarray(2),
  "with CRLF and blank lines": (values) => `\r\n \r\n${jsonl(...values).replaceAll("\n", "\r\n\t\r\n")}`,
  "with CR alone": (values) => jsonl(...values).replaceAll("\n", "\r"),
  "with no final newline": (values) => jsonl(...values).trimEnd(),
  "pretty-printed": (values) => values.map(pretty).join("\n"),
  "pretty-printed with no indent": (values) => values.map(pretty).join("\n").replace(/^ +/gm, ""),
  "on one line": (values) => jsonl(...values).replaceAll("\n", ""),
  "as one array": (values) => pretty(values),
  "with commas to spare": (values) => jsonl(...values).replace(/([}\]])\n/g, ",$1,\n"),
  "with times in seconds": (values) =>
    mapStrings(values, /^(timestamp|created_at)$/, (time) => Date.parse(time) / 1000),
}

const samples = expectationsIn(fixtures)
  .filter(({ file, fails, warns }) => !fails && !warns && !/bom|\.(md|txt)$/.test(file))
  .map(({ file }) => {
    const text = fixture(file).toString()
    const values = file.endsWith(".jsonl") ? text.split("\n").filter((line) => line.trim()) : [text]
    return { file, text, values: values.map((value) => JSON.parse(value)) }
  })

describe("a file reads the same", () => {
  it.each(Object.keys(ways))("%s", async (way) => {
    for (const { file, text, values } of samples) expect(await read(ways[way]!(values)), file).toEqual(await read(text))
  })

  it("with its roles in capitals", async () => {
    for (const { file, text, values } of samples.filter(({ file }) => !file.startsWith("turns"))) {
      const loud = mapStrings(values, /^(role|sender|from|type)$/, (word) => word.toUpperCase())
      expect((await read(loud)).conversations, file).toEqual((await read(text)).conversations)
    }
  })
})

describe("times", () => {
  const readTime = async (timestamp: unknown) => {
    const { conversations, warnings } = await read(jsonl({ role: "user", content: "Q", timestamp }))
    return { time: conversations[0]?.turns[0]?.timestamp?.toJSON(), warnings }
  }

  it.each([
    "2026-03-30T21:05:00Z",
    "2026-03-30 21:05",
    "2026-03-30t21:05:00.000000z",
    "2026-03-30T23:05:00+02:00",
    "2026-03-30 16:05:00 -0500",
    "2026-03-30 21:05:00+00",
    "2026/3/30 21:05:00 UTC",
    "20260330T210500Z",
    "30.03.2026 21:05",
    "3/30/2026, 9:05:00 PM",
    "30/03/2026 21:05",
    "March 30, 2026 at 9:05 pm",
    "Mon, 30 Mar 2026 21:05:00 GMT",
    "Mon Mar 30 2026 23:05:00 GMT+0200 (Central European Summer Time)",
    "1774904700",
    1774904700,
    1774904700_000,
    1774904700_000_000,
  ])("reads %j", async (spelling) => {
    expect(await readTime(spelling)).toEqual({ time: "2026-03-30T21:05:00.000Z", warnings: [] })
  })

  it.each(["01/02/2026", "2026-02-30T00:00:00.000Z", "2026-03-30 25:00", "2026-03-30 21:05 CST", "build 7", 1e300])(
    "keeps the words but names %j",
    async (spelling) => {
      expect(await readTime(spelling)).toEqual({
        time: undefined,
        warnings: [expect.stringContaining(String(spelling))],
      })
    },
  )
})

describe("damage", () => {
  const line = (content: string) => JSON.stringify({ role: "user", content })
  const [a, b, c] = [line("A"), line("B"), line("C")]

  it.each([
    ["the first line is cut off", [a.slice(0, 20), b, c], 1, "BC"],
    ["the first line has lost its start", [a.slice(9), b], 1, "B"],
    ["a line is cut off after a blank one", [a, "", b.slice(0, -1), c], 3, "AC"],
    ["a crash left zeros", [a, "\0\0\0\0", c], 2, "AC"],
    ["a record was written over another", [a, b.slice(0, 12) + c], 2, "AC"],
    ["a line ends on a message in a tool's payload", [a, `{"role":"tool","content":[${b}`, c], 2, "AC"],
    ["an element of an array is broken", ["[", `${a},`, "{oops},", c, "]"], 3, "AC"],
  ])("costs one line when %s", async (_, lines, number, kept) => {
    const { said, warnings, error } = await read(lines.join("\n"))
    expect({ said, error }).toEqual({ said: kept.split("").map((words) => `user: ${words}`), error: undefined })
    expect(warnings).toEqual([expect.stringContaining(`chat.json: line ${number}: damaged`)])
  })

  it("fails a download that is cut off, after its whole conversations", async () => {
    const { said, error } = await read(`[{"messages":[${a}]},{"messages":[${b}`)
    expect({ said, reason: error?.reason._tag }).toEqual({ said: ["user: A"], reason: "Damaged" })
  })

  it("forgives Python's NaN, but not inside a text", async () => {
    expect((await read('[{"role":"user","content":"NaN,]","score":NaN}]')).said).toEqual(["user: NaN,]"])
  })

  it("warns of text that is not UTF-8", async () => {
    const { said, warnings } = await read(Buffer.from(line("café"), "latin1"))
    expect({ said, warnings }).toEqual({ said: ["user: caf\ufffd"], warnings: [expect.stringContaining("not UTF-8")] })
  })

  it("sums up a flood of warnings", async () => {
    const { warnings } = await read(`${a}\n${"{\n".repeat(100)}`)
    expect([warnings.length, warnings.at(-1)]).toEqual([21, "chat.json: and 80 more warnings"])
  })

  it.each([
    [`{"messages":[${a}`, "is damaged: what starts at line 1 is cut off"],
    ['{"compilerOptions": { /* x */ }}', "is not a transcript: what starts at line 1"],
    [`# Notes\n\nAn example:\n${a}\n${b}\n`, "it is not JSON"],
    [`\`\`\`json\n[${a}]\n\`\`\``, "Markdown code fence"],
    [Buffer.from([0xff, 0xfe, 0, 0, 0x7b, 0, 0, 0]), "UTF-32"],
  ])("names the cause in %j", async (input, cause) => {
    expect((await read(input)).error?.message).toContain(cause)
  })

  it.each(["", "\ufeff\n", "[]"])("finds nothing, and no fault, in %j", async (input) => {
    expect(await read(input)).toMatchObject({ conversations: [], error: undefined })
  })
})
