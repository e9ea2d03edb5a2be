import * as Effect from "effect/Effect"
import { readMessages } from "forkleaf/transcripts"
import { describe, expect, it } from "vitest"
import { fixture, jsonl, read } from "./support.ts"

const json = (value: unknown, options = {}) => read(JSON.stringify(value), options)
const user = (content: unknown) => ({ role: "user", content })
const assistant = (content: unknown) => ({ role: "assistant", content })
const text = (words: string) => ({ type: "text", text: words })

it.each<[string, unknown, Array<string>]>([
  [
    "a sentence cut by citations",
    [assistant([text("It shrank"), text(". "), { type: "thinking" }, text("So")])],
    ["assistant: It shrank. \n\nSo"],
  ],
  ["a person's separate blocks", [user([text("one"), text("two")])], ["user: one\n\ntwo"]],
  ["keywords as a person types them", [{ role: " User.", content: [{ type: "ｔｅｘｔ", text: "Q" }] }], ["user: Q"]],
  ["a developer message", [{ role: "Developer", content: "Be brief" }], ["system: Be brief"]],
  [
    "inline reasoning and calls",
    [assistant("<think>hm</think>Yes.<tool_call>{}</tool_call>"), user("<tool_response>7</tool_response>")],
    ["assistant: Yes."],
  ],
  ["those tags in code", [assistant("```\n<think>x</think>\n```")], ["assistant: ```\n<think>x</think>\n```"]],
  ["a completion", { choices: [{ message: assistant("A") }, { message: assistant("B") }] }, ["assistant: A"]],
  [
    "a response with its bare input",
    { model: "m", input: "Q", output: [{ type: "message", ...assistant("A") }] },
    ["user: Q", "assistant: A"],
  ],
  [
    "a hand-over",
    [
      assistant(
        'Context:\n<CONVERSATION HISTORY>\n1. user: Q\n2. function_call_output: {"x":1}\n3. {"role":"assistant","content":"A"}\n</CONVERSATION HISTORY>',
      ),
    ],
    ["user: Q", "assistant: A"],
  ],
  [
    "an item that holds messages",
    [user("Q"), { type: "agent_run", output: [assistant("x")] }, assistant("A")],
    ["user: Q", "assistant: A"],
  ],
  [
    "version 4 of the AI SDK",
    [{ ...assistant("A"), parts: [text("A")], toolInvocations: [{ result: "x" }] }],
    ["assistant: A"],
  ],
  [
    "a Gemini answer",
    { candidates: [{ content: { parts: [{ text: "Hel" }, { text: "lo" }] } }] },
    ["assistant: Hello"],
  ],
  [
    "LangChain's rarer types",
    [
      { type: "chat", role: "user", content: "Q" },
      { type: "remove", content: "" },
      { type: "function", content: "x" },
    ],
    ["user: Q"],
  ],
  [
    "ShareGPT's page markup",
    { conversations: [{ from: "bard", value: '<div class="markdown prose"><p>a &lt; b</p></div>' }] },
    ["assistant: a < b"],
  ],
])("reads %s", async (_, value, expected) => {
  expect(await json(value)).toMatchObject({ said: expected, warnings: [], error: undefined })
})

it.each<[string, unknown]>([
  ["a table of users", [{ name: "Ann", role: "user" }]],
  ["an instruction data set", [{ instruction: "Add", input: "1 2", output: "3" }]],
  ["a list of shared links", [{ id: "1", conversation_id: "c", title: "T" }]],
])("does not understand %s", async (_, value) => {
  expect(await json(value)).toMatchObject({ conversations: [], error: { reason: { _tag: "NotUnderstood" } } })
})

it.each<[unknown, string]>([
  [[user("Q"), { role: "narrator", content: "x" }], 'unknown role "narrator"'],
  [[user("Q"), { role: "assistant", text: "x" }], 'no "content"'],
  [{ previous_response_id: "r", input: [user("Q")] }, "previous_response_id"],
  [{ sessionId: "s", turns: [{ role: "Tool", content: "x" }] }, 'spell its role "tool"'],
])("warns of what it may have misread in %j", async (value, warning) => {
  expect((await json(value)).warnings).toEqual([expect.stringContaining(warning)])
})

it("counts what it drops", async () => {
  const { transcripts } = await read(fixture("vercel/ui-messages.json"))
  expect(transcripts[0]?.dropped).toMatchObject({ toolCalls: 2, reasoning: 1, attachments: 1, other: 3 })
})

it("reads only the format that is asked for", async () => {
  expect((await json([user("Q")], { format: "anthropic" })).conversations[0]?.source).toBe("anthropic")
  expect((await json([user("Q")], { format: "codex" })).error?.message).toContain("not in the codex format")
})

describe("session ids", () => {
  const ids = async (input: string, name = "a/chat.json") =>
    (await read(input, { name })).conversations.map(({ sessionId }) => sessionId)
  const opening = [user("Q"), assistant("A")]

  it("survive a move, growth and another layout, but not another name or opening", async () => {
    const [id] = await ids(JSON.stringify(opening))
    expect(await ids(jsonl(...opening, user("More")), "b/chat.jsonl.gz")).toEqual([id])
    expect(await ids(JSON.stringify(opening), "other.json")).not.toEqual([id])
    expect(await ids(JSON.stringify([user("Q"), assistant("B")]))).not.toEqual([id])
  })

  it("are numbered where an opening repeats, in lines or in a batch", async () => {
    const [id] = await ids(JSON.stringify(opening))
    expect(await ids(jsonl({ id: 1, messages: opening }, opening))).toEqual([id, `${id}-2`])
    expect(await ids(JSON.stringify([opening, opening]))).toEqual([id, `${id}-2`])
  })

  it("are the file's own where it has them", async () => {
    expect(await ids(jsonl({ conversation_id: "c1", messages: opening }))).toEqual(["c1"])
    expect(await ids(jsonl({ ...user("Q"), session_id: "a" }, { ...user("Q"), session_id: "b" }))).toEqual(["a", "b"])
  })
})

describe("messages in memory", () => {
  it("reads plain objects and class instances", async () => {
    const instance = { toJSON: () => ({ lc: 1, type: "constructor", id: ["AIMessage"], kwargs: { content: "A" } }) }
    const asked = { ...user("Q"), createdAt: new Date(5000) }
    const { conversation } = await Effect.runPromise(readMessages([asked, instance], { sessionId: "s" }))
    expect(JSON.parse(JSON.stringify(conversation))).toEqual({
      sessionId: "s",
      source: "langchain",
      turns: [{ ...user("Q"), timestamp: "1970-01-01T00:00:05.000Z" }, assistant("A")],
    })
  })

  it("tells no messages from unknown ones", async () => {
    expect((await Effect.runPromise(readMessages([]))).conversation.turns).toEqual([])
    for (const messages of [[{ a: 1 }], [[user("A")], [user("B")]]]) {
      expect((await Effect.runPromise(Effect.flip(readMessages(messages)))).reason._tag).toBe("NotUnderstood")
    }
  })
})

describe("text that nobody said", () => {
  const saidIn = async (...messages: Array<object>) => (await read(JSON.stringify(messages))).said

  it.each([
    ["Count first.\n</think>\n\nSeven.", "Seven."],
    ["Count first.</think>Seven.", "Seven."],
    ["It ends at `</think>`, always.", "It ends at `</think>`, always."],
    ["The </think> tag closes it.", "The </think> tag closes it."],
    ["```\n</think>\n```", "```\n</think>\n```"],
  ])("reasoning with no opening tag, in %j", async (content, kept) => {
    expect(await saidIn({ role: "assistant", content })).toEqual([`assistant: ${kept}`])
  })

  it("LangChain's summary of earlier messages", async () => {
    const summary = { type: "human", content: "So far", additional_kwargs: { lc_source: "summarization" } }
    expect(await saidIn(summary, { type: "human", content: "Pears?" })).toEqual(["user: Pears?"])
  })
})

it("keeps a huge turn whole, with a warning", async () => {
  const { said, warnings } = await read(JSON.stringify([{ role: "user", content: "ok\n".repeat(400_000) }]))
  expect([said[0]?.length, warnings]).toEqual([1_200_006, [expect.stringContaining("1200000 characters")]])
})
