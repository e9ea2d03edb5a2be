// What providers answer 400 to. Each function throws at the first fault of a request.
import { createHash } from "node:crypto"

/** Stands in for a provider's signature: it fits only this text. */
export const sign = (text: string) => createHash("sha256").update(`signed ${text}`).digest("base64")

/** The reasoning that came with each call that the mock made, by the call's id. */
export type Issued = ReadonlyMap<string, { thinking: string; redacted?: string | undefined }>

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
  if (block.type === "thinking") need(block.signature === sign(block.thinking), "invalid signature")
  if (block.type === "tool_use") need(block.input?.constructor === Object, "input is not an object")
  if (block.type === "image") {
    onlyFields(block.source, block.source.type === "url" ? "type url" : "type media_type data")
    need(block.source.type === "url" || /^image\/(jpeg|png|gif|webp)$/.test(block.source.media_type), "bad image type")
  }
  if (block.type !== "tool_result") return
  need(!block.is_error || block.content?.length > 0, "an error with no content")
  if (typeof block.content === "string") return
  need(Array.isArray(block.content), "a result is neither text nor blocks")
  for (const inner of block.content) checkBlock(inner, role)
}

/** Anthropic's Messages API, with thinking on. */
export const checkAnthropic = (messages: Array<any>, issued: Issued) => {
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
    const sent = issued.get(callsOf(message)[0] ?? "")
    if (sent === undefined) continue
    need(blocks[0].thinking === sent.thinking, "lost thinking")
    need(ofType("redacted_thinking", message)[0]?.data === sent.redacted, "lost or altered redacted thinking")
  }
}

/** Chat Completions, with Gemini 3's rule for thought signatures and DeepSeek's for reasoning. */
export const checkChat = (messages: Array<any>, issued: Issued) => {
  const dialog = messages.filter(({ role }) => role !== "system" && role !== "developer")
  need(dialog[0]?.role === "user", "the first message is not the user's")
  const callsOf = (message: any): Array<string> => message.tool_calls?.map(({ id }: any) => id) ?? []
  checkIds(dialog.flatMap(callsOf), /^[\w-]{1,40}$/)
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
    if (message.role === "user") continue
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
