// turns → clean → redact → compose Markdown → TreeLeafSink.appendLeaf
import { createHash } from "node:crypto"
import * as Context from "effect/Context"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { cleanConversation, composeConversationMd, type Conversation, type Turn } from "forkleaf/core"
import { Options, optionalSwitch } from "#core/input/decode"
import { redactSession } from "./redaction/redact.ts"
import {
  decodeAnswer,
  decodeForSink,
  detailFields,
  estimateTokens,
  type LeafMeta,
  type LeafStatus,
  type SessionDetails,
  sessionFields,
  type SinkError,
  TreeLeafSink,
} from "./TreeLeafSink.ts"

/** What the Archivist may be told about a session. The details given here replace a conversation's own. */
export interface ArchiveOptions extends SessionDetails {
  /** The leaf's time if its last turn has none. The default is now. */
  readonly timestamp?: DateTime.Utc | undefined
  /** Whether secrets are replaced with markers. The default is true. */
  readonly redact?: boolean | undefined
  /** With `false`, the session's footprint is left out. */
  readonly keepFootprint?: boolean | undefined
}

/** What became of an archived session: its leaf's id, what the sink did, and which summaries that sealed. */
export interface ArchiveOutcome {
  readonly chunkId: string
  readonly status: LeafStatus
  readonly newSummaryIds: ReadonlyArray<string>
  /** The leaf is stored, but a summary that is due has not been written. */
  readonly sealPending: boolean
}

/** An `ArchiveOutcome` that also counts the secrets that were replaced. */
export interface ConversationOutcome extends ArchiveOutcome {
  readonly redacted: number
}

/** Turns a conversation into one leaf: it drops the tool traffic, composes Markdown, and hands that to the sink. */
export class Archivist extends Context.Service<
  Archivist,
  {
    /** Redacts the turns and archives them. With `redact: false` it stores the exact words. */
    readonly archiveToTree: (
      sessionId: string,
      turns: ReadonlyArray<Turn>,
      options?: ArchiveOptions,
    ) => Effect.Effect<ArchiveOutcome, SinkError>
    /** The same for a conversation with its details, or for any line of an export. */
    readonly archiveConversation: (
      conversation: Conversation,
      options?: ArchiveOptions,
    ) => Effect.Effect<ConversationOutcome, SinkError>
  }
>()("forkleaf/archivist/Archivist") {
  /** The Archivist over whichever `TreeLeafSink` it is given. */
  static readonly layer: Layer.Layer<Archivist, never, TreeLeafSink> = Layer.effect(
    Archivist,
    Effect.gen(function* () {
      const sink = yield* TreeLeafSink

      const archive = Effect.fn("Archivist.archiveToTree")(function* (given: unknown, givenOptions: unknown) {
        const conversation = yield* decodeForSink("the Archivist", Session, given)
        const options = yield* decodeForSink("the Archivist", ArchiveOptions, givenOptions)
        const { markdown, meta, redacted } = toLeaf(conversation, options, yield* DateTime.now)
        const answer = yield* sink.appendLeaf(markdown, meta)
        const { newSummaryIds = [], status = "added", sealPending = false } = yield* decodeAnswer(answer)
        return { chunkId: meta.chunkId, status, newSummaryIds, sealPending, redacted }
      })

      return Archivist.of({
        archiveToTree: (sessionId, turns, options) =>
          Effect.map(archive({ sessionId, turns }, options), Struct.omit(["redacted"])),
        archiveConversation: archive,
      })
    }),
  )
}

const Session = Schema.Struct(sessionFields)
const ArchiveOptions = Options({ ...detailFields, redact: optionalSwitch, keepFootprint: optionalSwitch })

/** All that a sink is given for a conversation, and how many secrets were replaced in it. */
export const toLeaf = (
  conversation: Conversation,
  { redact = true, keepFootprint = true, ...details }: ArchiveOptions,
  now: DateTime.Utc,
): { readonly markdown: string; readonly meta: LeafMeta; readonly redacted: number } => {
  const { footprint, ...described } = { ...conversation, ...definedIn(details) }
  // Cleaned first, so that a secret in a tool's output, which is never stored, is not counted.
  const turns = cleanConversation(conversation.turns)
  const exact = { ...described, ...(keepFootprint && footprint && { footprint }), turns }
  const { session, redacted } = redact ? redactSession(exact) : { session: exact, redacted: 0 }

  const markdown = composeConversationMd(session.turns)
  const meta = {
    ...session,
    chunkId: chunkIdForSession(session.sessionId, markdown),
    tokenCount: estimateTokens(markdown),
    timestamp: session.turns.at(-1)?.timestamp ?? session.timestamp ?? now,
  }
  return { markdown, meta, redacted }
}

/** An option that is `undefined` must not take the place of the conversation's own detail. */
const definedIn = <A extends object>(details: A): Partial<A> =>
  Object.fromEntries(Object.entries(details).filter(([, value]) => value !== undefined)) as Partial<A>

/** The id of one state of a session. The zero byte keeps `("a", "bc")` apart from `("ab", "c")`. */
export const chunkIdForSession = (sessionId: string, markdown: string): string =>
  `archivist:${createHash("sha256").update(sessionId).update("\0").update(markdown).digest("hex").slice(0, 32)}`
