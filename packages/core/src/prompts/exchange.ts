// The rules that every format shares: what is said, by whom, and in what order. Each message depends only on the
// entries up to its own and on their results, so a new entry adds to the end and a provider's cache stays good.
import * as Arr from "effect/Array"
import type { AgentContext } from "../context/AgentContext.ts"
import type { Entry } from "../context/Entry.ts"
import { pairToolCalls, type ToolCall } from "../context/pairing.ts"
import { wellFormed } from "../input/json.ts"
import { describe, isAttachable, type Part, partOf, type ResultPart, resultPart } from "./parts.ts"
import { isSignedThinking, withoutStaleThinking } from "./thinking.ts"

/** One message, before it is put in an SDK's words. */
export type Message =
  | { readonly role: "user"; readonly parts: ReadonlyArray<Part> }
  | { readonly role: "assistant"; readonly parts: ReadonlyArray<Part> }
  | { readonly role: "tool"; readonly parts: ReadonlyArray<ResultPart> }

const OUTCOME_UNKNOWN = "No result was recorded for this call, so its outcome is unknown. It may have taken effect."

/** Providers reject text that is empty or all spaces. */
export const isBlank = (text: string): boolean => text.trim() === ""

const textPart = (text: string): Part => ({ kind: "text", text, block: { type: "text", text } })

const said = (text: string): ReadonlyArray<Message> =>
  isBlank(text) ? [] : [{ role: "user", parts: [textPart(text)] }]

/** The system prompt, if there is one. A document with a NUL is binary, such as a skill's image. */
export const systemOf = ({ soul, pins, summaries, skills }: AgentContext): { readonly system?: string } => {
  const titled = (kind: string, documents: AgentContext["pins"]) =>
    documents.filter(({ text }) => !text.includes("\0")).map(({ name, text }) => ({ title: `${kind}: ${name}`, text }))
  const sections = [
    { title: "Soul", text: soul },
    ...titled("Pin", pins),
    ...titled("Summary", summaries),
    ...titled("Skill", skills),
  ].filter(({ text }) => !isBlank(text))
  const system = sections.map(({ title, text }) => `# ${title}\n\n${text.trimEnd()}`).join("\n\n")
  return system === "" ? {} : { system: wellFormed(system) }
}

/** Makes a call's id one that is accepted. `suffix` is empty, or tells the call from an earlier one of that id. */
export type IdRule = (id: string, suffix: string) => string

/** Anthropic takes only these characters, and OpenAI at most 40. */
export const portableId: IdRule = (id, suffix) =>
  (id.replace(/[^\w-]/g, "_") || "call").slice(0, 40 - suffix.length) + suffix

/** Some models read a call's name from its id, as Kimi does from `functions.count:0`, and copy what they are shown. */
export const chatId: IdRule = (id, suffix) => (/^[!-~]{1,40}$/.test(id + suffix) ? id + suffix : portableId(id, suffix))

interface NamedCall extends ToolCall {
  readonly id: string
  readonly name: string
}

/** A model may call a tool that does not exist, by a name that providers then reject in the history. */
const nameOf = ({ call: { block }, result }: ToolCall): string =>
  result !== undefined && result.block.is_error !== true
    ? block.name
    : block.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unknown"

/** Providers reject an id that occurs twice, so a repeat gets its position added. */
const withUniqueIds = (calls: ReadonlyArray<ToolCall>, rule: IdRule): ReadonlyArray<NamedCall> => {
  const taken = new Set<string>()
  return calls.map((pair, index) => {
    let id = rule(pair.call.block.id, "")
    for (let number = index; taken.has(id); number++) id = rule(pair.call.block.id, `_${number}`)
    taken.add(id)
    return { ...pair, id, name: nameOf(pair) }
  })
}

/** A part in words, for a place that takes nothing else. */
export const named = (part: Part): Part => (part.kind === "text" ? part : textPart(describe(part)))

/** Anthropic and OpenAI reject an image of another type, through whichever SDK it comes. */
const withoutOddImage = (part: Part): Part =>
  part.kind === "file" && part.mediaType.startsWith("image/") && !isAttachable(part) ? named(part) : part

/** A pending call is kept, because it is the evidence that something was started, and is closed with an error. */
const answerTo = ({ id, name, result }: NamedCall): ResultPart => {
  const block = result?.block ?? { type: "tool_result", content: OUTCOME_UNKNOWN, is_error: true }
  const answer = resultPart(block, id, name)
  const output = answer.output?.filter((part) => part.kind !== "text" || !isBlank(part.text)).map(withoutOddImage)
  // Anthropic rejects an error that says nothing.
  const isSilentError = answer.isError && (answer.content === "" || output?.length === 0)
  return { ...answer, output: isSilentError ? [textPart("The tool failed.")] : output }
}

const modelMessages = (parts: ReadonlyArray<Part>, calls: ReadonlyArray<NamedCall>): ReadonlyArray<Message> => {
  const names = calls.map(({ id, name }) => ({ id, name })).values()
  const spoken = parts.flatMap((part): ReadonlyArray<Part> => {
    if (part.kind === "call" && !part.byProvider) return [{ ...part, ...names.next().value }]
    if (part.kind === "result" && !part.byProvider) return []
    if (part.kind !== "approval") return [part]
    return [{ ...part, callId: calls.find(({ call }) => call.block.id === part.callId)?.id ?? part.callId }]
  })
  const assistant: Message = { role: "assistant", parts: spoken }
  return calls.length === 0 ? [assistant] : [assistant, { role: "tool", parts: calls.map(answerTo) }]
}

const messagesOf = (entry: Entry, calls: ReadonlyArray<NamedCall>): ReadonlyArray<Message> => {
  if (entry.kind === "message") {
    const [sender, id] = Arr.dedupe([entry.sender, entry.from ?? "user"]).filter((name) => name !== "user")
    if (sender === undefined || isBlank(entry.text)) return said(entry.text)
    return said(`Message from ${sender}${id === undefined ? "" : ` (${id})`}:\n\n${entry.text}`)
  }
  const parts = entry.content.map(partOf)
  if (entry.kind === "model") return modelMessages(parts, calls)
  // The results went with their calls. What stood beside them is for the model to read too.
  const beside = parts.filter((part) =>
    part.kind === "text" ? !isBlank(part.text) : part.kind === "file" || part.kind === "anthropic",
  )
  return beside.length === 0 ? [] : [{ role: "user", parts: beside.map(withoutOddImage) }]
}

/** A context's messages, each put by `write` into none, one or more of an SDK's. The first is always a user's. */
export const writeMessages = <M extends { readonly role: string }>(
  context: AgentContext,
  rule: IdRule,
  write: (message: Message) => ReadonlyArray<M>,
): Array<M> => {
  // Anthropic refuses the whole request as invalid JSON if one string holds half a character.
  const { goal, inherited, transcript } = wellFormed({ ...context, transcript: withoutStaleThinking(context) })
  const byCaller = Arr.groupBy(withUniqueIds(pairToolCalls(transcript).calls, rule), ({ call }) => `${call.at}`)
  const spokenIn = (isWanted: (entry: Entry) => boolean) =>
    transcript.flatMap((entry, at) => (isWanted(entry) ? messagesOf(entry, byCaller[`${at}`] ?? []) : []))
  const isInherited = ({ seq }: Entry) => inherited !== undefined && seq <= inherited.through
  const messages = [
    ...said(inherited?.goal ?? ""),
    ...spokenIn(isInherited),
    ...said(goal),
    ...spokenIn((entry) => !isInherited(entry)),
  ].flatMap(write)
  // With no goal, a model's entry may come first, which providers reject.
  return messages[0]?.role === "assistant" ? [...said("Begin.").flatMap(write), ...messages] : messages
}

/** An assistant's parts as `write` puts them. Anthropic rejects a message that ends in thinking, so that is left out. */
export const writeSpoken = <A>(parts: ReadonlyArray<Part>, write: (part: Part) => ReadonlyArray<A>): Array<A> => {
  const last = parts.findLastIndex((part) => part.kind !== "reasoning" && write(part).length > 0)
  return parts.flatMap((part, at) => (at > last && isSignedThinking(part.block) ? [] : write(part)))
}

/** Chat Completions takes only text from a tool. So a tool's images and PDFs follow, in a user's message. */
export const withFilesAfterResults = (message: Message): ReadonlyArray<Message> => {
  if (message.role !== "tool") return [message]
  const attachments = message.parts.flatMap(({ id, name, output = [] }) => {
    const files = output.filter(isAttachable)
    return files.length === 0 ? [] : [textPart(`The tool ${name} returned this for the call ${id}:`), ...files]
  })
  if (attachments.length === 0) return [message]
  const announced = (part: Part) => (isAttachable(part) ? textPart(`${describe(part)} follows.`) : part)
  const results = message.parts.map((result) => ({ ...result, output: result.output?.map(announced) }))
  return [
    { role: "tool", parts: results },
    { role: "user", parts: attachments },
  ]
}
