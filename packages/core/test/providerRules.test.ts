import { describe, expect, it } from "@effect/vitest"
import { type AgentContext, type Block, contextToMessages, contextToPrompt, type Entry } from "forkleaf/core"
import { contextFromEntries } from "#core/context/AgentContext"
import { isPaused, readUsage, sumUsage } from "#core/context/usage"
import { hasSignedThinking } from "#core/prompts/thinking"
import { call, model, result, say, text, tool } from "./support.ts"

const contextOf = (...entries: Array<Entry>) => contextFromEntries(entries, [{ path: "goal.md", text: "G" }])

const requestsOf = (context: AgentContext) => ({
  effect: JSON.stringify(contextToPrompt(context).content),
  anthropic: JSON.stringify(contextToMessages(context, "anthropic")),
  vercel: JSON.stringify(contextToMessages(context, "vercel")),
  chat: JSON.stringify(contextToMessages(context, "openai-chat")),
})

const thought = (n: number) => ({ type: "thinking", thinking: "Hm", signature: `sig${n}` })
const image = (media_type: string, data: string) => ({ type: "image", source: { type: "base64", media_type, data } })
const answered = (content: Array<Block>, more = {}) =>
  contextOf(model(1, call("a")), tool(2, { ...result("a"), content, ...more }))

describe("signed thinking", () => {
  const expectSent = (context: AgentContext, ...numbers: Array<number>) => {
    const { chat: _, ...requests } = requestsOf(context)
    for (const request of Object.values(requests))
      expect(request.match(/(?<=sig)\d/g)?.map(Number) ?? []).toEqual(numbers)
  }
  const three = contextOf(...[1, 2, 3].map((n) => model(n, thought(n), text("So."))))

  it("is sent from where the prompt last changed", () => {
    expectSent(three, 1, 2, 3)
    expectSent({ ...three, staleThrough: 2 }, 3)
    expectSent({ ...three, inherited: { through: 1 } }, 2, 3)
    expectSent(contextOf(model(0, thought(0), text("So."))), 0)
  })

  it("is left out up to a result that came after the model had spoken again", () => {
    const [asked, spoke] = [model(1, thought(1), call("a")), model(2, thought(2), text("So."))]
    expectSent(contextOf(asked, spoke), 1, 2)
    expectSent(contextOf(asked, spoke, tool(3, result("a")), model(4, thought(4), text("So."))), 4)
    expectSent(contextOf(asked, say(2, "Hi"), tool(3, result("a")), model(4, thought(4), text("So."))), 1, 4)
  })

  it("never ends a message", () => {
    expectSent(contextOf(model(1, thought(1), text("\n"))))
    expectSent(contextOf(model(1, thought(1), { type: "redacted_thinking", data: "sig2" }, { type: "source" })))
    expectSent(contextOf(model(1, thought(1), text("So."), thought(2))), 1)
  })

  it.each([
    { type: "redacted_thinking", data: "sig1" },
    { type: "thinking", text: "Hm", sdk: { vercel: { bedrock: { signature: "sig1" } } } },
    { type: "thinking", text: "", sdk: { vercel: { bedrock: { redactedData: "sig1" } } } },
    { ...text("So."), sdk: { chatMessage: { reasoning_details: [{ format: "anthropic-claude-v1", data: "sig1" }] } } },
  ])("is known as %j", (block) => {
    const context = contextOf(model(1, block, text("So.")))
    expect(context.transcript.map(hasSignedThinking)).toEqual([true])
    expect(JSON.stringify(requestsOf(context))).toContain("sig1")
    expect(JSON.stringify(requestsOf({ ...context, staleThrough: 1 }))).not.toContain("sig1")
  })

  it("is all that goes: DeepSeek and Gemini need theirs back", () => {
    const chatMessage = { reasoning_details: [{ format: "google-gemini-v1" }, {}] }
    const sdk = { effect: { "openai-compat": { reasoningField: "reasoning_content" } }, chatMessage }
    const context = contextOf(
      say(1, "Hi"),
      model(2, { type: "thinking", text: "Hm", sdk }, { ...call("a"), signature: "g" }),
    )
    expect(context.transcript.some(hasSignedThinking)).toBe(false)
    expect(requestsOf({ ...context, staleThrough: 2 })).toEqual(requestsOf(context))
  })
})

it("half a character is replaced wherever it stands, and a whole one is not", () => {
  const [half, whole] = ["cut \ud83d", "🌿"]
  const asked = model(2, text(half + whole), { ...call("a"), input: { [half]: [1, half] } })
  const context = { ...contextOf(say(1, half), asked, tool(3, result("a", half))), goal: half, soul: half }
  for (const request of Object.values(requestsOf(context))) {
    expect(request).not.toMatch(/\\ud83d/)
    expect(request.split("cut \ufffd")).toHaveLength(8)
    expect(request).toContain(whole)
  }
})

it.each([
  ["image/svg+xml", "PHN2Zy8+"],
  ["image/png", ""],
])("an image that providers reject is named: %s %j", (type, data) => {
  for (const context of [answered([image(type, data)]), contextOf(tool(1, image(type, data)))])
    for (const request of Object.values(requestsOf(context))) expect(request).toMatch(/"(text|content)":"\[image\//)
})

it.each([
  ["image/jpeg", "/9j/4AAQ"],
  ["image/png", "iVBORw0KGgo="],
  ["image/gif", "R0lGODlh"],
  ["image/webp", "UklGRiQAAABXRUJQ"],
])("an image is sent as %s if its bytes say so", (type, data) => {
  for (const request of Object.values(requestsOf(answered([image("image/jpg", data)])))) {
    expect([request.includes(type), request.includes(data)]).toEqual([true, true])
  }
  expect(requestsOf(answered([image("image/jpg", `AAAA${data}`)])).anthropic).toContain("[image/jpg]")
})

it("a failed result holds only text", () => {
  const table = { type: "document", source: { type: "base64", media_type: "text/csv", data: "YSxi" } }
  const context = answered([text("No such button."), image("image/png", "AQI="), table], { is_error: true })
  const content = ["No such button.", "[image/png]", "[text/csv]"].map(text)
  expect(contextToMessages(context, "anthropic").messages[2]?.content).toMatchObject([{ content }])
  const modelOutput = content.with(1, text("[image/png] follows."))
  expect(contextToPrompt(context).content[2]?.content).toMatchObject([{ modelOutput }])
})

it("Chat Completions gets its own id back", () => {
  const { chat, anthropic } = requestsOf(contextOf(model(1, call("functions.count:0"), call("functions.count:0"))))
  expect(chat.match(/(?<="tool_call_id":")[^"]*/g)).toEqual(["functions.count:0", "functions.count:0_1"])
  expect(anthropic).toContain('"id":"functions_count_0"')
})

it.each([
  ["multi_tool_use.parallel", "multi_tool_use_parallel"],
  ["", "unknown"],
  ["x".repeat(65), "x".repeat(64)],
])("the name %j is mended if its call failed, since no tool need have it", (name, mended) => {
  const after = (is_error: boolean) => contextOf(model(1, call("a", name)), tool(2, { ...result("a"), is_error }))
  for (const request of Object.values(requestsOf(after(true)))) expect(request).toContain(`ame":"${mended}"`)
  for (const request of Object.values(requestsOf(after(false)))) expect(request).toContain(`ame":"${name}"`)
})

describe("usage", () => {
  it.each([
    { input_tokens: 2, input_total_tokens: 10, output_tokens: 5 },
    { input_tokens: 2, cache_read_tokens: 7, cache_write_tokens: 1, output_tokens: 5 },
    { input_tokens: 2, cache_read_input_tokens: 7, cache_creation_input_tokens: 1, output_tokens: 5 },
    { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 },
    { inputTokens: 10, outputTokens: 5 },
    { input_total_tokens: 0, input_tokens: 10, cache_read_tokens: null, output_tokens: 5 },
  ])("is read from %j", (reported) => {
    expect(readUsage(reported)).toEqual({ inputTokens: 10, outputTokens: 5, totalTokens: 15 })
  })

  it("is none where nothing is a count, and adds up", () => {
    const odd = [undefined, null, 7, { input_tokens: -1, output_tokens: "5" }].map(readUsage)
    const one = readUsage({ inputTokens: 1, outputTokens: 2 })
    expect(sumUsage([...odd, one, one])).toEqual({ inputTokens: 2, outputTokens: 4, totalTokens: 6 })
  })

  it("tells a paused turn", () => {
    const ended = (finish_reason: string) => ({ ...model(1), usage: { finish_reason } })
    expect([ended("pause"), ended("stop"), model(1), undefined].map(isPaused)).toEqual([true, false, false, false])
  })
})
