import { listOf } from "../fields.ts"
import type { MessageFormat } from "./Format.ts"
import { readMessage, speakerOf, timeIn } from "./shared/messages.ts"

const entities: Readonly<Record<string, string>> = { lt: "<", gt: ">", quot: '"', "#39": "'", nbsp: " ", amp: "&" }

/** The original site saved replies as ChatGPT's rendered page, which this wrapper tells from HTML in a reply. */
const withoutPageMarkup = (value: unknown): unknown =>
  typeof value === "string" && value.startsWith('<div class="markdown')
    ? value
        .replace(/<\/(?:p|div|li|pre|tr|h\d)>|<br ?\/?>/g, "\n")
        .replace(/<[^<>]*>/g, "")
        .replace(/&(lt|gt|quot|#39|nbsp|amp);/g, (entity, name: string) => entities[name] ?? entity)
        .trim()
    : value

/** ShareGPT's `{ from, value }` messages, which many data sets use. */
export const sharegpt: MessageFormat<"sharegpt"> = {
  name: "sharegpt",
  kind: "message",
  recognises: (message) => speakerOf(message.from) !== undefined && "value" in message,
  messagesIn: (body) => listOf(body.conversations ?? body.items),
  read: (message, dialog) => readMessage(dialog, message.from, withoutPageMarkup(message.value), timeIn(message)),
}
