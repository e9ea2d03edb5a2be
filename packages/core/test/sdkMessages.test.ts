import { expect, it } from "@effect/vitest"
import * as Result from "effect/Result"
import { contextToMessages, contextToPrompt, type MessageFormat } from "forkleaf/core"
import { assembleContext } from "#core/context/AgentContext"
import { toStored } from "#core/prompts/toStored"
import { text } from "./support.ts"

const contextOf = (assistant: unknown, tool?: unknown) => {
  const file = (path: string, kind: "model" | "tool", message: unknown) =>
    message === undefined ? [] : [{ path, text: Result.getOrThrow(toStored(kind, JSON.stringify(message), false)) }]
  const files = [...file("messages/001-m.json", "model", assistant), ...file("messages/002-tool.json", "tool", tool)]
  return Result.getOrThrow(assembleContext(files))
}

const back = (format: MessageFormat, assistant: unknown, tool?: unknown) =>
  contextToMessages(contextOf(assistant, tool), format).messages.slice(1)

const searched = [
  { type: "server_tool_use", id: "srvtoolu_1", name: "web_search", input: { query: "jars" } },
  { type: "web_search_tool_result", tool_use_id: "srvtoolu_1", content: [{ encrypted_content: "e" }] },
]

it("Anthropic's messages come back as they were", () => {
  const content = [
    { type: "thinking", thinking: "Hm", signature: "s" },
    ...searched,
    { ...text("Jars."), citations: [{ type: "web_search_result_location", encrypted_index: "i" }] },
    { type: "tool_use", id: "a", name: "run", input: {}, caller: { type: "direct" } },
  ]
  const output = [
    text("Here."),
    { type: "image", source: { type: "base64", media_type: "image/png", data: "AQI=" } },
    { type: "image", source: { type: "file", file_id: "f" } },
    { type: "document", source: { type: "text", media_type: "text/plain", data: "é" }, title: "T", context: "c" },
    { type: "search_result", source: "s", title: "t", content: [text("r")] },
  ]
  const results = {
    role: "user",
    content: [{ type: "tool_result", tool_use_id: "a", content: output, is_error: false }],
  }
  const response = { id: "msg", type: "message", role: "assistant", content, stop_reason: "tool_use", usage: { n: 1 } }
  expect(back("anthropic", response, results)).toStrictEqual([{ role: "assistant", content }, results])
  expect(contextOf(response).transcript).toMatchObject([{ usage: { n: 1 } }])
})

it("a tool that Anthropic ran is never pending, and is left out where its shape would be rejected", () => {
  const message = { role: "assistant", content: [...searched, text("Jars.")] }
  expect(contextOf(message).pending).toEqual([])
  const ran = { id: "srvtoolu_1", name: "web_search", providerExecuted: true }
  expect(contextToPrompt(contextOf(message)).content[1]?.content).toMatchObject([ran, ran, text("Jars.")])
  expect(back("vercel", message)).toEqual([{ role: "assistant", content: [text("Jars.")] }])
  expect(back("openai-chat", message)).toEqual([{ role: "assistant", content: "Jars." }])
})

const chatCall = (id: string, json: string) => ({ id, type: "function", function: { name: "run", arguments: json } })

it("Chat Completions' messages come back as they were, with arguments that are spaced or broken", () => {
  const extra_content = { google: { thought_signature: "g" } }
  const tool_calls = [{ ...chatCall("a", '{ "n": 1 }'), extra_content }, chatCall("b", '{"n":'), chatCall("c", "")]
  const message = { role: "assistant", content: null, reasoning: "Hm", reasoning_details: [{ data: "d" }], tool_calls }
  const results = ["a", "b", "c"].map((id) => ({ role: "tool", tool_call_id: id, content: id }))
  expect(back("openai-chat", { ...message, refusal: null, annotations: [] }, results)).toStrictEqual([
    message,
    ...results,
  ])
  expect(contextOf(message).pending.map(({ input }) => input)).toEqual([{ n: 1 }, '{"n":', {}])
  expect(back("anthropic", message)[0]?.content).toMatchObject([{}, { input: { value: '{"n":' } }, {}])
})

it.each([
  [
    { content: null, refusal: "No." },
    { content: "No.", refusal: "No." },
  ],
  [{ content: [{ type: "refusal", refusal: "No." }] }, { content: "No." }],
  [
    { content: null, audio: { id: "a", data: "AQI=", transcript: "Hi." } },
    { content: "Hi.", audio: { id: "a" } },
  ],
  [{ content: "Hi.", annotations: [{ type: "url_citation" }] }, { content: "Hi." }],
])("%j goes back in the form that a request takes", (given, expected) => {
  expect(back("openai-chat", { role: "assistant", ...given })).toEqual([{ role: "assistant", ...expected }])
})

it("Vercel's messages come back as they were", () => {
  const providerOptions = { openai: { itemId: "i" } }
  const items = [
    { ...text("Here."), providerOptions },
    { type: "image-data", data: "AQI=", mediaType: "image/png" },
    { type: "file-data", data: "AQI=", mediaType: "application/pdf", filename: "a.pdf" },
    { type: "image-url", url: "https://example.com/a" },
  ]
  const outputs = [
    { type: "text", value: "t", providerOptions },
    { type: "json", value: "t" },
    { type: "json", value: [text("only data")] },
    { type: "error-text", value: "t" },
    { type: "error-json", value: { code: 1 } },
    { type: "execution-denied", reason: "No." },
    { type: "content", value: items },
  ]
  const named = (id: number | string) => ({ toolCallId: `call_${id}`, toolName: "run" })
  const content = [
    { type: "reasoning", text: "Hm", providerOptions },
    { type: "reasoning", text: "", providerOptions: { anthropic: { redactedData: "r" } } },
    { type: "file", data: "AQI=", mediaType: "image/png", providerOptions },
    { type: "tool-call", ...named("own"), input: {}, providerExecuted: true },
    { type: "tool-result", ...named("own"), output: { type: "json", value: [1] } },
    ...outputs.map((_, id) => ({ type: "tool-call", ...named(id), input: { id }, providerOptions })),
    { type: "tool-approval-request", approvalId: "ask", toolCallId: "call_0", signature: "s" },
  ]
  const message = { role: "assistant", content, providerOptions }
  const results = {
    role: "tool",
    content: outputs.map((output, id) => ({ type: "tool-result", ...named(id), output })),
  }
  expect(back("vercel", message, results)).toStrictEqual([message, results])
  expect(back("vercel", content, results.content)).toStrictEqual([{ role: "assistant", content }, results])
})

const assistant = (fields: object) => ({ role: "assistant", content: "Hi.", ...fields })

it.each([
  ["model", { role: "model", parts: [{ text: "Hi." }] }, 'its role is "model"'],
  ["model", { content: [], tool_calls: [] }, "its role is null"],
  ["model", [assistant({}), { role: "tool", content: [] }], "takes one"],
  ["model", assistant({ function_call: { name: "run" } }), 'its field "function_call"'],
  ["model", assistant({ toolInvocations: [{}] }), 'its field "toolInvocations"'],
  ["model", assistant({ tool_calls: [{ id: "a", type: "custom", custom: {} }] }), "calls of functions"],
  ["model", assistant({ reasoning: { effort: "low" } }), "its reasoning is not text"],
  ["model", assistant({ content: { text: "Hi." } }), "neither text nor a list"],
  ["model", assistant({ content: [text("Hi."), { type: "output_text", text: "Hi." }] }), "part 2"],
  ["model", assistant({ content: [{ type: "reasoning", text: "Hm", options: { a: {} } }] }), '"reasoning"'],
  ["model", assistant({ content: [{ type: "tool_result", tool_use_id: "a", content: "" }] }), '"tool_result"'],
  ["model", [{ type: "tool-call", id: "a", name: "run", params: {} }], "not a tool-call of Vercel's"],
  ["tool", assistant({}), 'its role is "assistant"'],
  ["tool", { role: "user", content: "Hi." }, "answers no call"],
  ["tool", { role: "tool", content: [{ type: "tool-approval-response", approved: true }] }, "part 1"],
] as const)("a %s entry refuses %j", (kind, message, reason) => {
  expect(toStored(kind, JSON.stringify(message), false)).toEqual(Result.fail(expect.stringContaining(reason)))
})

it.each(['[ {"text": "a", "type": "text"}, {"type": "note"} ]', '{"content": [], "other": 1}', "{}", "not JSON"])(
  "%s needs no converting, and is left as it is",
  (json) => expect(toStored("model", json, false)).toEqual(Result.succeed(json)),
)
