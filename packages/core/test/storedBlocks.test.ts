// What each SDK's part is stored as. Branches keep these blocks, so a later release must still read them.
import { describe, expect, it } from "@effect/vitest"
import * as Prompt from "effect/ai/Prompt"
import * as Response from "effect/ai/Response"
import * as Result from "effect/Result"
import { entryFromResponse, entryFromToolResults } from "forkleaf/core"
import { parseEntry, printEntry } from "#core/context/entryFile"
import { toStored, unshownTypes } from "#core/prompts/toStored"
import { call, model, result, say, text, tool } from "./support.ts"

const read = (file: string) => {
  const entry = Result.getOrThrow(parseEntry({ path: "messages/001-m.json", text: file }))
  return entry.kind === "message" ? [] : entry.content
}
const store = (kind: "model" | "tool", json: unknown) => toStored(kind, JSON.stringify(json), false)
const blocksOf = (kind: "model" | "tool", json: unknown) => read(Result.getOrThrow(store(kind, json)))
const assistant = (fields: object) => ({ role: "assistant", ...fields })
const inline = (media_type: string) => ({ type: "base64", media_type, data: "AQI=" })
const linked = (media_type: string, url: string) => ({ type: "url", media_type, url })
const nested = (depth: number) => `${"[".repeat(depth)}${"]".repeat(depth)}`
const google = { google: { thoughtSignature: "g" } }
const extraContent = { google: { thought_signature: "g" } }

describe("a part of Effect AI", () => {
  const stored = (part: Response.AnyPart) => entryFromResponse([part]).content
  const named = { id: "a", name: "run" }

  it.each([
    [{ anthropic: { info: { signature: "s" } } }, "Hm", { type: "thinking", text: "Hm", signature: "s" }],
    [{ anthropic: { info: { redactedData: "r" } } }, "", { type: "redacted_thinking", data: "r" }],
    [{ anthropic: { info: { redactedData: "r" } } }, "Hm", { type: "thinking", text: "Hm" }],
    [{ openai: { itemId: "i" } }, "", { type: "thinking", text: "" }],
  ])("that reasons with %j", (metadata, words, block) => {
    const part = Response.makePart("reasoning", { text: words, metadata })
    expect(stored(part)).toStrictEqual([{ ...block, sdk: { effect: metadata } }])
  })

  it.each([[google], [{ "openai-compat": { extraContent } }]])("that calls with %j has the signature", (metadata) => {
    const part = Response.makePart("tool-call", { ...named, params: { id: "a" }, providerExecuted: false, metadata })
    expect(stored(part)).toStrictEqual([{ ...call("a"), signature: "g", sdk: { effect: metadata } }])
  })

  it("of a tool that the provider ran is marked so", () => {
    const outcome = { ...named, result: 1, encodedResult: 1, isFailure: false, preliminary: false }
    const block = { tool_use_id: "a", content: 1, is_error: false }
    expect(stored(Response.makePart("tool-result", { ...outcome, providerExecuted: true }))).toStrictEqual([
      { type: "server_tool_result", ...block, name: "run", provider_executed: true },
    ])
  })

  it("that cites a document names it", () => {
    const source = { sourceType: "document", id: "s", title: "T", mediaType: "text/plain", fileName: "a.txt" } as const
    expect(stored(Response.makePart("source", source))).toStrictEqual([
      { type: "source", id: "s", title: "T", media_type: "text/plain", file_name: "a.txt" },
    ])
  })

  it("that ends the response gives its usage, and no block", () => {
    const usage = new Response.Usage({ inputTokens: { total: 9, cacheWrite: 3 }, outputTokens: { reasoning: 2 } })
    const modelId = "m".repeat(200)
    const parts = [
      Response.makePart("finish", { reason: "stop", usage, response: undefined }),
      Response.makePart("response-metadata", { modelId }),
    ]
    const tokens = { input_tokens: 9, input_total_tokens: 9, cache_write_tokens: 3, reasoning_tokens: 2 }
    expect(entryFromResponse(parts)).toStrictEqual({
      kind: "model",
      model: modelId,
      content: [],
      usage: { ...tokens, finish_reason: "stop" },
    })
    expect(entryFromResponse([Response.makePart("response-metadata", { modelId: `${modelId}m` })]).model).toBe("model")
  })
})

describe("what a tool returns", () => {
  const image = { type: "file", mediaType: "image/png", data: "AQI=" }
  const contentOf = (value: unknown) => entryFromToolResults([{ id: "a", result: value }]).content[0]?.content

  it("is shown as text and files, if it is a list of just those", () => {
    const options = { a: { b: 1 } }
    const pdf = Prompt.filePart({ mediaType: "application/pdf", data: "AQI=", fileName: "a.pdf", options })
    const content = [
      text("Here."),
      { type: "document", source: inline("application/pdf"), title: "a.pdf", sdk: { effect: options } },
    ]
    expect(entryFromToolResults([{ id: "a", result: [text("Here."), pdf], options }])).toStrictEqual({
      kind: "tool",
      content: [{ ...result("a"), content, is_error: false, sdk: { effect: options } }],
    })
  })

  it.each([
    [{ ...image, type: "picture" }],
    [{ ...image, mediaType: 1 }],
    [{ ...image, data: 1 }],
    [[image, null]],
    [[image, { type: "text", text: 1 }]],
    [[image, { type: "note", text: "a" }]],
    [[{ ...text("a"), line: 1 }]],
  ])("is stored as data if it only looks so: %j", (value) => expect(contentOf(value)).toEqual(value))

  it.each([
    ["DATA:;BASE64,AQI=", inline("image/png")],
    ["AQI=", inline("image/png")],
    ["S3://bucket/a", linked("image/png", "S3://bucket/a")],
    ["https://example.com/?data:;base64,A", linked("image/png", "https://example.com/?data:;base64,A")],
  ])("may give a file as %s", (data, source) => {
    expect(contentOf({ ...image, data })).toStrictEqual([{ type: "image", source }])
  })
})

describe("a part of Vercel's SDK", () => {
  const named = { toolCallId: "a", toolName: "run" }
  const signed = { anthropic: { signature: "s" } }
  const url = "https://example.com/a"
  const approval = { type: "tool-approval-request", approvalId: "ask", toolCallId: "a" }
  const approvalBlock = { type: "tool_approval_request", id: "ask", tool_use_id: "a" }

  it.each([
    [
      { type: "reasoning", text: "Hm", providerOptions: signed },
      { type: "thinking", text: "Hm", signature: "s", sdk: { vercel: signed } },
    ],
    [
      { type: "tool-call", ...named, providerOptions: google },
      { ...call("a"), input: {}, signature: "g", sdk: { vercel: google } },
    ],
    [
      { ...text("Hi."), providerOptions: google },
      { ...text("Hi."), sdk: { vercel: google } },
    ],
    [
      { type: "media", data: "AQI=", mediaType: "image/png" },
      { type: "image", source: inline("image/png") },
    ],
    [
      { type: "file-url", url },
      { type: "document", source: linked("application/pdf", url) },
    ],
    [
      { type: "file-url", url, mediaType: "text/csv" },
      { type: "document", source: linked("text/csv", url) },
    ],
    [
      { type: "image-url", url },
      { type: "image", source: linked("image/*", url) },
    ],
    [approval, approvalBlock],
    [
      { ...approval, inputSchemaInput: 1 },
      { ...approvalBlock, sdk: { vercelApproval: { inputSchemaInput: 1 } } },
    ],
  ])("%j", (part, block) => {
    expect(blocksOf("model", assistant({ content: [part] }))).toStrictEqual([block])
    expect(blocksOf("model", { content: [part] })).toStrictEqual([block])
  })

  it("that denies a call is an error, and keeps the options of the part and of its message", () => {
    const part = { type: "tool-result", ...named, output: { type: "execution-denied" }, providerOptions: google }
    const sdk = { vercel: google, vercelOutput: { type: "execution-denied" }, vercelMessage: signed }
    expect(blocksOf("tool", { role: "tool", content: [part], providerOptions: signed })).toStrictEqual([
      { ...result("a", "The call was denied."), is_error: true, sdk },
    ])
  })

  const file = { type: "file", data: "AQI=", mediaType: "image/png", filename: "a.png" }
  const parts = [file, { type: "file-url", url, mediaType: "a/b" }, { ...approval, signature: "s" }]
  it.each([...parts, { type: "tool-call", ...named }, { type: "reasoning", text: "Hm" }, text("Hi.")])(
    "is refused if a field of %j is not text",
    (part) => {
      for (const field of Object.keys(part)) {
        const broken = assistant({ content: [{ ...part, [field]: 1 }] })
        expect(store("model", broken)).toEqual(Result.fail(expect.stringContaining("part 1")))
      }
    },
  )
})

describe("a message", () => {
  const chatCall = { id: "a", type: "function", index: 0, function: { name: "run", arguments: '{"id":"a"}' } }
  const reasoned = { effect: { "openai-compat": { reasoningField: "reasoning_content" } } }
  const carried = { name: "ann", parsed: { n: 1 }, extra_content: extraContent }

  it.each([
    [{}, []],
    [{ content: "", reasoning: "", tool_calls: null }, []],
    [{ content: "Hi.", id: "i", model: "m", usage: { n: 1 }, function_call: null, steps: [] }, [text("Hi.")]],
    [{ tool_calls: [chatCall] }, [call("a")]],
    [
      { tool_calls: [{ ...chatCall, extra_content: extraContent }] },
      [{ ...call("a"), signature: "g", sdk: { chat: { extra_content: extraContent } } }],
    ],
    [carried, [{ ...text(""), sdk: { chatMessage: carried } }]],
    [
      { reasoning_content: "Hm", refusal: "No." },
      [{ type: "thinking", text: "Hm", sdk: { ...reasoned, chatMessage: { refusal: "No." } } }, text("No.")],
    ],
    [{ content: [{ ...result("a"), resolved: true }] }, [{ ...result("a"), resolved: true }]],
  ])("of an assistant, with %j", (fields, blocks) => expect(blocksOf("model", assistant(fields))).toStrictEqual(blocks))

  const beside = [text("Hurry."), { type: "image", source: inline("image/png") }, { type: "tool_reference" }]

  it.each([
    [{ role: "tool", tool_call_id: "a", name: "run" }, [result("a", "")]],
    [{ role: "user", content: [{ type: "tool_result", tool_use_id: "a" }, ...beside] }, [result("a", ""), ...beside]],
  ])("of tools, %j", (message, blocks) => expect(blocksOf("tool", message)).toStrictEqual(blocks))

  it.each(["id", "model", "usage"])("that has a response's %s is kept whole", (field) => {
    const file = Result.getOrThrow(store("model", assistant({ content: "Hi.", [field]: "x" })))
    expect(file).toBe(`${JSON.stringify(assistant({ content: [text("Hi.")], [field]: "x" }))}\n`)
  })

  const notCalls = "its tool_calls are not all calls of functions"
  const unknownPart = (type: string, role: string) =>
    `part 1 of its content, of type ${type}, is not known in ${role} messages`

  it.each([
    ["model", 1, "it is not an object"],
    ["model", [], "there is none"],
    ["model", { role: "user" }, 'its role is "user", and not "assistant"'],
    ["model", assistant({ type: "message" }), 'its field "type" is not known'],
    ["model", assistant({ stop_reason: 1 }), 'its field "stop_reason" is not known'],
    ["model", assistant({ tool_calls: "run" }), notCalls],
    ["model", assistant({ tool_calls: [{ ...chatCall, id: 1 }] }), notCalls],
    ["model", assistant({ tool_calls: [{ ...chatCall, function: { name: "run" } }] }), notCalls],
    ["model", assistant({ tool_calls: [{ ...chatCall, function: { arguments: "" } }] }), notCalls],
    ["model", assistant({ content: [null] }), unknownPart("null", "assistant")],
    ["model", assistant({ content: [{ type: "refusal" }] }), unknownPart('"refusal"', "assistant")],
    ["model", assistant({ content: [{ type: "note", refusal: "No." }] }), unknownPart('"note"', "assistant")],
    ["tool", { role: "user", content: [call("a")] }, unknownPart('"tool_use"', "tool")],
  ] as const)("is refused by a %s entry: %j", (kind, message, reason) => {
    expect(toStored(kind, JSON.stringify(message), true)).toEqual(Result.fail(reason))
  })
})

it("a list of blocks with a broken result of Vercel's is refused, by its number", () => {
  expect(store("tool", [result("a"), { type: "tool-result" }])).toEqual(
    Result.fail("part 2 is not a tool-result of Vercel's AI SDK"),
  )
})

it("names the types that are stored and never shown, each once", () => {
  const [note, source] = [{ type: "note" }, { type: "source" }]
  expect(unshownTypes(model(1, text("Hi."), note, source, note, result("a")))).toEqual(["note", "tool_result"])
  expect(unshownTypes(tool(1, result("a"), call("a")))).toEqual(["tool_use"])
  expect(unshownTypes(say(1, "Hi."))).toEqual([])
})

describe("litany's spelling", () => {
  const inFile = (block) => JSON.parse(printEntry(tool(1, block)))[0]
  const source = inline("image/png")

  it.each([
    { type: "thinking", thinking: "Hm", text: "Hm" },
    { type: "thinking" },
    { type: "note", thinking: "Hm", source, content: {} },
    { type: "image", source: { ...source, kind: "base64" } },
    { type: "image", source: { data: "AQI=" } },
    { type: "thinking", thinking: "Hm", respelled: "by hand" },
    result("a"),
    { ...result("a"), content: [text("a")] },
  ])("leaves %j alone", (block) => expect(inFile(block)).toStrictEqual(block))

  it.each([[{ type: "text" }], [{ type: "image" }], [{ type: "document", source }]])(
    "makes text of a result that holds %j",
    (item) => {
      const content = [text("a"), item]
      expect(inFile({ ...result("a"), content })).toMatchObject({ content: JSON.stringify(content), respelled: "json" })
    },
  )

  it.each([
    { type: "note", respelled: "source", content: [] },
    { type: "note", respelled: "blocks", source, content: "1" },
    { type: "note", respelled: "json", content: 1 },
    { type: "note", respelled: "json", content: "{" },
    { type: "note", respelled: "json", content: nested(300) },
  ])("keeps a block whose mark does not fit it: %#", (block) => expect(read(JSON.stringify([block]))).toEqual([block]))
})

it("a message with nothing but its content is stored as a list of blocks", () => {
  expect(store("model", assistant({ content: "Hi." }))).toEqual(Result.succeed(`${JSON.stringify([text("Hi.")])}\n`))
})

it("a list that mixes blocks with messages is refused", () => {
  expect(store("tool", [{ role: "tool", tool_call_id: "a" }, result("b")])).toEqual(
    Result.fail('its role is null, and not "tool"'),
  )
})

it.each(["not JSON", nested(50_000)])("what cannot be read as a message is left for parseEntry: %#", (file) => {
  expect(toStored("model", file, true)).toEqual(Result.succeed(file))
})

it("a result's bytes become base64, and one that nests too deep for an entry becomes text", () => {
  const values = [new Uint8Array([1, 2]).buffer, JSON.parse(nested(190)), JSON.parse(nested(191))]
  const { content } = entryFromToolResults(values.map((value) => ({ id: "a", result: value })))
  expect(content.map((block) => block.content)).toEqual(["AQI=", JSON.parse(nested(190)), nested(191)])
})
