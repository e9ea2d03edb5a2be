import { describe, expect, it } from "@effect/vitest"
import * as DateTime from "effect/DateTime"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { Arbitraries, Entry } from "forkleaf/core"
import { entryPath, parseEntry, parseEntryPath, printEntry } from "#core/context/entryFile"
import { entryToTurn } from "#core/context/entryTurn"
import { call, model, result, say, text, tool } from "./support.ts"

const parse = (name: string, content: string) => parseEntry({ path: `messages/${name}`, text: content })
const parsed = (name: string, content: string) => Result.getOrThrow(parse(name, content))
const iso = "2026-01-02T03:04:05.000Z"
const depositedAt = DateTime.makeUnsafe(iso)

describe("an entry's path", () => {
  it.each([
    ["messages/007-user.md", { kind: "message", seq: 7, sender: "user" }],
    ["messages/001-tool.md", { kind: "message", seq: 1, sender: "tool" }],
    ["messages/1000-tool.json", { kind: "tool", seq: 1000 }],
    ["messages/012-openai%2Fgpt-4.1_a.json", { kind: "model", seq: 12, model: "openai/gpt-4.1_a" }],
    ["messages/001-%2A%25%20%C3%A9%F0%9F%8C%BF%uD800.md", { kind: "message", seq: 1, sender: "*% é🌿\ud800" }],
  ] as const)("%s is printed and parsed", (path, name) => {
    expect(entryPath(name)).toBe(path)
    expect(parseEntryPath(path)).toStrictEqual(name)
    expect(entryPath(name, "nested")).toBe(`.forkleaf/${path}`)
    expect(parseEntryPath(`.forkleaf/${path}`, "nested")).toStrictEqual(name)
  })

  it("may hold an origin that is not encoded", () => {
    expect(parseEntryPath("messages/001-50% é%ff %u0041%2f.md")).toMatchObject({ sender: "50% é%ff %u0041/" })
    expect(parseEntryPath("messages/001-%41%f.md")).toMatchObject({ sender: "A%f" })
  })

  it.each([
    "en.json",
    "01-a.md",
    "x001-a.md",
    "001-.md",
    "001-a.txt",
    "001-a.md~",
    "001-a/b.md",
    "1234567890123456-a.md",
  ])("is not messages/%s", (name) => expect(parseEntryPath(`messages/${name}`)).toBeUndefined())

  it("is not in another folder", () => expect(parseEntryPath("massages/001-a.md")).toBeUndefined())
})

describe("a message's front matter", () => {
  const message = { kind: "message", seq: 1, sender: "user" } as const

  it.each([
    ["plain\n", { text: "plain\n" }],
    ["---\nfrom: a%20b\n---\nhi", { text: "hi", from: "a b" }],
    [`---\nfrom: \ndeposited_at: ${iso}\n---\nhi`, { text: "hi", depositedAt }],
    ["---\nfrom: \n---\n---\nfrom: boss\n---\nhi", { text: "---\nfrom: boss\n---\nhi" }],
  ])("%j is printed and parsed", (file, fields) => {
    expect(parsed("001-user.md", file)).toStrictEqual({ ...message, ...fields })
    expect(printEntry({ ...message, ...fields })).toBe(file)
  })

  it.each([
    [`---\r\nother: 1\r\ndeposited_at: ${iso}\r\n---\r\nhi`, { text: "hi", depositedAt }],
    ["---\nfrom:  a \t\n---\nhi", { text: "hi", from: "a" }],
    ["---\nfrom: a\ndeposited_at: soon\n---", { text: "", from: "a" }],
  ])("%j is read", (file, fields) => expect(parsed("001-user.md", file)).toStrictEqual({ ...message, ...fields }))

  it.each([
    "---\ntitle: mine\n---\nhi",
    "x\n---\nfrom: a\n---\n",
    "---\nfrom: a\n---x",
    "---\nsent from: a\n---\n",
    "----\nfrom: a\n---\nhi",
    "---\nfrom: a---\nhi",
    "---\n\n---\nfrom: a\n---\nhi",
  ])("%j is all text", (file) => expect(parsed("001-user.md", file)).toStrictEqual({ ...message, text: file }))
})

describe("an entry's JSON", () => {
  it("is an array, or an object when there is usage", () => {
    expect(printEntry(model(1, text("a")))).toBe('[{"type":"text","text":"a"}]\n')
    expect(printEntry({ kind: "tool", seq: 1, content: [], usage: 3 })).toBe('{"content":[],"usage":3}\n')
    expect(parsed("001-m.json", '{"content":[]}')).toStrictEqual(model(1))
  })

  it("carries unknown blocks and fields", () => {
    const content = [
      { type: "thinking", signature: "s" },
      { ...text("a"), citations: [] },
    ]
    expect(parsed("001-m.json", JSON.stringify(content))).toStrictEqual(model(1, ...content))
  })

  const nested = (depth: number) => `[{"type":"x","v":[1,${"[".repeat(depth - 3)}${"]".repeat(depth - 3)}]}]`
  const shape = 'it is neither an array of blocks nor { "content": [blocks] }'

  it("may nest 200 levels deep", () => expect(Result.isSuccess(parse("001-m.json", nested(200)))).toBe(true))

  it.each([
    ["it is not JSON", ""],
    [shape, "null"],
    [shape, '{"content":[],"usage":1e999}'],
    [shape, '{"content":"hi"}'],
    ["block 1 lacks a field that its type needs", "[3,4]"],
    ["block 1 lacks a field that its type needs", '[{"type":"text"}]'],
    ["block 1 lacks a field that its type needs", '[{"type":"tool_result","content":""}]'],
    ["block 2 lacks a field that its type needs", '[{"type":"x"},{"type":"tool_use","id":"a"}]'],
    ["it nests more than 200 levels deep", nested(201)],
    ["it nests more than 200 levels deep", nested(100_000)],
  ])("is malformed when %s", (problem, file) => {
    const error = Result.getOrThrow(Result.flip(parse("001-m.json", file)))
    expect(error._tag).toBe("MalformedEntry")
    expect(error.message).toBe(`The entry messages/001-m.json is malformed: ${problem}. Correct it, or remove it.`)
  })

  it("needs an entry's name", () => {
    expect(parse("en.json", "[]")).toMatchObject({
      failure: { path: "messages/en.json", problem: "its name is not an entry's" },
    })
  })
})

it.prop(
  "an entry printed and parsed is itself",
  [Arbitraries.entry, Arbitraries.layout],
  ([entry, layout]) => {
    expect(Schema.is(Entry)(entry)).toBe(true)
    expect(Result.getOrThrow(parseEntry({ path: entryPath(entry, layout), text: printEntry(entry) }, layout))).toEqual(
      entry,
    )
  },
  { arbitrary: { runs: 500 } },
)

it("entries become turns", () => {
  const timestamp = DateTime.makeUnsafe(0)
  const entries: Array<Entry> = [
    say(1, "hi"),
    { kind: "message", seq: 2, sender: "child", text: "done", depositedAt },
    model(3, text("a"), call("1"), { type: "thinking", text: "private" }, text("b")),
    tool(4, result("1"), text("aside"), { ...result("2"), content: { n: 1 } }),
    model(5, text("c")),
  ]
  expect(entries.map((entry) => entryToTurn(entry, timestamp))).toStrictEqual([
    { role: "user", content: "hi", timestamp },
    { role: "user", content: "done", timestamp: depositedAt },
    { role: "assistant", content: "a\n\nb", toolCallsJson: JSON.stringify([call("1")]), timestamp },
    { role: "tool", content: 'answer 1\n\n{"n":1}', timestamp },
    { role: "assistant", content: "c", timestamp },
  ])
})
