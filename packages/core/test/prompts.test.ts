import { describe, expect, it } from "@effect/vitest"
import * as Prompt from "effect/ai/Prompt"
import * as Response from "effect/ai/Response"
import * as Arbitrary from "effect/Arbitrary"
import * as Result from "effect/Result"
import {
  type AgentContext,
  Arbitraries,
  contextToMessages,
  contextToPrompt,
  type Entry,
  entryFromResponse,
  entryFromToolResults,
} from "forkleaf/core"
import { contextFromEntries } from "#core/context/AgentContext"
import { entryPath, parseEntry, printEntry } from "#core/context/entryFile"
import { pairToolCalls } from "#core/context/pairing"
import { wellFormed } from "#core/input/json"
import { toJson } from "#core/prompts/values"
import { among, oddEntry, oneOf, response } from "./promptArbitraries.ts"
import { call, model, result, say, text, tool } from "./support.ts"

const stored = (entry: Entry) => Result.getOrThrow(parseEntry({ path: entryPath(entry), text: printEntry(entry) }))
const contextOf = (entries: ReadonlyArray<Entry>, goal = "G") =>
  contextFromEntries(entries.map(stored), [{ path: "goal.md", text: goal }])
const promptOf = (...entries: Array<Entry>) => contextToPrompt(contextOf(entries)).content.slice(1)
const lines = (context: AgentContext) =>
  contextToMessages(context, "openai-chat").messages.map(({ role, content }) => [role, content])

describe("a response", () => {
  it.prop(
    "comes back from its entry as Effect AI itself would give it back",
    [response],
    ([parts]) => {
      const finished = [...parts, Response.makePart("text", { text: "Done." })]
      const expected = wellFormed(Prompt.fromResponseParts(finished).content)
      const back = promptOf({ ...entryFromResponse(finished), seq: 1 })
      expect(back).toMatchObject(expected)
    },
    { arbitrary: { runs: 200 } },
  )

  const named = (modelId: string) => Response.makePart("response-metadata", { modelId })

  it("names its model, if that name can be a file's", () => {
    const names = ["openai/gpt-5", "", "tool", "語".repeat(30)].map((name) => entryFromResponse([named(name)]).model)
    expect(names).toEqual(["openai/gpt-5", "model", "model", "model"])
  })

  it("keeps its sources, its usage and a refusal, and no HTTP header", () => {
    const metadata = { "openai-compat": { refusal: "No." } }
    const content = [
      Response.makePart("source", { sourceType: "url", id: "s", title: "T", url: new URL("https://example.com/") }),
      Response.makePart("finish", {
        reason: "content-filter",
        usage: new Response.Usage({ inputTokens: { total: 9, uncached: 2, cacheRead: 7 }, outputTokens: { total: 1 } }),
        response: { status: 200, headers: { "set-cookie": "secret" } },
        metadata,
      }),
    ]
    const tokens = { input_tokens: 2, input_total_tokens: 9, cache_read_tokens: 7, output_tokens: 1 }
    expect(entryFromResponse({ content })).toStrictEqual({
      kind: "model",
      model: "model",
      content: [{ type: "source", id: "s", title: "T", url: "https://example.com/" }, text("No.")],
      usage: { ...tokens, finish_reason: "content-filter", metadata },
    })
  })

  it("keeps a request for approval, and an empty text that is signed", () => {
    const parts = [
      Response.makePart("text", { text: "", metadata: { google: { thoughtSignature: "s" } } }),
      Response.makePart("tool-call", { id: "a", name: "run", params: {}, providerExecuted: false }),
      Response.makePart("tool-approval-request", { approvalId: "ask", toolCallId: "a" }),
    ]
    expect(promptOf({ ...entryFromResponse(parts), seq: 1 })[0]).toEqual(Prompt.fromResponseParts(parts).content[0])
  })
})

describe("a tool's result", () => {
  const answered = (outcome: { result: unknown; modelOutput?: Array<Prompt.ToolModelOutputPart> }) =>
    contextOf([model(1, call("a")), { ...entryFromToolResults([{ id: "a", ...outcome }]), seq: 2 }])
  const file = (mediaType: string, data: string | Uint8Array | URL) => Prompt.filePart({ mediaType, data })

  it("is stored encoded, and without reports of progress", () => {
    const outcomes = [
      { id: "a", result: 1, preliminary: true },
      { id: "a", result: new Date(0), encodedResult: 0, isFailure: true },
    ]
    expect(entryFromToolResults(outcomes).content).toEqual([{ ...result("a"), content: 0, is_error: true }])
  })

  it.each([["AQI="], [new Uint8Array([1, 2])], [Buffer.from([1, 2])], ["data:image/png;base64,AQI="]])(
    "shows an image given as %s after the results, where every provider takes it",
    (data) => {
      expect(contextToPrompt(answered({ result: file("image/png", data) })).content.slice(2)).toMatchObject([
        { role: "tool", content: [{ modelOutput: [text("[image/png] follows.")] }] },
        { role: "user", content: [text("The tool run returned this for the call a:"), file("image/png", "AQI=")] },
      ])
    },
  )

  it("keeps both the result and what the model is shown", () => {
    const outcome = { result: { rows: 2 }, modelOutput: [Prompt.textPart({ text: "two" }), file("text/csv", "AQI=")] }
    expect(contextToPrompt(answered(outcome)).content.slice(2)).toMatchObject([{ content: [outcome] }])
  })

  it("gives each SDK the files that it takes, and names the rest", () => {
    const url = "https://example.com/a.png"
    const files = [file("image/png", new URL(url)), file("application/pdf", "AQI="), file("text/csv", "YSxi")]
    const context = answered({ result: [...files, file("audio/wav", "AQI=")] })
    expect(contextToMessages(context, "anthropic").messages[2]?.content).toMatchObject([
      {
        content: [
          { type: "image", source: { type: "url", url } },
          { type: "document", source: { type: "base64", media_type: "application/pdf", data: "AQI=" } },
          { type: "document", source: { type: "text", media_type: "text/plain", data: "a,b" } },
          text("[audio/wav]"),
        ],
      },
    ])
    expect(lines(context).slice(2)).toMatchObject([
      ["tool", `[image/png ${url}] follows.\n[application/pdf] follows.\n[text/csv]\n[audio/wav]`],
      ["user", [{}, { image_url: { url } }, { file: { file_data: "data:application/pdf;base64,AQI=" } }]],
    ])
    const value = [
      { type: "image-url", url },
      ...["application/pdf", "text/csv", "audio/wav"].map((mediaType) => ({ type: "file-data", mediaType })),
    ]
    expect(contextToMessages(context, "vercel").messages[2]?.content).toMatchObject([{ output: { value } }])
  })

  it("may be any value", () => {
    const cycle: Record<string, unknown> = { name: "loop" }
    cycle.self = cycle
    const values = [
      undefined,
      10n,
      new Set([1]),
      new Map([["k", 1]]),
      new RangeError("far"),
      { bytes: Buffer.from("a") },
    ]
    expect(values.map(toJson)).toEqual([
      null,
      "10",
      [1],
      [["k", 1]],
      { name: "RangeError", message: "far" },
      { bytes: "YQ==" },
    ])
    const deep = `${"[".repeat(300)}${"]".repeat(300)}`
    expect(lines(answered({ result: JSON.parse(deep) }))[2]).toEqual(["tool", deep])
    expect(lines(answered({ result: cycle }))[2]).toEqual(["tool", expect.stringContaining("loop")])
  })
})

it("a message from another agent says who sent it", () => {
  const from = (seq: number, sender: string, id?: string): Entry => ({
    kind: "message",
    seq,
    sender,
    from: id,
    text: "hi",
  })
  const entries = [
    from(1, "user", "user"),
    from(2, "ann"),
    from(3, "user", "id"),
    from(4, "id", "id"),
    from(5, "ann", "id"),
  ]
  expect(lines(contextOf(entries, "")).map(([, words]) => words)).toEqual([
    "hi",
    ...["ann", "id", "id", "ann (id)"].map((sender) => `Message from ${sender}:\n\nhi`),
  ])
})

it("a keeper sees its parent's goal, the dialog with its last call closed, and then its own goal", () => {
  const context = contextOf([say(1, "to the parent"), model(2, call("a")), say(3, "to the keeper")], "Summarise")
  expect(lines({ ...context, inherited: { goal: "Lead", through: 2 } })).toEqual([
    ["user", "Lead"],
    ["user", "to the parent"],
    ["assistant", null],
    ["tool", expect.stringContaining("unknown")],
    ["user", "Summarise"],
    ["user", "to the keeper"],
  ])
})

it("what stands beside a tool's results is shown after them", () => {
  expect(lines(contextOf([model(1, call("a")), tool(2, text("and hurry"), result("a"))])).slice(2)).toEqual([
    ["tool", "answer a"],
    ["user", "and hurry"],
  ])
})

it.each([
  ["a program", { type: "thinking", thinking: "Hm", signature: "s" }],
  ["litany", { type: "thinking", text: "Hm", signature: "s" }],
])("signatures that %s stored reach every SDK that has a place for them", (_, thinking) => {
  const context = contextOf([
    model(1, thinking, { type: "redacted_thinking", data: "r" }, { ...call("a"), signature: "g" }),
  ])
  const [google, extra] = [{ thoughtSignature: "g" }, { google: { thought_signature: "g" } }]
  expect(contextToPrompt(context).content[1]?.content).toMatchObject([
    { text: "Hm", options: { anthropic: { info: { type: "thinking", signature: "s" } } } },
    { options: { anthropic: { info: { type: "redacted_thinking", redactedData: "r" } } } },
    { options: { google, "openai-compat": { extraContent: extra } } },
  ])
  expect(contextToMessages(context, "vercel").messages[1]?.content).toMatchObject([
    { text: "Hm", providerOptions: { anthropic: { signature: "s" } } },
    { providerOptions: { anthropic: { redactedData: "r" } } },
    { providerOptions: { google } },
  ])
  expect(contextToMessages(context, "anthropic").messages[1]?.content).toEqual([
    { type: "thinking", thinking: "Hm", signature: "s" },
    { type: "redacted_thinking", data: "r" },
    call("a"),
  ])
  expect(contextToMessages(context, "openai-chat").messages[1]).toMatchObject({
    tool_calls: [{ extra_content: extra }],
  })
})

describe.each(["effect", "anthropic", "openai-chat", "vercel"] as const)("in the format %s", (format) => {
  const messagesOf = (context: AgentContext): ReadonlyArray<{ role: string }> =>
    format === "effect" ? contextToPrompt(context).content : contextToMessages(context, format).messages

  const fromResponse = Arbitrary.map(response, (parts): Entry => ({ ...entryFromResponse(parts), seq: 0 }))
  const entries = Arbitrary.array(oneOf(Arbitraries.entry, Arbitraries.entry, oddEntry, fromResponse), { maxLength: 8 })
  const inherited = among(undefined, { goal: "P", through: 2 }, { through: 1 })

  it.prop(
    "each prompt opens with a user, and starts with the one before it unless a pending call was answered",
    [entries, among("", "G"), inherited],
    ([unnumbered, goal, born]) => {
      const all = unnumbered.map((entry, index) => ({ ...entry, seq: index + 1 }))
      const upTo = (count: number) => messagesOf({ ...contextOf(all.slice(0, count), goal), inherited: born })
      const answering = pairToolCalls(all).calls.flatMap((pair) =>
        pair.result?.at === pair.call.at ? [] : (pair.result?.at ?? []),
      )
      for (let count = born?.through ?? 0; count < all.length; count++) {
        const [before, after] = [upTo(count), upTo(count + 1)]
        expect(after[0]?.role ?? "user").toBe("user")
        if (!answering.includes(count))
          expect(JSON.stringify(after.slice(0, before.length))).toBe(JSON.stringify(before))
      }
    },
  )

  it("the answer to a pending call changes nothing before it", () => {
    const asked = [say(1, "hi"), model(2, call("a"))]
    const [before, after] = [messagesOf(contextOf(asked)), messagesOf(contextOf([...asked, tool(3, result("a"))]))]
    expect(after.slice(0, 3)).toEqual(before.slice(0, 3))
    expect(after[3]).not.toEqual(before[3])
  })
})

it.prop("call ids are distinct, and ones that providers accept", [Arbitrary.array(Arbitraries.text)], ([ids]) => {
  const calls = [...ids, ...ids, "x".repeat(50), "x".repeat(60)].map((id) => call(id))
  const context = contextOf([model(1, ...calls)])
  const { messages } = contextToMessages(context, "openai-chat")
  const ofChat = messages.flatMap((message) => (message.role === "tool" ? [message.tool_call_id] : []))
  const blocks = contextToMessages(context, "anthropic").messages.flatMap(({ content }) => content)
  const ofAnthropic = blocks.flatMap((block) => (block.type === "tool_use" ? [block.id] : []))
  expect(new Set(ofChat.filter((id) => /^[!-~]{1,40}$/.test(id))).size).toBe(calls.length)
  expect(new Set(ofAnthropic.filter((id) => /^[\w-]{1,40}$/.test(id))).size).toBe(calls.length)
})

describe("an entry's file is in litany's spelling", () => {
  const source = { media_type: "image/png", data: "AQI=" }
  const image = { type: "image", source: { type: "base64", ...source } }

  it.each([
    [
      { type: "thinking", thinking: "Hm" },
      { type: "thinking", text: "Hm" },
    ],
    [image, { source: { kind: "base64", ...source } }],
    [{ ...result("a"), content: { jars: 1 } }, { content: '{"jars":1}' }],
    [{ ...result("a"), content: [1] }, { content: "[1]" }],
    [{ ...result("a"), content: null }, { content: "null" }],
    [{ ...result("a"), content: [text("a"), image] }, { content: [text("a"), { source: { kind: "base64" } }] }],
  ])("and gives back %j", (block, inFile) => {
    expect(JSON.parse(printEntry(tool(1, block)))).toMatchObject([inFile])
    expect(JSON.stringify(stored(tool(1, block)))).toBe(JSON.stringify(tool(1, block)))
  })

  it.prop("and gives back any block", [oddEntry], ([entry]) => {
    expect(stored(entry)).toEqual(entry)
  })
})
