// What passes between the command and the thread that reads ahead.
import * as DateTime from "effect/DateTime"
import type { Conversation, Turn } from "forkleaf/core"
import type { FileToRead } from "forkleaf/ingest"
import type { Transcript, TranscriptError } from "forkleaf/transcripts"

/** What the thread is started with. */
export interface ThreadData {
  readonly files: ReadonlyArray<FileToRead>
  /** One shared counter: the weight of the messages that are sent and not yet taken. */
  readonly backlog: Int32Array
}

// A DateTime does not survive the copy between threads.
type InMillis<A> = Omit<A, "timestamp"> & { readonly timestamp: number | undefined }

type SentTranscript = Omit<Transcript, "conversation"> & {
  readonly conversation: InMillis<Omit<Conversation, "turns">> & { readonly turns: ReadonlyArray<InMillis<Turn>> }
}

/** What the thread says of each file in turn, ending with `End` or `Failed`. */
export type Message =
  | { readonly _tag: "Transcript"; readonly transcript: SentTranscript }
  | { readonly _tag: "Warning"; readonly message: string }
  | { readonly _tag: "End" }
  | { readonly _tag: "Failed"; readonly error: Pick<TranscriptError, "input" | "reason"> }

const weightOfAnyMessage = 1000

/** About how many characters a message holds. */
export const weightOf = (message: Message): number => {
  const turns = message._tag === "Transcript" ? message.transcript.conversation.turns : []
  return turns.reduce((sum, { content }) => sum + content.length, weightOfAnyMessage)
}

const toMillis = <A extends { readonly timestamp?: DateTime.Utc | undefined }>(dated: A): InMillis<A> => ({
  ...dated,
  timestamp: dated.timestamp && DateTime.toEpochMillis(dated.timestamp),
})

const timeOf = (millis: number | undefined): DateTime.Utc | undefined =>
  millis === undefined ? undefined : DateTime.makeUnsafe(millis)

export const pack = ({ conversation, ...details }: Transcript): SentTranscript => ({
  ...details,
  conversation: { ...toMillis(conversation), turns: conversation.turns.map(toMillis) },
})

export const unpack = ({ conversation, ...details }: SentTranscript): Transcript => ({
  ...details,
  conversation: {
    ...conversation,
    timestamp: timeOf(conversation.timestamp),
    turns: conversation.turns.map((turn) => ({ ...turn, timestamp: timeOf(turn.timestamp) })),
  },
})
