// A rough count of tokens, for where a provider has not counted them. Only its own tokenizer could be exact.
import type * as Prompt from "effect/ai/Prompt"
import * as Num from "effect/Number"

export const BYTES_PER_TOKEN = 4

/** About what a large image costs. */
const TOKENS_PER_FILE = 1600

/** For the role and the marks around a part. */
const TOKENS_PER_PART = 4

export const tokensIn = (text: string): number => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN)

const tokensInPart = (part: Prompt.Part | Prompt.ToolModelOutputPart): number => {
  switch (part.type) {
    case "text":
    case "reasoning":
      return tokensIn(part.text)
    case "file":
      return TOKENS_PER_FILE
    case "tool-call":
      return tokensIn(JSON.stringify([part.id, part.name, part.params]))
    case "tool-result":
      return part.modelOutput === undefined
        ? tokensIn(JSON.stringify([part.id, part.result]))
        : Num.sumAll(part.modelOutput.map(tokensInPart))
    default:
      return 0
  }
}

export const tokensInPrompt = (prompt: Prompt.Prompt): number =>
  Num.sumAll(
    prompt.content.flatMap((message) =>
      message.role === "system"
        ? tokensIn(message.content)
        : message.content.map((part) => TOKENS_PER_PART + tokensInPart(part)),
    ),
  )
