import { once } from "node:events"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { json } from "node:stream/consumers"
import * as OpenAiClient from "@effect/ai-openai-compat/OpenAiClient"
import * as OpenAiLanguageModel from "@effect/ai-openai-compat/OpenAiLanguageModel"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import * as Layer from "effect/Layer"
import { onTestFinished } from "vitest"
import { checkAnthropic, checkChat, sign } from "./providerRules.ts"

/** What the model says next. It always reasons, and signs that. */
export interface Reply {
  thinking?: string
  redacted?: string
  text?: string
  calls?: Array<{ name: string; input: object }>
}

/** The body of a request. */
export interface ModelRequest {
  model: string
  system?: unknown
  messages: Array<any>
}

type Said = Omit<Reply, "calls"> & { thinking: string; calls: Array<{ id: string; name: string; input: object }> }

const anthropicResponse = (model: string, { thinking, redacted, text, calls }: Said) => ({
  id: "msg_1",
  type: "message",
  role: "assistant",
  model,
  content: [
    { type: "thinking", thinking, signature: sign(thinking) },
    ...(redacted ? [{ type: "redacted_thinking", data: redacted }] : []),
    ...(text ? [{ type: "text", text }] : []),
    ...calls.map((call) => ({ type: "tool_use", ...call })),
  ],
  stop_reason: calls.length > 0 ? "tool_use" : "end_turn",
  stop_sequence: null,
  usage: { input_tokens: 10, output_tokens: 5 },
})

const chatResponse = (model: string, { thinking, text, calls }: Said) => {
  const tool_calls = calls.map(({ id, name, input }, index) => ({
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
    // Of parallel calls, Gemini signs only the first.
    ...(index === 0 && { extra_content: { google: { thought_signature: sign(id) } } }),
  }))
  const message = { role: "assistant", content: text ?? null, refusal: null, reasoning_content: thinking }
  const choice =
    calls.length > 0
      ? { message: { ...message, tool_calls }, finish_reason: "tool_calls" }
      : { message, finish_reason: "stop" }
  const usage = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 }
  return { id: "chat_1", object: "chat.completion", created: 1, model, choices: [{ index: 0, ...choice }], usage }
}

/**
 * A model on loopback until the test ends, which answers 400 to what providers reject. It serves Anthropic's
 * `/v1/messages` and `/v1/chat/completions` below `url`. `layer` is an Effect AI `LanguageModel` that calls it.
 */
export const strictModel = async (reply: (request: ModelRequest) => Reply | Promise<Reply>) => {
  const accepted: Array<ModelRequest> = []
  const rejected: Array<string> = []
  const issued = new Map<string, Said>()

  const answer = async (request: ModelRequest, isAnthropic: boolean) => {
    const [check, respond] = isAnthropic ? [checkAnthropic, anthropicResponse] : [checkChat, chatResponse]
    check(request.messages, issued)
    const step = accepted.push(request)
    const { thinking = `Thought ${step}.`, calls = [], ...rest } = await reply(request)
    const said = { ...rest, thinking, calls: calls.map((call, index) => ({ ...call, id: `call_${step}_${index}` })) }
    for (const { id } of said.calls) issued.set(id, said)
    return respond(request.model, said)
  }

  const server = createServer(async (request, response) => {
    const send = (status: number, body: object) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body))
    try {
      send(200, await answer((await json(request)) as ModelRequest, request.url!.startsWith("/v1/messages")))
    } catch (error) {
      const { message } = error as Error
      rejected.push(message)
      send(400, { type: "error", error: { type: "invalid_request_error", message } })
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
