import { fieldsOf, listOf, textOf } from "../fields.ts"
import type { MessageFormat } from "./Format.ts"
import { partsOf, readMessage, speakerOf, timeIn } from "./shared/messages.ts"

const bodyKeys = ["content", "tool_calls", "function_call", "refusal", "audio"]

/** OpenAI's Chat Completions, and so any plain `{ role, content }` messages. */
export const openaiChat: MessageFormat<"openai-chat"> = {
  name: "openai-chat",
  kind: "message",
  recognises: (message) => speakerOf(message.role) !== undefined && bodyKeys.some((key) => key in message),
  messagesIn: (body) => [
    ...listOf(body.messages ?? body.conversation),
    // Further choices are other answers to the same question.
    ...listOf(body.choices)
      .slice(0, 1)
      .map((choice) => fieldsOf(choice).message),
  ],
  read: (message, dialog) => {
    dialog.drop("toolCalls", listOf(message.tool_calls).length + (message.function_call ? 1 : 0))
    if (message.reasoning_content || message.reasoning) dialog.drop("reasoning")
    const besideContent = textOf(message.refusal) ?? textOf(fieldsOf(message.audio).transcript)
    readMessage(dialog, message.role, [...partsOf(message.content), ...partsOf(besideContent)], timeIn(message))
  },
}
