import * as Predicate from "effect/Predicate"
import type { Transcript } from "../../Transcript.ts"
import type { Reason } from "../../TranscriptError.ts"
import type { ConversationFormat, Format, JsonFormat, Log, LogFormat, MessageFormat } from "../7-formats/Format.ts"
import { kindOf } from "../7-formats/shared/messages.ts"
import { Dialog, type Warn } from "../8-dialog/Dialog.ts"
import { type Draft, stemOf, transcriptMaker } from "../8-dialog/transcripts.ts"
import { type Fields, fieldsOf, listOf, wordOf } from "../fields.ts"
import type { Input } from "../Input.ts"
import { MessageList, sessionIdIn } from "./MessageList.ts"

/** Lists of conversations, and batches of lists of messages, are followed this deep. */
const maxWrapping = 3

const isJsonFormat = (format: Format): format is JsonFormat =>
  format.kind === "conversation" || format.kind === "message" || format.kind === "log"

/** Gives each JSON value of one input to the format that recognises it, and gathers the transcripts. */
export class Recogniser {
  /** The transcripts that are finished and not yet taken. */
  readonly transcripts: Array<Transcript> = []
  /** Whether any value so far was part of a transcript. */
  isUnderstood = false
  /** Why the first value that was recognised, but could not be read, could not. */
  firstInvalid: string | undefined
  readonly formats: ReadonlyArray<Format>
  private readonly jsonFormats: ReadonlyArray<JsonFormat>
  private readonly messageFormats: ReadonlyArray<MessageFormat>
  private readonly fileName: string
  private readonly transcriptOf: (draft: Draft) => Transcript
  private readonly warn: Warn
  private firstExcess: Reason | undefined
  /** While a log is open, it gets every record. */
  private log: { readonly name: string; readonly reader: Log } | undefined
  /** The bare messages since the last conversation ended. */
  private messages: MessageList

  constructor({ name, formats }: Input, warn: Warn) {
    this.formats = formats
    this.jsonFormats = formats.filter(isJsonFormat)
    this.messageFormats = formats.filter((format) => format.kind === "message")
    this.fileName = stemOf(name)
    this.transcriptOf = transcriptMaker(name)
    this.warn = warn
    this.messages = new MessageList(this.messageFormats, warn)
  }

  /** The limit that a conversation is past, if any. */
  get excess(): Reason | undefined {
    return this.firstExcess ?? (this.log?.reader ?? this.messages).dialog.excess
  }

  /** `wrapping` is the number of lists that the value is in. */
  push(value: unknown, wrapping = 0): void {
    if (Predicate.isObject(value)) return this.pushRecord(value, wrapping)
    if (!Array.isArray(value) || wrapping >= maxWrapping || this.log !== undefined) return
    this.endList()
    for (const element of value) this.push(element, wrapping + 1)
    this.endList()
  }

  /** Ends a conversation that came as bare messages. */
  endList(): void {
    if (!this.messages.isRecognised) return
    this.finish(this.messages.end())
    this.messages = new MessageList(this.messageFormats, this.warn)
  }

  end(): void {
    this.endList()
    if (this.log !== undefined) this.finish({ source: this.log.name, ...this.log.reader.end() })
    this.log = undefined
  }

  private pushRecord(record: Fields, wrapping: number): void {
    if (this.log?.reader.endsBefore(record)) this.end()
    if (this.log !== undefined) return this.log.reader.push(record)

    const format = this.jsonFormats.find((each) => each.recognises(record))
    if (format?.kind === "log") this.openLog(format, record)
    else if (format?.kind === "conversation") this.readConversation(format, record)
    else if (format !== undefined || this.messages.formatOf(record)) this.pushMessage(record)
    else this.lookInside(record, wrapping)
  }

  private openLog(format: LogFormat, firstRecord: Fields): void {
    this.endList()
    this.isUnderstood = true
    this.log = { name: format.name, reader: format.open(this.warn, this.fileName) }
    this.log.reader.push(firstRecord)
  }

  private readConversation(format: ConversationFormat, record: Fields): void {
    const draft = format.read(record, new Dialog(this.warn))
    if (typeof draft !== "string") return this.finish({ source: format.name, ...draft })
    this.firstInvalid ??= draft
    this.warn(`${draft}; it was skipped`)
  }

  /** A record that no format knows may still hold messages or conversations, as a request to an API does. */
  private lookInside(record: Fields, wrapping: number): void {
    // The payload of a tool item may hold messages too, so it must not be taken for a request.
    const type = wordOf(record.type)
    const isItem = "role" in record || (type !== "" && (this.messages.isRecognised || kindOf(type) !== "other"))
    if (isItem) return this.skip(record)

    const body = new MessageList(this.messageFormats, this.warn).readBody(record)
    if (body !== undefined) return this.finish(body)
    const wrapped = listOf(record.conversations ?? record.messages ?? record.data)
    if (wrapped.length > 0) this.push(wrapped, wrapping + 1)
    else this.skip(record)
  }

  private skip(record: Fields): void {
    if (this.messages.isRecognised || !this.isUnderstood) this.messages.push(record)
    else this.warn("a record in no known format was skipped")
  }

  private pushMessage(message: Fields): void {
    const sessionId = sessionIdIn(message) ?? sessionIdIn(fieldsOf(message.metadata))
    const current = this.messages.sessionId
    if (sessionId !== undefined && current !== undefined && sessionId !== current) this.endList()
    this.messages.sessionId ??= sessionId
    this.messages.push(message)
    this.isUnderstood = true
  }

  private finish(draft: Draft): void {
    this.isUnderstood = true
    this.firstExcess ??= draft.dialog.excess
    if (this.firstExcess === undefined) this.transcripts.push(this.transcriptOf(draft))
  }
}
