import type { MessageFormat } from "../7-formats/Format.ts"
import { openaiChat } from "../7-formats/openaiChat.ts"
import { dropUnknownRole, kindOf, speakerOf, timeIn } from "../7-formats/shared/messages.ts"
import { Dialog, type Warn } from "../8-dialog/Dialog.ts"
import type { Draft } from "../8-dialog/transcripts.ts"
import { type Fields, fieldsOf, textOf, wordOf } from "../fields.ts"

/** The id of the conversation that a message or a request says it belongs to. */
export const sessionIdIn = (fields: Fields): string | undefined =>
  textOf(fields.sessionId ?? fields.session_id ?? fields.conversationId ?? fields.conversation_id ?? fields.thread_id)

/**
 * The messages of one conversation with an API. Plain messages look the same in most APIs, so the API may show only at
 * the end of the list. Each message is therefore read by its own shape, and the first that is not plain names the format.
 */
export class MessageList {
  readonly dialog: Dialog
  sessionId: string | undefined
  private readonly formats: ReadonlyArray<MessageFormat>
  private format: MessageFormat | undefined

  /** With just one format, the list is known to be in it. */
  constructor(formats: ReadonlyArray<MessageFormat>, warn: Warn) {
    this.formats = formats
    this.dialog = new Dialog(warn)
  }

  get isRecognised(): boolean {
    return this.format !== undefined
  }

  /** Whether it only looks like an API's messages: nobody said anything, and some of it is of no known kind. */
  get isForeign(): boolean {
    const { turns, dropped } = this.dialog
    return dropped.other > 0 && turns.every(({ role }) => role === "system")
  }

  formatOf(message: Fields): MessageFormat | undefined {
    const own = this.formats.find((format) => format.recognises(message))
    if (own !== undefined) return own
    // A list in a named format has plain messages too, which its own `recognises` does not claim.
    return this.formats.length === 1 && openaiChat.recognises(message) ? openaiChat : undefined
  }

  push(message: Fields): void {
    const format = this.formatOf(message)
    if (format === undefined) return this.skip(message)
    const isStillUnclear = this.format === undefined || this.format === openaiChat
    if (isStillUnclear) this.format = format
    format.read(message, this.dialog)
  }

  end(): Draft {
    const source = this.formats.length === 1 ? this.formats[0] : this.format
    return { dialog: this.dialog, sessionId: this.sessionId, source: source?.name }
  }

  /** Reads a request or a response that holds the list. */
  readBody(body: Fields): Draft | undefined {
    const lists = this.formats.map((format) => format.messagesIn(body))
    const messages = lists
      .filter((list) => list.some((message) => this.formatOf(fieldsOf(message))))
      .reduce((longest, list) => (list.length > longest.length ? list : longest), [])
    const isEmpty = Array.isArray(body.messages) && body.messages.length === 0
    if (messages.length === 0 && !isEmpty) return undefined
    for (const message of messages) this.push(fieldsOf(message))
    const { dialog } = this
    if (body.system ?? body.instructions ?? body.systemInstruction ?? body.system_instruction) dialog.drop("injected")
    if (body.previous_response_id) dialog.warn("the turns before previous_response_id are not in this file")
    // A data set's ids, such as "7" or "identity_7", are the same in the next data set.
    const id = /^[\w-]{20,}$/.test(textOf(body.id) ?? "") ? textOf(body.id) : undefined
    return {
      ...this.end(),
      sessionId: sessionIdIn(body) ?? id,
      title: textOf(body.title),
      timestamp: dialog.timeOf(timeIn(body) ?? body.created),
    }
  }

  private skip(item: Fields): void {
    const role = item.role ?? item.from
    const type = wordOf(item.type)
    if (role === undefined || !["", "message"].includes(type)) return this.dialog.drop(kindOf(type))
    if (speakerOf(role) === undefined) return dropUnknownRole(this.dialog, role)
    if (Object.keys(item).length > 1) this.dialog.warn('a message with no "content" was left out')
    this.dialog.drop("other")
  }
}
