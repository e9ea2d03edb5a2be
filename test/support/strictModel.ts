import { once } from "node:events"
import { createServer, type ServerResponse } from "node:http"
import type { AddressInfo } from "node:net"
import { json } from "node:stream/consumers"
import * as OpenAiClient from "@effect/ai-openai-compat/OpenAiClient"
import * as OpenAiLanguageModel from "@effect/ai-openai-compat/OpenAiLanguageModel"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as Layer from "effect/Layer"
import { onTestFinished } from "vitest"
import { checkAnthropic, checkChat, type ModelRequest, prefixOf, sign, signThinking } from "./providerRules.ts"

export type { ModelRequest }

/** What the model does next. It always reasons, and signs that. */
export interface Reply {
  thinking?: string
  redacted?: string
  text?: string
  calls?: Array<{ name: string; input: object }>
  /** It answers 429 instead, and asks for a delay of this many seconds. */
  retryAfter?: number
  /** A stream stops halfway: it is ended as if it were whole, or its connection is dropped. */
  cut?: "ended" | "dropped"
  /** A stream waits for this after its text. */
  until?: Promise<unknown>
  /** In tokens. By default a request counts one for four characters, and a reply five. `null` reports none. */
  usage?: { input: number; output: number } | null
}

interface Said extends Reply {
  thinking: string
  calls: Array<{ id: string; name: string; input: object }>
  prefix?: string
}

const anthropicResponse = (request: ModelRequest, { thinking, redacted, text, calls, usage }: Said) => ({
  id: "msg_1",
  type: "message",
  role: "assistant",
  model: request.model,
  content: [
    { type: "thinking", thinking, signature: signThinking(thinking, request) },
    ...(redacted ? [{ type: "redacted_thinking", data: redacted }] : []),
    ...(text ? [{ type: "text", text }] : []),
    ...calls.map((call) => ({ type: "tool_use", ...call })),
  ],
  stop_reason: calls.length > 0 ? "tool_use" : "end_turn",
  stop_sequence: null,
  usage: { input_tokens: usage?.input ?? 0, output_tokens: usage?.output ?? 0 },
})

const chatResponse = ({ model }: ModelRequest, { thinking, text, calls, usage }: Said) => {
  const tool_calls = calls.map(({ id, name, input }, index) => ({
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
    // Of parallel calls, Gemini signs only the first.
    ...(index === 0 && { extra_content: { google: { thought_signature: sign(id) } } }),
  }))
  const message = {
    role: "assistant",
    content: text ?? null,
    refusal: null,
    reasoning_content: thinking,
    ...(calls.length > 0 && { tool_calls }),
  }
  return {
    id: "chat_1",
    object: "chat.completion",
    created: 1,
    model,
    choices: [{ index: 0, message, finish_reason: calls.length > 0 ? "tool_calls" : "stop" }],
    ...(usage && {
      usage: { prompt_tokens: usage.input, completion_tokens: usage.output, total_tokens: usage.input + usage.output },
    }),
  }
}

const halves = (text: string) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)]

/** Server-sent events as OpenAI sends them: text and arguments in pieces, then the reason, the usage and the end. */
const streamChat = async (response: ServerResponse, request: ModelRequest, said: Said) => {
  const { choices, usage, ...head } = chatResponse(request, said)
  const [{ message, finish_reason }] = choices
  const send = (fields: object) =>
    new Promise((sent) =>
      response.write(`data: ${JSON.stringify({ ...head, object: "chat.completion.chunk", ...fields })}\n\n`, sent),
    )
  const sendDelta = (delta: object) => send({ choices: [{ index: 0, delta, finish_reason: null }] })
  response.writeHead(200, { "content-type": "text/event-stream" })
  await sendDelta({ role: "assistant", reasoning_content: said.thinking })
  for (const content of halves(said.text ?? "")) {
    await sendDelta({ content })
    if (said.cut) return said.cut === "ended" ? response.end() : response.destroy()
  }
  await said.until
  for (const [index, call] of (message.tool_calls ?? []).entries()) {
    const [first, rest] = halves(call.function.arguments)
    await sendDelta({ tool_calls: [{ ...call, index, function: { ...call.function, arguments: first } }] })
    await sendDelta({ tool_calls: [{ index, function: { arguments: rest } }] })
  }
  await send({ choices: [{ index: 0, delta: {}, finish_reason }] })
  if (usage) await send({ choices: [], usage })
  return response.end("data: [DONE]\n\n")
}

/**
 * A model on loopback until the test ends, which answers 400 to what providers reject. It serves Anthropic's
 * `/v1/messages` and `/v1/chat/completions` below `url`. `layer` is an Effect AI `LanguageModel` that calls it.
 */
export const strictModel = async (
  reply: (request: ModelRequest) => Reply | Promise<Reply>,
  { contextTokens = Infinity } = {},
) => {
  const accepted: Array<ModelRequest> = []
  const rejected: Array<string> = []
  const issued = new Map<string, Said>()

  const answer = async (request: ModelRequest, isAnthropic: boolean): Promise<Said> => {
    const input = Math.ceil(JSON.stringify(request).length / 4)
    if (input > contextTokens) throw new Error(`the prompt is too long: ${input} tokens`)
    const check = isAnthropic ? checkAnthropic : checkChat
    check(request, issued)
    const step = accepted.push(request)
    const { calls = [], ...rest } = await reply(request)
    const said = {
      thinking: `Thought ${step}.`,
      usage: { input, output: 5 },
      ...rest,
      ...(isAnthropic && { prefix: prefixOf(request) }),
      calls: calls.map((call, index) => ({ ...call, id: `call_${step}_${index}` })),
    }
    for (const { id } of said.calls) issued.set(id, said)
    return said
  }

  const server = createServer(async (incoming, response) => {
    const send = (status: number, body: object, headers = {}) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body))
    const refusal = (type: string, message: string) => ({ type: "error", error: { type, message } })
    // A client that is killed leaves half a request.
    const request = (await json(incoming).catch(() => {})) as ModelRequest | undefined
    if (request === undefined) return response.destroy()
    const isAnthropic = incoming.url!.startsWith("/v1/messages")
    try {
      const said = await answer(request, isAnthropic)
      if (said.retryAfter !== undefined)
        return send(429, refusal("rate_limit_error", "Slow down."), { "retry-after": `${said.retryAfter}` })
      if (request.stream) return await streamChat(response, request, said)
      return send(200, (isAnthropic ? anthropicResponse : chatResponse)(request, said))
    } catch (error) {
      const { message } = error as Error
      rejected.push(message)
      return send(400, refusal("invalid_request_error", message))
    }
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => server.close().closeAllConnections())

  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  const layer = OpenAiLanguageModel.layer({ model: "strict" }).pipe(
    Layer.provide(OpenAiClient.layer({ apiUrl: `${url}/v1` })),
    Layer.provide(FetchHttpClient.layer),
  )
  return { url, layer, accepted, rejected }
}
