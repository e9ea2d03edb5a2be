// What a stored block becomes in each format, whoever wrote it.
import { describe, expect, it } from "@effect/vitest"
import { type Block, contextToMessages, contextToPrompt, type Entry } from "forkleaf/core"
import { contextFromEntries } from "#core/context/AgentContext"
import { call, model, result, say, text, tool } from "./support.ts"

/** The messages that follow the goal. Effect AI's are reduced to plain JSON, without their brands and empty options. */
const shown = (...entries: Array<Entry>) => {
  const context = contextFromEntries(entries, [{ path: "goal.md", text: "G" }])
  const isNoise = (key, value) => key.startsWith("~") || (key === "options" && Object.keys(value).length === 0)
  const prompt = JSON.stringify(contextToPrompt(context).content.slice(1))
  return {
    effect: JSON.parse(prompt, (key, value) => (isNoise(key, value) ? undefined : value)),
    anthropic: contextToMessages(context, "anthropic").messages.slice(1),
    chat: contextToMessages(context, "openai-chat").messages.slice(1),
    vercel: contextToMessages(context, "vercel").messages.slice(1),
  }
}

const url = "https://example.com/a"
const file = (type: string, media_type: string, more = {}) => ({
  type,
  source: { type: "base64", media_type, ...more },
})
const bytes = { data: "AQI=" }
const png = file("image", "image/png", bytes)
const pdf = file("document", "application/pdf", bytes)
const named = { toolCallId: "a", toolName: "run" }

describe("in a model's entry", () => {
  const said = (...blocks: Array<Block>) => shown(model(1, ...blocks))
  const saying = (content) => [{ role: "assistant", content }]
  const nothing = { effect: [], anthropic: [], chat: [], vercel: [] }

  it.each([
    text(" \n"),
    { type: "note", text: "a", data: "d", id: "a", name: "run", tool_use_id: "a" },
    { type: "thinking" },
    { type: "redacted_thinking" },
    { type: "image", source: {} },
    { type: "server_tool_use", id: "a" },
    { type: "server_tool_use", name: "run" },
    { type: "my_server_tool_use", id: "a", name: "run" },
    { type: "server_tool_use_delta", id: "a", name: "run" },
    { type: "server_tool_result" },
    { type: "a-b_tool_result", tool_use_id: "a" },
    { type: "server_tool_result_delta", tool_use_id: "a" },
    { type: "tool_approval_request", id: "ask" },
    { type: "tool_approval_request", tool_use_id: "a" },
  ])("%j is not shown", (block) => expect(said(block)).toStrictEqual(nothing))

  it.each(["search_result", "tool_reference", "browser_state", "container_upload", "compaction"])(
    "a block of the type %s goes back to Anthropic alone",
    (type) => expect(said({ type, n: 1 })).toStrictEqual({ ...nothing, anthropic: saying([{ type, n: 1 }]) }),
  )

  it("reasoning with no signature is left out where it would be rejected", () => {
    const reasoning = saying([{ type: "reasoning", text: "Hm" }])
    expect(said({ type: "thinking", text: "Hm", signature: "" })).toStrictEqual({
      ...nothing,
      effect: reasoning,
      vercel: reasoning,
    })
  })

  it("encrypted reasoning has no words", () => {
    const { effect, vercel } = said({ type: "redacted_thinking", data: "r" }, text("So."))
    const both = saying([{ text: "" }, text("So.")])
    expect([effect, vercel]).toMatchObject([both, both])
  })

  it("reasoning goes back to Chat Completions joined, in the field that it came in", () => {
    const sdk = { effect: { "openai-compat": { reasoningField: "reasoning" } } }
    const thought = (words: string) => ({ type: "thinking", text: words, sdk })
    expect(said(thought("a"), thought("b"), { type: "thinking", text: "c" }, { ...text("Hi."), sdk }).chat).toEqual([
      { role: "assistant", content: "Hi.", reasoning: "ab" },
    ])
  })

  it("a file is named, where an assistant's message cannot hold one", () => {
    const part = { type: "file", mediaType: "image/png", ...bytes }
    expect(said({ ...png, title: "a.png" })).toStrictEqual({
      effect: saying([{ ...part, fileName: "a.png" }]),
      anthropic: saying([text("[image/png a.png]")]),
      chat: saying("[image/png a.png]"),
      vercel: saying([{ ...part, filename: "a.png" }]),
    })
  })

  it("an empty text stays only for the SDK that signed it", () => {
    const vercel = { google: { thoughtSignature: "g" } }
    expect(said({ ...text(""), signature: "s", sdk: { vercel } })).toStrictEqual({
      ...nothing,
      vercel: saying([{ ...text(""), providerOptions: vercel }]),
    })
  })

  it("Anthropic gets the optional fields that it knows, and no others", () => {
    const names = "cache_control caller citations context is_error status toolset_name transformations".split(" ")
    const known = { ...text("Hi."), ...Object.fromEntries(names.map((name) => [name, true])) }
    expect(said({ ...known, colour: "red" }).anthropic).toStrictEqual(saying([known]))
  })

  it("Chat Completions gets a message's own fields, less those that only a response has", () => {
    const chatMessage = { name: "ann", parsed: { n: 1 }, audio: { data: "AQI=" } }
    expect(said({ ...text("Hi."), sdk: { chatMessage } }).chat).toStrictEqual([
      { role: "assistant", content: "Hi.", name: "ann" },
    ])
  })

  it("a tool that the provider ran goes back to the kind of SDK that wrote it", () => {
    const use = { type: "mcp_tool_use", id: "a", name: "run" }
    const answer = { type: "web_search_tool_result", tool_use_id: "a" }
    const marked = [use, { ...answer, name: "run" }].map((block) => ({ ...block, provider_executed: true }))
    const ran = { id: "a", providerExecuted: true }
    expect(said(use, answer)).toStrictEqual({
      ...nothing,
      anthropic: saying([use, answer]),
      effect: saying([
        { type: "tool-call", ...ran, name: "run", params: null },
        { type: "tool-result", ...ran, name: "web_search", result: null, isFailure: false },
      ]),
    })
    expect(said(...marked)).toMatchObject({
      anthropic: [],
      vercel: saying([
        { type: "tool-call", ...named, input: null, providerExecuted: true },
        { type: "tool-result", ...named, output: { type: "json", value: null } },
      ]),
    })
  })

  it("a request for approval follows its call to a new id", () => {
    const ask = (id: string) => ({ type: "tool_approval_request", id: "ask", tool_use_id: id })
    const [message] = said(call("b"), call("a.1"), ask("a.1"), ask("gone")).vercel
    expect(message?.content).toMatchObject(["b", "a_1", "a_1", "gone"].map((toolCallId) => ({ toolCallId })))
  })

  it("a call with no result is closed with an error, under an id that providers accept", () => {
    const id = "x".repeat(40)
    const content = expect.stringContaining("outcome is unknown")
    const { anthropic, chat, effect } = said(call(`${id}x`))
    expect(anthropic[1]?.content).toStrictEqual([{ type: "tool_result", tool_use_id: id, content, is_error: true }])
    expect(effect[1].content).toMatchObject([{ isFailure: true, providerExecuted: false }])
    expect(chat[0]).toStrictEqual({
      role: "assistant",
      content: null,
      tool_calls: [{ id, type: "function", function: { name: "run", arguments: `{"id":"${id}x"}` } }],
    })
  })
})

describe("a tool's result", () => {
  const answered = (content, more = {}) => {
    const all = shown(model(1, call("a")), tool(2, { ...result("a"), content, ...more }))
    return {
      effect: all.effect[1].content[0],
      anthropic: all.anthropic[1]!.content[0].content,
      chat: all.chat[1]!.content,
      vercel: all.vercel[1]!.content[0].output,
    }
  }

  it.each([
    [[]],
    [[text("a"), { type: "row" }]],
    [[text("a"), call("b")]],
    [[{ type: "text" }, text("a")]],
    [{ n: 1 }],
  ])("%j is data, and no list of blocks", (value) => {
    const { effect, ...others } = answered(value)
    const json = JSON.stringify(value)
    expect(others).toStrictEqual({ anthropic: json, chat: json, vercel: { type: "json", value } })
    expect([effect.result, effect.modelOutput]).toEqual([value, undefined])
  })

  it("may show the model nothing of what it returned", () => {
    expect(answered([], { result: 1 })).toMatchObject({
      effect: { result: 1, modelOutput: [] },
      anthropic: [],
      chat: "",
    })
  })

  it("loses its blank texts", () => {
    expect(answered([text(" "), text("a")]).vercel).toStrictEqual({ type: "content", value: [text("a")] })
  })

  it.each([[""], [[text(" ")]]])("%j, as an error, says that the tool failed", (content) => {
    expect(answered(content, { is_error: true })).toMatchObject({
      anthropic: [text("The tool failed.")],
      chat: "The tool failed.",
      vercel: { type: "error-text", value: "The tool failed." },
    })
  })

  it("is text or JSON to Vercel's SDK, which has no error that holds a file", () => {
    const failed = (content) => answered(content, { is_error: true }).vercel
    expect([answered("").vercel, failed("a"), failed({ n: 1 }), failed([text("a"), png])]).toStrictEqual([
      { type: "text", value: "" },
      { type: "error-text", value: "a" },
      { type: "error-json", value: { n: 1 } },
      { type: "error-text", value: "a\n[image/png]" },
    ])
  })

  it("gives Vercel's SDK a document's address and type", () => {
    expect(answered([{ type: "document", source: { url } }]).vercel.value).toStrictEqual([
      { type: "file-url", url, mediaType: "application/pdf" },
    ])
  })

  it("shows as JSON a block that only Anthropic takes", () => {
    expect(answered([{ type: "search_result" }]).chat).toBe('{"type":"search_result"}')
  })

  it.each([
    ...["jpeg", "gif", "webp"].map((kind) => file("image", `image/${kind}`, bytes)),
    { type: "image", source: { type: "url", url: "HTTP://example.com/a" }, cache_control: {} },
    { type: "document", source: { type: "url", url } },
    { ...png, cache_control: {} },
  ])("gives Anthropic %j as it is", (block) => expect(answered([block]).anthropic).toStrictEqual([block]))

  it.each([
    [file("image", "image/tiff", bytes), "[image/tiff]"],
    [file("image", "image/png", { url: "s3://https:" }), "[image/png s3://https:]"],
    [file("image", "image/png", { url: "data:,a" }), "[image/png]"],
    [file("document", "application/pdf", { url: "s3://a" }), "[application/pdf s3://a]"],
    [file("document", "text/csv", { url }), `[text/csv ${url}]`],
  ])("only names %j to Anthropic", (block, name) => expect(answered([block]).anthropic).toStrictEqual([text(name)]))
})

describe("beside the results", () => {
  const beside = (...blocks: Array<Block>) => shown(tool(1, ...blocks))
  const user = (content) => [{ role: "user", content }]

  it("files are a user's message", () => {
    const parts = ["image/png", "application/pdf"].map((mediaType) => ({ type: "file", mediaType, ...bytes }))
    expect(beside(text("See:"), png, pdf)).toStrictEqual({
      effect: user([text("See:"), ...parts]),
      anthropic: user([text("See:"), png, pdf]),
      vercel: user([text("See:"), ...parts]),
      chat: user([
        text("See:"),
        { type: "image_url", image_url: { url: "data:image/png;base64,AQI=" } },
        { type: "file", file: { filename: "file.pdf", file_data: "data:application/pdf;base64,AQI=" } },
      ]),
    })
  })

  it("Chat Completions gets a PDF's name, and only the address of one that is linked", () => {
    expect(beside({ ...pdf, title: "a.pdf" }).chat).toMatchObject(user([{ file: { filename: "a.pdf" } }]))
    expect(beside(text("See:"), { type: "document", source: { url } }).chat).toEqual(
      user(`See:\n\n[application/pdf ${url}]`),
    )
  })

  it("a block of Anthropic's is kept, and one of no known type is not", () => {
    const found = { type: "search_result" }
    expect(beside({ type: "note" }, text(" "), found).anthropic).toStrictEqual(user([found]))
  })
})

it("a tool's file follows the results, while those with none stay as they are", () => {
  const { chat } = shown(model(1, call("a"), call("b")), tool(2, result("a"), { ...result("b"), content: [png] }))
  expect(chat.slice(1).map(({ content }) => content)).toMatchObject([
    "answer a",
    "[image/png] follows.",
    [text("The tool run returned this for the call b:"), { type: "image_url" }],
  ])
})

it("entries are shown in the order of their numbers, and a blank message not at all", () => {
  const blank: Entry = { kind: "message", seq: 2, sender: "ann", text: " " }
  expect(shown(say(3, "c"), say(1, "a"), blank).chat.map(({ content }) => content)).toEqual(["a", "c"])
})

it("the soul is the system prompt, beside the messages", () => {
  const context = contextFromEntries([], [{ path: "soul.md", text: "Be brief." }])
  expect(contextToMessages(context, "anthropic")).toStrictEqual({ system: "# Soul\n\nBe brief.", messages: [] })
})

describe("what an SDK attached goes back to it", () => {
  const options = { provider: { n: 1 } }

  it("on a call, to Chat Completions", () => {
    const sdk = { effect: { "openai-compat": { extraContent: options } }, chat: { priority: 1 } }
    expect(shown(model(1, { ...call("a"), sdk })).chat[0]).toMatchObject({
      tool_calls: [{ extra_content: options, priority: 1 }],
    })
  })

  it("on reasoning and a request for approval, to Effect AI", () => {
    const sdk = { effect: options }
    const ask = { type: "tool_approval_request", id: "ask", tool_use_id: "a", sdk }
    const [message] = shown(model(1, { type: "redacted_thinking", data: "r", sdk }, ask)).effect
    expect(message.content).toMatchObject([{ options }, { options }])
  })

  it("on a result, its files and its message, to Vercel's", () => {
    const sdk = { vercel: options }
    const content = [png, { type: "image", source: { url } }].map((block) => ({ ...block, sdk }))
    const answer = { ...result("a"), content, sdk: { ...sdk, vercelMessage: options } }
    const attached = { providerOptions: options }
    expect(shown(model(1, call("a")), tool(2, answer)).vercel[1]).toMatchObject({
      ...attached,
      content: [{ ...attached, output: { value: [attached, attached] } }],
    })
  })
})
