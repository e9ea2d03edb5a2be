import { createAnthropic } from "@ai-sdk/anthropic"
import Anthropic from "@anthropic-ai/sdk"
import { generateText, jsonSchema, tool } from "ai"
import * as LanguageModel from "effect/ai/LanguageModel"
import * as Prompt from "effect/ai/Prompt"
import * as Tool from "effect/ai/Tool"
import * as Toolkit from "effect/ai/Toolkit"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import {
  type AgentContext,
  contextToMessages,
  contextToPrompt,
  entryFromResponse,
  entryFromToolResults,
} from "forkleaf/core"
import type { NewEntry } from "forkleaf/git-layer"
import OpenAI from "openai"
import { describe, expect, it } from "vitest"
import { slow } from "../../../test/support/effort.ts"
import { type Reply, strictModel } from "../../../test/support/strictModel.ts"
import { agentsOf, output, repository, say } from "./support.ts"

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
const look = (at: string) => ({ name: "look", input: { at } })
const script: Array<Reply> = [
  { redacted: "c2VjcmV0", text: "Looking.", calls: [look("shelf"), look("ledger")] },
  { calls: [look("shelf")] },
  { text: "Twelve jars." },
  { text: "You are welcome." },
]

const scripted = () => {
  const replies = script.values()
  return strictModel(() => replies.next().value ?? { text: "Again." })
}

type Mock = Awaited<ReturnType<typeof scripted>>

/** One step as a user of an SDK writes it: the model's entry, and the tools' if it called any. */
type Step = (mock: Mock, context: AgentContext) => Promise<Array<NewEntry>>

const photo = Prompt.filePart({ mediaType: "image/png", data: Buffer.from(PNG, "base64") })
const toolkit = Toolkit.make(Tool.make("look", { parameters: Schema.Struct({ at: Schema.String }) }))

const effect: Step = async ({ layer }, context) => {
  const request = { prompt: contextToPrompt(context), toolkit, disableToolCallResolution: true } as const
  const response = await LanguageModel.generateText(request).pipe(Effect.provide(layer), Effect.runPromise)
  const results = response.toolCalls.map(({ id, name }, index) => ({ id, name, result: index ? { jars: 12 } : photo }))
  return [entryFromResponse(response), ...(results.length > 0 ? [entryFromToolResults(results)] : [])]
}

const entries = (message: object, results: Array<unknown>, answer: object = results): Array<NewEntry> => [
  { kind: "model", model: "strict", message },
  ...(results.length > 0 ? [{ kind: "tool", message: answer } as const] : []),
]

const anthropic: Step = async ({ url }, context) => {
  const client = new Anthropic({ baseURL: url, apiKey: "none", authToken: null, maxRetries: 0 })
  const tools = [{ name: "look", input_schema: { type: "object" as const } }]
  const request = { model: "strict", max_tokens: 2000, tools, ...contextToMessages(context, "anthropic") }
  const message = await client.messages.create(request)
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: PNG } }
  const content = message.content
    .filter((block) => block.type === "tool_use")
    .map(({ id }, index) => ({ type: "tool_result", tool_use_id: id, content: index ? '{"jars":12}' : [image] }))
  return entries(message, content, { role: "user", content })
}

const openAi: Step = async ({ url }, context) => {
  const client = new OpenAI({ baseURL: `${url}/v1`, apiKey: "none", maxRetries: 0 })
  const { system = "", messages } = contextToMessages(context, "openai-chat")
  const request = { model: "strict", messages: [{ role: "system" as const, content: system }, ...messages] }
  const { message } = (await client.chat.completions.create(request)).choices[0]!
  const [first, ...others] = message.tool_calls ?? []
  const results = others.map(({ id }) => ({ role: "tool", tool_call_id: id, content: '{"jars":12}' }))
  // This SDK's tool messages cannot hold an image.
  return [...entries(message, results), ...(first ? [entryFromToolResults([{ id: first.id, result: photo }])] : [])]
}

const vercel: Step = async ({ url }, context) => {
  const model = createAnthropic({ baseURL: `${url}/v1`, apiKey: "none" })("claude-sonnet-4-5")
  const looking = tool({
    inputSchema: jsonSchema<{ at: string }>({ type: "object" }),
    execute: async ({ at }) => at,
    toModelOutput: ({ output: at }) =>
      at === "ledger"
        ? { type: "json", value: { jars: 12 } }
        : { type: "content", value: [{ type: "image-data", mediaType: "image/png", data: PNG }] },
  })
  const request = { model, tools: { look: looking }, maxRetries: 0, ...contextToMessages(context, "vercel") }
  const [message, ...results] = (await generateText(request)).response.messages
  return entries(message!, results)
}

const newAgent = async () => {
  const agents = await agentsOf(repository())
  const { id } = await agents.start({ goal: "Count the jars.", soul: "Be exact.", worktree: false })
  const take = async (step: Step, mock: Mock) => {
    for (const entry of await step(mock, await agents.context(id))) await agents.append(id, entry)
  }
  return { agents, id, take }
}

const wholeRun = async (...steps: Array<Step>) => {
  const [mock, agent] = [await scripted(), await newAgent()]
  for (const index of script.keys()) {
    if (index === 3) await agent.agents.append(agent.id, say("Thank you."))
    await agent.take(steps[index % steps.length]!, mock)
  }
  return { ...mock, ...agent }
}

it.each([
  ["Effect AI", [effect]],
  ["Anthropic's SDK", [anthropic]],
  ["OpenAI's SDK", [openAi]],
  ["Vercel's SDK", [vercel]],
  ["Anthropic's and Vercel's SDKs by turns", [anthropic, vercel]],
  ["Effect AI and OpenAI's SDK by turns", [effect, openAi]],
])("a run with reasoning, parallel calls and a tool's image is accepted through %s", slow, async (_, steps) => {
  const { accepted, rejected, agents, id } = await wholeRun(...steps)
  expect(rejected).toEqual([])
  const last = JSON.stringify(accepted[3])
  for (const words of ["Be exact.", "Count the jars.", "Looking.", "Thought 3.", 'jars\\":12', "Thank you."])
    expect(last).toContain(words)
  expect(last.split(PNG)).toHaveLength(3)
  const previous = accepted[3 - steps.length]!.messages
  expect(accepted[3]!.messages.slice(0, previous.length)).toEqual(previous)
  expect((await agents.words(id)).at(-1)).toBe("You are welcome.")
  expect(await agents.audit()).toEqual([])
})

it.each([anthropic, openAi, vercel])("what other programs wrote is accepted: %#", async (step) => {
  const [mock, { agents, id, take }] = [await scripted(), await newAgent()]
  const ids = ["functions.look:0", "functions.look:0", "x".repeat(80), "", "open"]
  const calls = ids.map((call) => ({ type: "tool_use", id: call, name: "look", input: { at: "shelf" } }))
  const contents = [{ jars: 12 }, [1, 2], [{ type: "text", text: "" }], null]
  const results = contents.map((content, at) => ({
    type: "tool_result",
    tool_use_id: ids[at]!,
    content,
    is_error: true,
  }))
  await agents.append(
    id,
    output(
      { type: "thinking", text: "Hm.", signature: null },
      { type: "text", text: " " },
      { type: "text", text: "So.", mood: "calm" },
      ...calls,
    ),
  )
  await agents.append(id, { kind: "message", sender: "helper", text: "Done." })
  await agents.append(id, { kind: "tool", content: results })
  await take(step, mock)
  expect(mock.accepted).toHaveLength(1)
})

describe("the strict model", () => {
  type Fault = [expected: string, spoil: (messages: Array<any>) => unknown]

  const rejects = async (step: Step, path: string, faults: Array<Fault>) => {
    const { url, accepted } = await wholeRun(step)
    for (const [expected, spoil] of [["", () => {}] satisfies Fault, ...faults]) {
      const messages = structuredClone(accepted[3]!.messages).filter(({ role }) => role !== "system")
      spoil(messages)
      const response = await fetch(`${url}/v1/${path}`, {
        method: "POST",
        body: JSON.stringify({ ...accepted[3], messages }),
      })
      expect([response.status, await response.text()]).toEqual([
        expected ? 400 : 200,
        expect.stringContaining(expected),
      ])
    }
  }

  it("rejects what Anthropic rejects", () =>
    rejects(anthropic, "messages", [
      ["first message", (messages) => messages.shift()],
      ["lost thinking", (messages) => messages[1].content.shift()],
      ["invalid signature", (messages) => delete messages[1].content[0].signature],
      ["invalid signature", (messages) => (messages[1].content[0].thinking += " ")],
      ["redacted thinking", (messages) => messages[1].content.splice(1, 1)],
      ["has no result", (messages) => messages[2].content.pop()],
      ["has no result", (messages) => messages.splice(2)],
      ["has no call", (messages) => messages[1].content.pop()],
      ["bad call id", (messages) => (messages[1].content[4].id = messages[2].content[1].tool_use_id = "a.b:0")],
      ["repeated call id", (messages) => messages.push(messages[1], messages[2])],
      ["extra field sdk", (messages) => (messages[1].content[3].sdk = {})],
      ["different conversation", (messages) => (messages[0].content[0].text += "!")],
      ["a gap in the thinking", (messages) => messages[3].content.shift()],
      ["final block is thinking", (messages) => messages[5].content.pop()],
      ["more than text", (messages) => (messages[2].content[0].is_error = true)],
      ["not of its type", (messages) => (messages[2].content[0].content[0].source.media_type = "image/gif")],
      ["surrogate", (messages) => (messages[6].content[0].text += "\ud83d")],
      ["blank text", (messages) => (messages[1].content[2].text = " ")],
    ]))

  it("rejects what OpenAI, Gemini and DeepSeek reject", () =>
    rejects(openAi, "chat/completions", [
      ["first message", (messages) => messages.shift()],
      ["lost thought signature", (messages) => delete messages[1].tool_calls[0].extra_content],
      ["invalid thought", (messages) => (messages[1].tool_calls[0].extra_content.google.thought_signature += "=")],
      ["bad tool name", (messages) => (messages[1].tool_calls[0].function.name = "functions.look")],
      ["bad image type", (messages) => (messages[4].content[1].image_url.url = "data:image/svg+xml;base64,PHN2Zy8+")],
      ["lost reasoning", (messages) => delete messages[1].reasoning_content],
      ["has no result", (messages) => messages.splice(3, 1)],
      ["has no call", (messages) => messages[1].tool_calls.pop()],
      ["bad call id", (messages) => (messages[1].tool_calls[1].id = messages[3].tool_call_id = "x".repeat(41))],
      ["more than text", (messages) => (messages[2].content = messages[4].content)],
    ]))
})

describe("append", () => {
  const message = {
    role: "assistant",
    content: null,
    tool_calls: [{ id: "a", function: { name: "look", arguments: "{}" } }],
  }

  it("takes a message with its usage, and one that is spread into the entry", async () => {
    const { agents, id } = await newAgent()
    await agents.append(id, { kind: "model", model: "m", message, usage: { total_tokens: 1 } })
    await agents.append(id, { kind: "model", model: "m", ...message } as never)
    const content = [{ type: "tool_use", id: "a", name: "look", input: {} }]
    expect((await agents.context(id)).transcript).toEqual([
      { kind: "model", model: "m", seq: 1, content, usage: { total_tokens: 1 } },
      { kind: "model", model: "m", seq: 2, content },
    ])
  })

  it("stores nothing of a message that it does not know", async () => {
    const { agents, id } = await newAgent()
    for (const unknown of [{ choices: [{ message }] }, { ...message, parts: [1] }, [], null, undefined, "Hi."]) {
      const appending = agents.append(id, { kind: "model", model: "m", message: unknown as never })
      await expect(appending).rejects.toMatchObject({ _tag: "InvalidRequest" })
    }
    expect((await agents.context(id)).transcript).toEqual([])
  })
})
