import * as Predicate from "effect/Predicate"
import type { Transcript } from "../Transcript.ts"
import type { Reason } from "../TranscriptError.ts"
import { Dialog, type Warn } from "./Dialog.ts"
import { type Fields, fieldsOf, listOf, wordOf } from "./fields.ts"
import type { Draft, Format, Log, MessageFormat } from "./Format.ts"
import { type FormatName, formats } from "./formats/index.ts"
import { MessageList, sessionIdIn } from "./MessageList.ts"
import { kindOf } from "./messages.ts"
import { sessionIdMaker, stemOf } from "./sessionId.ts"

/** Lists of conversations, and batches of lists of messages, are followed this deep. */
const maxWrapping = 3

const withoutUndefined = <A extends object>(fields: A): A => {
  const present: Partial<A> = {}
  for (const key in fields) if (fields[key] !== undefined) present[key] = fields[key]
  return present as A
}

/** Gives each JSON value of one input to the format that recognises it, and gathers the transcripts. */
export class Collector {
  /** The transcripts that are finished and not yet taken. */
  readonly transcripts: Array<Transcript> = []
  /** Whether any value so far was part of a transcript. */
  isUnderstood = false
  /** Why the first value that was recognised, but could not be read, could not. */
  firstInvalid: string | undefined
  private firstExcess: Reason | undefined
  private readonly formats: ReadonlyArray<Format>
  private readonly messageFormats: ReadonlyArray<MessageFormat>
  private readonly stem: string
  private readonly makeSessionId: ReturnType<typeof sessionIdMaker>
  private readonly warn: Warn
  private log: { readonly name: string; readonly reader: Log } | undefined
  private messages: MessageList

  constructor(name: string, format: FormatName | undefined, warn: Warn) {
    this.formats = formats.filter((each) => format === undefined || each.name === format)
    this.messageFormats = this.formats.filter((each) => each.kind === "message")
    this.stem = stemOf(name)
    this.makeSessionId = sessionIdMaker(this.stem)
    this.warn = warn
    this.messages = new MessageList(this.messageFormats, warn)
  }

  get excess(): Reason | undefined {
    return this.firstExcess ?? (this.log?.reader ?? this.messages).dialog.excess
  }

  /** The log that is being read, if the input is one. */
  get openLog(): Log | undefined {
    return this.log?.reader
  }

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

    const format = this.formats.find((each) => each.recognises(record))
    if (format?.kind === "log") {
      this.endList()
      this.isUnderstood = true
      this.log = { name: format.name, reader: format.open(this.warn, this.stem) }
      return this.log.reader.push(record)
    }
    if (format?.kind === "conversation") {
      const draft = format.read(record, new Dialog(this.warn))
      if (typeof draft !== "string") return this.finish({ source: format.name, ...draft })
      this.firstInvalid ??= draft
      return this.warn(`${draft}; it was skipped`)
    }
    if (format !== undefined || this.messages.formatOf(record)) return this.pushMessage(record)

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
    if (sessionId !== undefined && sessionId !== (this.messages.sessionId ?? sessionId)) this.endList()
    this.messages.sessionId ??= sessionId
    this.messages.push(message)
    this.isUnderstood = true
  }

  private finish({ dialog, cwd, remote, ...details }: Draft): void {
    this.isUnderstood = true
    this.firstExcess ??= dialog.excess
    if (this.firstExcess !== undefined) return
    const { turns, dropped } = dialog
    const sessionId = details.sessionId ?? this.makeSessionId(turns)
    const conversation = withoutUndefined({ ...details, sessionId, turns })
    this.transcripts.push(withoutUndefined({ conversation, cwd, remote, dropped }))
  }
}
