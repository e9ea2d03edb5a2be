import { describe, expect, it } from "@effect/vitest"
import * as Schema from "effect/Schema"
import { AgentContext } from "../src/context/AgentContext.ts"
import { Block } from "../src/context/Block.ts"
import { Entry, MalformedEntry } from "../src/context/Entry.ts"
import { Conversation, Footprint } from "../src/Conversation.ts"
import { Turn } from "../src/Conversation.ts"
import { call, model, result, say, text, tool } from "./support.ts"

const timestamp = "2026-01-02T03:04:05.000Z"
const names = { project: "p", title: "t", source: "s", parentSessionId: "parent" }
const footprint = { files: ["a.ts"], commands: ["ls"], commits: ["4be1f09"] }
const context = { goal: "G", soul: "", pins: [], summaries: [], skills: [], transcript: [], pending: [] }
const sdk = { effect: {} }

/** Each row has the JSON that a schema needs, and the JSON that it may also have. */
describe.each([
  ["a turn", Turn, { role: "user", content: "hi" }, { toolCallsJson: "[]", timestamp }],
  ["a conversation", Conversation, { sessionId: "s", turns: [] }, { ...names, timestamp, footprint, forgotten: true }],
  ["a footprint", Footprint, footprint, { branch: "main", cwd: "/shop" }],
  ["a context", AgentContext, context, { inherited: { goal: "P", through: 2 } }],
  ["a message", Entry, say(0, "hi"), { from: "child", depositedAt: timestamp }],
  ["a model's entry", Entry, model(1, text("hi")), { usage: { tokens: 1 } }],
  ["a tool entry", Entry, tool(999_999_999_999_999), { usage: null }],
  ["a text block", Block, text("hi"), { sdk }],
  ["a call", Block, call("a"), { signature: "g", sdk }],
  ["a result", Block, result("a"), { is_error: true, result: 1, resolved: true, sdk }],
  ["a block of another type", Block, { type: "image" }, { source: { data: "…" } }],
  ["MalformedEntry", MalformedEntry, { _tag: "MalformedEntry", path: "p", problem: "it is empty" }, {}],
] as const)("%s", (_, schema: Schema.Codec<unknown, unknown>, required, optional) => {
  const decode = Schema.decodeUnknownSync(schema)
  const whole = { ...required, ...optional }

  it("keeps every field, decoded and encoded", () => {
    for (const json of [required, whole]) expect(Schema.encodeSync(schema)(decode(json))).toEqual(json)
  })

  it.each(Object.keys(required))("needs its %s", (key) => {
    const rest = Object.fromEntries(Object.entries(whole).filter(([other]) => other !== key))
    expect(() => decode(rest)).toThrow(Schema.SchemaError)
  })

  it.each(Object.keys(whole))("checks its %s", (key) => {
    expect(() => decode({ ...whole, [key]: 1n })).toThrow(Schema.SchemaError)
  })
})

it.each([
  { ...model(1), model: "tool" },
  { ...model(1), model: "" },
  { ...say(1, ""), sender: "" },
  { ...say(1, ""), from: "" },
  say(-1, ""),
  say(1.5, ""),
  say(1e15, ""),
])("%j is no entry", (value) => expect(Schema.is(Entry)(value)).toBe(false))

it("a block's type is a string", () => expect(Schema.is(Block)({ type: 1 })).toBe(false))

it.each(Object.keys(footprint))("a footprint's %s are text", (key) => {
  expect(Schema.is(Footprint)({ ...footprint, [key]: [1] })).toBe(false)
})

it("a keeper was born at a whole number, and its parent may have had no goal", () => {
  const births = [{ through: 2 }, { through: 1.5 }, { through: 2, goal: 1 }]
  expect(births.map((inherited) => Schema.is(AgentContext)({ ...context, inherited }))).toEqual([true, false, false])
})
