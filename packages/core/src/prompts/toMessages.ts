import type { AgentContext } from "../context/AgentContext.ts"
import { chatId, type Message, portableId, systemOf, writeMessages } from "./exchange.ts"
import { type AnthropicMessage, toAnthropic } from "./toAnthropic.ts"
import { type OpenAiChatMessage, toOpenAiChat } from "./toOpenAiChat.ts"
import { toVercel, type VercelMessage } from "./toVercel.ts"

interface MessageOf {
  readonly anthropic: AnthropicMessage
  readonly "openai-chat": OpenAiChatMessage
  readonly vercel: VercelMessage
}

/** An SDK whose messages forkleaf writes: `@anthropic-ai/sdk`, Chat Completions in `openai`, or Vercel's `ai`. */
export type MessageFormat = keyof MessageOf

/** The system prompt, if there is one, and the messages of a request. */
export interface Messages<Format extends MessageFormat = MessageFormat> {
  readonly system?: string
  readonly messages: Array<MessageOf[Format]>
}

const writers: { readonly [F in MessageFormat]: (message: Message) => ReadonlyArray<MessageOf[F]> } = {
  anthropic: toAnthropic,
  "openai-chat": toOpenAiChat,
  vercel: toVercel,
}

/**
 * A context as `{ system, messages }` for an SDK, by the rules of `contextToPrompt`, and with call ids that providers
 * accept. Chat Completions has no `system` field: send it as the first message.
 */
export const contextToMessages = <Format extends MessageFormat>(
  context: AgentContext,
  format: Format,
): Messages<Format> => ({
  ...systemOf(context),
  messages: writeMessages<MessageOf[Format]>(context, format === "openai-chat" ? chatId : portableId, writers[format]),
})
