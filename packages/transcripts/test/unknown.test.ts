import { expect, it } from "vitest"
import { jsonl, read } from "./support.ts"

const envelope = { uuid: "u", parentUuid: null, sessionId: "s" }

it.each([
  ["`codex exec --json`", [{ type: "thread.started", thread_id: "t" }, { type: "turn.started" }]],
  ["Antigravity", [{ step_index: 0, source: "USER_EXPLICIT", type: "USER_INPUT", content: "Hi" }]],
  ["not in any known format", [{ messages: [{ speaker: "bot", parts: [{ text: "Hello" }] }] }]],
  ["not in any known format", [{ ...envelope, type: "prompt", text: "Hi" }]],
  ["opens like claude-code's", [{ ...envelope, type: "user", message: { role: "user", body: "Hi" } }]],
  ["words are in no known format", [{ role: "user", content: [{ kind: "words", data: "Hi" }] }]],
  ["words are in no known format", [{ messages: [{ role: "user", parts: [{ type: "text", data: { text: "Hi" } }] }] }]],
  [
    "words are in no known format",
    [
      { type: "system", content: "Started" },
      { type: "prompt", content: "Hi" },
    ],
  ],
])("refuses a format that it does not read, and says %j", async (cause, records) => {
  const { conversations, warnings, error } = await read(jsonl(...records))
  expect({ conversations, warnings, reason: error?.reason._tag }).toEqual({
    conversations: [],
    warnings: [],
    reason: "NotUnderstood",
  })
  expect(error?.message).toContain(cause)
})

it("skips such a conversation among others, with a warning", async () => {
  const body = (content: unknown) => ({ messages: [{ role: "user", content }] })
  const { said, warnings, error } = await read(jsonl(body([{ kind: "words" }]), body("Hi")))
  expect({ said, error }).toEqual({ said: ["user: Hi"], error: undefined })
  expect(warnings).toEqual([expect.stringContaining("line 1: a list of messages whose words are in no known format")])
})
