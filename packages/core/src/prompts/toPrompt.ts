import * as Prompt from "effect/ai/Prompt"
import type * as Schema from "effect/Schema"
import type { AgentContext } from "../context/AgentContext.ts"
import {
  isBlank,
  type Message,
  named,
  systemOf,
  withFilesAfterResults,
  writeMessages,
  writeSpoken,
} from "./exchange.ts"
import { describe, isAttachable, type Part, type ResultPart } from "./parts.ts"
import { defined, objectAt } from "./values.ts"

/** The signatures of a block that Effect AI did not make, where its providers look for them. */
const signaturesOf = (part: Part): Schema.JsonObject => {
  if (part.kind === "call" && part.signature !== undefined) {
    const extraContent = { google: { thought_signature: part.signature } }
    return { google: { thoughtSignature: part.signature }, "openai-compat": { extraContent } }
  }
  if (part.kind !== "reasoning") return {}
  const { signature, redacted } = part
  if (redacted !== undefined) return { anthropic: { info: { type: "redacted_thinking", redactedData: redacted } } }
  return signature === undefined ? {} : { anthropic: { info: { type: "thinking", signature } } }
}

const optionsOf = (part: Part): Prompt.ProviderOptions => objectAt(part.block, "sdk", "effect") ?? signaturesOf(part)

const textOrFile = (part: Part): Prompt.TextPart | Prompt.FilePart => {
  const options = optionsOf(part)
  if (part.kind !== "file") return Prompt.textPart({ text: describe(part), options })
  return Prompt.filePart(defined({ mediaType: part.mediaType, data: part.data, fileName: part.name, options }))
}

const toolResult = (part: ResultPart): Prompt.ToolResultPart =>
  Prompt.toolResultPart({
    id: part.id,
    name: part.name,
    result: "result" in part.block ? part.block.result : part.content,
    // Anthropic takes only text in a failed result.
    ...(part.output && { modelOutput: (part.isError ? part.output.map(named) : part.output).map(textOrFile) }),
    isFailure: part.isError,
    providerExecuted: part.byProvider,
    options: optionsOf(part),
  })

const assistantParts = (part: Part): ReadonlyArray<Prompt.AssistantMessagePart> => {
  const options = optionsOf(part)
  switch (part.kind) {
    case "text":
      // Gemini may sign an empty text.
      return isBlank(part.text) && Object.keys(options).length === 0 ? [] : [textOrFile(part)]
    case "file":
      return [textOrFile(part)]
    case "reasoning":
      return [Prompt.reasoningPart({ text: part.text, options })]
    case "call": {
      const { id, name, input: params, byProvider: providerExecuted } = part
      return [Prompt.toolCallPart({ id, name, params, providerExecuted, options })]
    }
    case "result":
      return [toolResult(part)]
    case "approval":
      return [Prompt.toolApprovalRequestPart({ approvalId: part.id, toolCallId: part.callId, options })]
    default:
      return []
  }
}

/** The provider for Chat Completions fails on any other file in a user's message. */
const userPart = (part: Part) => textOrFile(isAttachable(part) ? part : named(part))

const write = ({ role, parts }: Message): ReadonlyArray<Prompt.Message> => {
  if (role === "user") return [Prompt.userMessage({ content: parts.map(userPart) })]
  if (role === "tool") return [Prompt.toolMessage({ content: parts.map(toolResult) })]
  const content = writeSpoken(parts, assistantParts)
  return content.length === 0 ? [] : [Prompt.assistantMessage({ content })]
}

/**
 * A context as an Effect AI `Prompt`: the goal, then the dialog with its reasoning, signatures and files. It starts
 * with the agent's previous prompt, until a compaction or the answer to a pending call.
 */
export const contextToPrompt = (context: AgentContext): Prompt.Prompt => {
  const { system } = systemOf(context)
  const messages = writeMessages(
    context,
    (id, suffix) => (id || "call") + suffix,
    (message) => withFilesAfterResults(message).flatMap(write),
  )
  return Prompt.fromMessages(system === undefined ? messages : [Prompt.systemMessage({ content: system }), ...messages])
}
