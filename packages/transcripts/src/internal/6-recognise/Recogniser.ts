import * as Predicate from "effect/Predicate"
import type { Transcript } from "../../Transcript.ts"
import type { Reason } from "../../TranscriptError.ts"
import type { ConversationFormat, Format, JsonFormat, LogFormat, MessageFormat } from "../7-formats/Format.ts"
import { kindOf } from "../7-formats/shared/messages.ts"
import { unreadFormatOf } from "../7-formats/unread.ts"
import { Dialog, type Warn } from "../8-dialog/Dialog.ts"
import { type Draft, transcriptMaker } from "../8-dialog/transcripts.ts"
import { type Fields, fieldsOf, listOf, wordOf } from "../fields.ts"
import type { Input } from "../Input.ts"
import { Place } from "../Place.ts"
import { MessageList, sessionIdIn } from "./MessageList.ts"
import { OpenLog } from "./OpenLog.ts"

/** Lists of conversations, and batches of lists of messages, are followed this deep. */
const maxWrapping = 3

const isJsonFormat = (format: Format): format is JsonFormat =>
  format.kind === "conversation" || format.kind === "message" || format.kind === "log"

/** Gives each JSON value of one input to the format that recognises it, and gathers the transcripts. */
export class Recogniser {
  /** The transcripts that are finished and not yet taken. */
  readonly transcripts: Array<Transcript> = []
  /** What was wrong with the first value that looked like a conversation, but could not be read as one. */
  firstRefusal: Reason | undefined
  readonly formats: ReadonlyArray<Format>
  private readonly jsonFormats: ReadonlyArray<JsonFormat>
  private readonly messageFormats: ReadonlyArray<MessageFormat>
  private readonly place: Place
  private readonly transcriptOf: (draft: Draft) => Transcript
  private readonly warn: Warn
  private hasFinishedOne = false
  private firstExcess: Reason | undefined
  /** While a log is open, it gets every record. */
  private log: OpenLog | undefined
  /** The bare messages since the last conversation ended. */
  private messages: MessageList

  constructor({ name, path, formats }: Input, warn: Warn) {
    this.formats = formats
    this.jsonFormats = formats.filter(isJsonFormat)
    this.messageFormats = formats.filter((format) => format.kind === "message")
    this.place = new Place(name, path)
    this.transcriptOf = transcriptMaker(this.place)
    this.warn = warn
    this.messages = new MessageList(this.messageFormats, warn)
  }

  /** Whether any value so far was part of a transcript. */
  get isUnderstood(): boolean {
    return this.hasFinishedOne || this.log !== undefined || this.messages.isRecognised
  }

  /** The limit that a conversation is past, if any. */
  get excess(): Reason | undefined {
    return this.firstExcess ?? (this.log?.reader ?? this.messages).dialog.excess
  }

  /** The part of the next value's JSON that is worth parsing. */
  withoutBulk(json: Buffer): Buffer {
    return this.log?.reader.withoutBulk(json) ?? json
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
    const { messages } = this
    if (!messages.isRecognised) return
    this.messages = new MessageList(this.messageFormats, this.warn)
    this.finishMessages(messages, messages.end())
  }

  end(): void {
    this.endList()
    const { log } = this
    if (log === undefined) return
    this.log = undefined
    const draft = log.end()
    if (draft !== undefined) this.finish(draft)
    else this.refuse("NotUnderstood", `a log that opens like ${log.name}'s, but has messages in no known format`)
  }

  private pushRecord(record: Fields, wrapping: number): void {
    if (this.log?.reader.endsBefore(record)) this.end()
    if (this.log !== undefined) return this.log.push(record)

    const format = this.jsonFormats.find((each) => each.recognises(record))
    if (format?.kind === "log") this.openLog(format, record)
    else if (format?.kind === "conversation") this.readConversation(format, record)
    else if (format !== undefined || this.messages.formatOf(record)) this.pushMessage(record)
    else this.lookInside(record, wrapping)
  }

  private openLog(format: LogFormat, firstRecord: Fields): void {
    this.endList()
    this.log = new OpenLog(format.name, format.open(this.warn, this.place))
    this.log.push(firstRecord)
  }

  private readConversation(format: ConversationFormat, record: Fields): void {
    const draft = format.read(record, new Dialog(this.warn), this.place)
    if (typeof draft === "string") this.refuse("Damaged", draft)
    else this.finish({ source: format.name, ...draft })
  }

  /** A record that no format knows may still hold messages or conversations, as a request to an API does. */
  private lookInside(record: Fields, wrapping: number): void {
    const unread = unreadFormatOf(record)
    if (unread !== undefined) return this.refuse("NotUnderstood", unread)

    // The payload of a tool item may hold messages too, so it must not be taken for a request.
    const type = wordOf(record.type)
    const isItem = "role" in record || (type !== "" && (this.messages.isRecognised || kindOf(type) !== "other"))
    if (isItem) return this.skip(record)

    const list = new MessageList(this.messageFormats, this.warn)
    const body = list.readBody(record)
    if (body !== undefined) return this.finishMessages(list, body)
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
  }

  private finishMessages(list: MessageList, draft: Draft): void {
    if (list.isForeign) this.refuse("NotUnderstood", "a list of messages whose words are in no known format")
    else this.finish(draft)
  }

  private finish(draft: Draft): void {
    this.hasFinishedOne = true
    this.firstExcess ??= draft.dialog.excess
    if (this.firstExcess === undefined) this.transcripts.push(this.transcriptOf(draft))
  }

  /** Among conversations that are read, this costs only a warning. */
  private refuse(_tag: "Damaged" | "NotUnderstood", what: string): void {
    this.firstRefusal ??= { _tag, detail: `it is ${what}` }
    this.warn(`${what}; it was skipped`)
  }
}
