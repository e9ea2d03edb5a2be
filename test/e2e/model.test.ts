import { once } from "node:events"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { json } from "node:stream/consumers"
import { expect, it, onTestFinished } from "vitest"
import { slow } from "../support/effort.ts"
import { sandbox } from "../support/sandbox.ts"
import { sessionsWith, turnsLine } from "./sessions.ts"

const key = "a-key-for-the-mock"

const reply = (status, body) => (response) =>
  response.writeHead(status, { "content-type": "application/json", "retry-after": "0" }).end(body)
const answer = (content, finish_reason = "stop", more = {}) => {
  const choices = [{ index: 0, finish_reason, message: { role: "assistant", content, ...more } }]
  return reply(200, JSON.stringify({ id: "1", object: "chat.completion", created: 1, model: "mock", choices }))
}
const refusal = (status, message) => reply(status, JSON.stringify({ error: { message } }))

/** A memory of two sessions, and an endpoint on loopback that plays `script`, repeating its last step. */
const setUp = async (...script) => {
  const requests: Array<{ url: unknown; authorization: unknown; body: unknown }> = []
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, authorization: request.headers.authorization, body: await json(request) })
    script[Math.min(requests.length, script.length) - 1](response)
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => server.close().closeAllConnections())
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1/`

  const box = sandbox()
  await box.json(["archive", "-"], { stdin: turnsLine("a", ["A grey heron."]) + turnsLine("b", ["An old oak."]) })
  const seal = (env = {}, ...flags) =>
    box.forkleaf(["seal", "--force", "--model", "mock", ...flags], {
      env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: key, ...env },
    })
  const summary = async () => (await box.json(["show", (await box.json(["tree"])).nodes[0].id])).text
  return { box, url, requests, seal, summary }
}

it("has the endpoint write the summary, after passing faults", slow, async () => {
  const { requests, seal, summary } = await setUp(refusal(503, "busy"), refusal(429, "slow"), answer("A bird, a tree."))
  expect(await seal()).toMatchObject({ code: 0, stderr: "" })
  expect(await summary()).toBe("A bird, a tree.")
  expect(requests).toHaveLength(3)
  expect(requests[2]).toMatchObject({
    url: "/v1/chat/completions",
    authorization: `Bearer ${key}`,
    body: { model: "mock" },
  })
  for (const word of ["heron", "oak"]) expect(JSON.stringify(requests[2]?.body)).toContain(word)
})

it("stores no part of an answer, and no reasoning, and reads content that is a list", slow, async () => {
  const parts = [
    { type: "thinking", thinking: [{ type: "text", text: "hm" }] },
    { type: "reasoning", text: "hm" },
    { type: "text", text: "hm", thought: true },
    { type: "text", text: "<think>hm</think>A bird, " },
    { type: "text", text: "a tree." },
  ]
  const { box, requests, seal, summary } = await setUp(
    answer("A bi", "length"),
    answer("A bi", "model_length"),
    answer("A bi", "content_filter"),
    answer([{ type: "refusal", refusal: "No" }]),
    answer(parts, "eos", { reasoning: { summary: "hm" }, reasoning_content: "hm" }),
  )
  for (const cause of ["cut off", "cut off", "content filter", "refused"])
    expect(await seal()).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) })
  expect(await box.json(["check"])).toMatchObject({ summaries: 0 })

  await box.json(["archive", "-"], { stdin: turnsLine("c", ["A long tale. ".repeat(2000)]) })
  expect(await seal({}, "--max-prompt-tokens", "1000")).toMatchObject({ code: 0 })
  expect(await summary()).toBe("A bird, a tree.")
  expect(JSON.stringify(requests.at(-1)?.body).length).toBeLessThan(4300)
})

it("asks again with less when the server has cut the prompt in silence", slow, async () => {
  const choices = [{ finish_reason: "stop", message: { content: "Made up." } }]
  const cut = reply(200, JSON.stringify({ choices, usage: { prompt_tokens: 2050 } }))
  const { box, requests, seal, summary } = await setUp(cut, answer("A bird, a tree."))
  await box.json(["archive", "-"], { stdin: turnsLine("c", ["A long tale. ".repeat(2000)]) })
  expect(await seal()).toMatchObject({ code: 0 })
  expect(await summary()).toBe("A bird, a tree.")
  expect(requests.map(({ body }) => JSON.stringify(body).length < 4400)).toEqual([false, true])
})

it("cuts an over-long answer to the budget, and needs no key for a local server", async () => {
  const { requests, seal, summary } = await setUp(answer("鷺 heron ".repeat(50_000)))
  expect(await seal({ OPENAI_API_KEY: undefined })).toMatchObject({ code: 0 })
  expect(requests).toMatchObject([{ authorization: undefined }])
  const tokens = Buffer.byteLength(await summary()) / 4
  expect(tokens).toBeGreaterThan(4900)
  expect(tokens).toBeLessThanOrEqual(5000)
})

it.each([
  ["a refused key", refusal(401, `Incorrect key ${key}`), 1, "Incorrect key [REDACTED]"],
  ["a server error", refusal(500, "on fire"), 3, "on fire"],
  ["an empty answer", answer(" \n"), 3, "empty"],
  ["a page in place of an answer", reply(404, "<p>Not here</p>".repeat(5000)), 1, "Not here"],
  ["an answer of another shape", reply(200, "{}"), 1, "mock wrote no summary"],
  ["a dropped connection", (response) => response.destroy(), 3, "127.0.0.1"],
])("reports %s in one line, without the key, and loses nothing", slow, async (_, step, attempts, words) => {
  const { box, requests, seal } = await setUp(step)
  const { code, stdout, stderr } = await seal()
  expect({ code, stdout, attempts: requests.length }).toEqual({ code: 1, stdout: "", attempts })
  expect(stderr).toMatch(/^forkleaf: .{1,900}\n$/)
  expect(stderr).toContain(words)
  expect(stderr).not.toContain(key)
  expect(await sessionsWith(box, "heron")).toEqual(["a"])
})

it("gives up on an endpoint that never answers", slow, async () => {
  const { seal } = await setUp(() => {})
  expect(await seal({ FORKLEAF_MODEL_TIMEOUT: "0.2" })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no answer came within 200ms"),
  })
})

it("names a wrong setting before it sends anything", async () => {
  const { url, requests, seal } = await setUp(answer("unused"))
  const wrong = [
    ["OPENAI_BASE_URL", url.replace("http://", "")],
    ["OPENAI_BASE_URL", url.replace("//", `//me:${key}@`)],
    ["OPENAI_API_KEY", `${key}\n${key}`],
    ["FORKLEAF_MODEL_TIMEOUT", "soon"],
  ] as const
  for (const [name, value] of wrong) {
    const { code, stderr } = await seal({ [name]: value })
    expect([code, stderr.includes(name), stderr.includes(key)]).toEqual([1, true, false])
  }
  expect(requests).toEqual([])
})
