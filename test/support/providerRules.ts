// What providers answer 400 to. Each function throws at the first fault of a request.
import { createHash } from "node:crypto"

/** Stands in for a provider's signature: it fits only this text. */
export const sign = (text: string) => createHash("sha256").update(`signed ${text}`).digest("base64")

/** The body of a request. */
export interface ModelRequest {
  model: string
  system?: unknown
  tools?: Array<any>
  stream?: boolean
  messages: Array<any>
}

/** The reasoning that came with each call that the mock made, and what that was bound to, by the call's id. */
export type Issued = ReadonlyMap<string, { thinking: string; redacted?: string | undefined; prefix?: string }>

const need = (holds: unknown, fault: string) => {
  if (!holds) throw new Error(fault)
}

const onlyFields = (object: object, fields: string) => {
  for (const field of Object.keys(object)) need(fields.split(" ").includes(field), `extra field ${field}`)
}

const checkIds = (ids: Array<string>, pattern: RegExp) => {
  for (const id of ids) need(pattern.test(id), `bad call id ${id}`)
  need(new Set(ids).size === ids.length, "repeated call id")
}

const checkPairs = (calls: Array<string>, results: Array<string>) => {
  for (const id of calls) need(results.includes(id), `call ${id} has no result directly after it`)
  for (const id of results) need(calls.includes(id), `result ${id} has no call directly before it`)
  need(calls.length === results.length, "a call has two results")
}

const checkWellFormed = (request: ModelRequest) =>
  JSON.stringify(request, (key, value) => {
    need(!/\p{Surrogate}/u.test(`${key} ${typeof value === "string" ? value : ""}`), "no low surrogate in string")
    return value
  })

const checkName = (name: string) => need(/^[\w-]{1,64}$/.test(name), `bad tool name ${name}`)

const MAGIC = { png: "89504e47", jpeg: "ffd8ff", gif: "47494638", webp: "52494646" }

const checkImage = (mediaType: string, base64: string) => {
  const magic = MAGIC[mediaType.replace("image/", "")]
  need(magic, "bad image type")
  need(Buffer.from(base64, "base64").toString("hex").startsWith(magic), "an image that is not of its type")
}

const ANTHROPIC_FIELDS: Record<string, string> = {
  text: "text citations",
  thinking: "thinking signature",
  redacted_thinking: "data",
  image: "source",
  document: "source title context citations",
  tool_use: "id name input caller",
  tool_result: "tool_use_id content is_error",
}

const blocksOf = (content: any): Array<any> =>
  typeof content === "string" ? [{ type: "text", text: content }] : (content ?? [])

const ofType = (type: string, message: any) => blocksOf(message?.content).filter((block) => block.type === type)

const checkBlock = (block: any, role: string) => {
  need(block.type in ANTHROPIC_FIELDS, `unknown block ${block.type}`)
  onlyFields(block, `type cache_control ${ANTHROPIC_FIELDS[block.type]}`)
  const isAssistants = ["thinking", "redacted_thinking", "tool_use"].includes(block.type)
  need(block.type === "text" || isAssistants === (role === "assistant"), `${block.type} in a message of the ${role}`)
  if (block.type === "text") need(block.text.trim(), "blank text")
  if (block.type === "thinking") need(block.signature?.startsWith(sign(block.thinking)), "invalid signature")
  if (block.type === "tool_use") checkName(block.name)
  if (block.type === "tool_use") need(block.input?.constructor === Object, "input is not an object")
  if (block.type === "image") {
    onlyFields(block.source, block.source.type === "url" ? "type url" : "type media_type data")
    if (block.source.type !== "url") checkImage(block.source.media_type, block.source.data)
  }
  if (block.type !== "tool_result") return
  need(!block.is_error || block.content?.length > 0, "an error with no content")
  if (typeof block.content === "string") return
  need(Array.isArray(block.content), "a result is neither text nor blocks")
  for (const inner of block.content) checkBlock(inner, role)
  need(!block.is_error || block.content.every(({ type }) => type === "text"), "an error holds more than text")
}

const isThinking = ({ type }: any) => type === "thinking" || type === "redacted_thinking"

/** What a block says, however an SDK spells it. */
const gistOf = ({ type, text, id, name, input, source, tool_use_id, is_error, content }: any): unknown => [
  [type, text, id, name, input, source?.data ?? source?.url, tool_use_id, is_error === true],
  blocksOf(content).map(gistOf),
]

/** What Anthropic binds thinking to: the system prompt, the tools, and the messages before it without their thinking. */
export const prefixOf = ({ system, tools = [], messages }: ModelRequest, count = messages.length) => {
  const said = messages
    .slice(0, count)
    .flatMap(({ role, content }) =>
      blocksOf(content).flatMap((block) => (isThinking(block) ? [] : [role, gistOf(block)])),
    )
  return sign(JSON.stringify([blocksOf(system).map(gistOf), tools.map(({ name }): string => name).sort(), said]))
}

const thinkingIn = (messages: Array<any>) => messages.flatMap((message) => ofType("thinking", message))

/** Anthropic's signature of an answer to `request`. It fits only that prefix, and names the thinking before it. */
export const signThinking = (text: string, request: ModelRequest) =>
  [sign(text), prefixOf(request), sign(thinkingIn(request.messages).at(-1)?.signature)].join(".")

/** Thinking may be left out from the start of a conversation, but not from its middle. */
const checkBindings = (request: ModelRequest) => {
  let previous: string | undefined
  for (const [at, message] of request.messages.entries()) {
    for (const { signature } of ofType("thinking", message)) {
      const [, prefix, before] = signature.split(".")
      need(prefix === prefixOf(request, at), "thinking that is bound to a different conversation")
      need(previous === undefined || before === sign(previous), "a gap in the thinking")
      previous = signature
    }
  }
}

/** Anthropic's Messages API, with thinking on. */
export const checkAnthropic = (request: ModelRequest, issued: Issued) => {
  const { messages } = request
  checkWellFormed(request)
  need(messages[0]?.role === "user", "the first message is not the user's")
  const callsOf = (message: any): Array<string> => ofType("tool_use", message).map(({ id }) => id)
  checkIds(messages.flatMap(callsOf), /^[\w-]+$/)
  checkPairs(callsOf(messages.at(-1)), [])
  for (const [at, message] of messages.entries()) {
    const blocks = blocksOf(message.content)
    onlyFields(message, "role content")
    need(["user", "assistant"].includes(message.role) && blocks.length > 0, "an empty message, or an unknown role")
    for (const block of blocks) checkBlock(block, message.role)
    const results = ofType("tool_result", message).map((block) => block.tool_use_id)
    checkPairs(callsOf(messages[at - 1]), results)
    need(
      blocks.slice(0, results.length).every(({ type }) => type === "tool_result"),
      "results do not come first",
    )
    need(!isThinking(blocks.at(-1)), "the final block is thinking")
    const sent = issued.get(callsOf(message)[0] ?? "")
    const isCurrentTurn = at === messages.length - 2 && ofType("text", messages.at(-1)).length === 0
    // Thinking must come back within a turn, unless it cannot. If any of a message's does, all of it must.
    if (sent === undefined || !(blocks.some(isThinking) || (isCurrentTurn && sent.prefix === prefixOf(request, at))))
      continue
    need(blocks[0].thinking === sent.thinking, "lost thinking")
    need(ofType("redacted_thinking", message)[0]?.data === sent.redacted, "lost or altered redacted thinking")
  }
  checkBindings(request)
}

/** Chat Completions, with Gemini 3's rule for thought signatures and DeepSeek's for reasoning. */
export const checkChat = (request: ModelRequest, issued: Issued) => {
  checkWellFormed(request)
  const dialog = request.messages.filter(({ role }) => role !== "system" && role !== "developer")
  need(dialog[0]?.role === "user", "the first message is not the user's")
  const callsOf = (message: any): Array<string> => message.tool_calls?.map(({ id }: any) => id) ?? []
  checkIds(dialog.flatMap(callsOf), /^.{1,40}$/)
  const turnStart = dialog.findLastIndex(({ role }) => role === "user")
  for (const [at, message] of dialog.entries()) {
    if (message.role === "tool") {
      onlyFields(message, "role tool_call_id content")
      const isText = blocksOf(message.content).every?.(({ type }) => type === "text")
      need(isText, "a tool's message holds more than text")
      continue
    }
    const next = dialog.findIndex(({ role }, index) => index > at && role !== "tool")
    const results = dialog.slice(at + 1, next === -1 ? undefined : next).map((result) => result.tool_call_id)
    checkPairs(callsOf(message), results)
    for (const { image_url } of ofType("image_url", message)) {
      const [, mediaType, base64] = /^data:(.*);base64,(.*)$/.exec(image_url.url) ?? []
      if (mediaType !== undefined) checkImage(mediaType, base64)
    }
    if (message.role === "user") continue
    for (const call of message.tool_calls ?? []) checkName(call.function.name)
    onlyFields(message, "role content refusal tool_calls reasoning_content")
    need(message.content || message.tool_calls?.length > 0, "an empty message")
    const [first] = message.tool_calls ?? []
    const sent = issued.get(first?.id)
    // Gemini checks only the current turn. Its own calls are checked here in every turn.
    if (first === undefined || (sent === undefined && at < turnStart)) continue
    const signature = first.extra_content?.google?.thought_signature
    need(signature, "lost thought signature")
    need(signature === sign(first.id), "invalid thought signature")
    need(message.reasoning_content === sent?.thinking, "lost reasoning")
  }
}
