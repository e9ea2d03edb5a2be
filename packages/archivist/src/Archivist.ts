import * as Context from "effect/Context"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import * as Struct from "effect/Struct"
import { cleanConversation, composeConversationMd, type Conversation, type Turn } from "forkleaf/core"
import { chunkIdForSession } from "./chunkId.ts"
import { checkAnswer, checkIsConversation, checkOptions, checkSession } from "./internal/input.ts"
import { redactDetails, redactSecrets } from "./redact.ts"
import { estimateTokens } from "./tokens.ts"
import { type LeafMeta, type LeafStatus, type SessionDetails, type SinkError, TreeLeafSink } from "./TreeLeafSink.ts"

/** What the Archivist may be told about a session. The details given here replace a conversation's own. */
export interface ArchiveOptions extends SessionDetails {
  /** The leaf's time if its last turn has none. The default is now. */
  readonly timestamp?: DateTime.Utc | undefined
  /** Whether secrets are replaced with markers. The default is true. */
  readonly redact?: boolean | undefined
  /** With `false`, the files, commands and commits of the session are left out. */
  readonly keepFootprint?: boolean | undefined
}

/** What became of an archived session: its leaf's id, what the sink did, and which summaries that sealed. */
export interface ArchiveOutcome {
  readonly chunkId: string
  readonly status: LeafStatus
  readonly newSummaryIds: ReadonlyArray<string>
  readonly sealPending: boolean
}

/** The options of `archiveConversation`, which are those of `archiveToTree`. */
export type ArchiveConversationOptions = ArchiveOptions

/** An outcome that also counts the secrets that were replaced. */
export interface ConversationOutcome extends ArchiveOutcome {
  /** How many secrets were replaced. */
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
      options?: ArchiveConversationOptions,
    ) => Effect.Effect<ConversationOutcome, SinkError>
  }
>()("forkleaf/archivist/Archivist") {
  static readonly layer: Layer.Layer<Archivist, never, TreeLeafSink> = Layer.effect(
    Archivist,
    Effect.gen(function* () {
      const sink = yield* TreeLeafSink

      const archiveConversation = Effect.fn("Archivist.archiveToTree")(function* (
        conversation: Conversation,
        options: ArchiveOptions = {},
      ) {
        yield* checkIsConversation(conversation)
        yield* checkOptions(options)
        const { sessionId } = conversation
        const details = detailsOf(conversation, options)
        yield* checkSession({ ...details, sessionId, turns: conversation.turns })

        // Cleaned first, so that a secret in a tool's output, which is never stored, is not counted.
        const exact = { ...details, turns: cleanConversation(conversation.turns), redacted: 0 }
        const { redacted, ...leaf } = options.redact === false ? exact : withoutSecrets(exact)
        const markdown = composeConversationMd(leaf.turns)
        const chunkId = chunkIdForSession(sessionId, markdown)
        const timestamp = leaf.turns.at(-1)?.timestamp ?? leaf.timestamp ?? (yield* DateTime.now)

        const meta = { ...leaf, chunkId, sessionId, tokenCount: estimateTokens(markdown), timestamp }
        const answer = yield* sink.appendLeaf(markdown, meta)
        const { newSummaryIds = [], status = "added", sealPending = false } = yield* checkAnswer(answer)
        return { chunkId, status, newSummaryIds, sealPending, redacted }
      })

      return Archivist.of({
        archiveToTree: (sessionId, turns, options) =>
          Effect.map(archiveConversation({ sessionId, turns }, options), Struct.omit(["redacted"])),
        archiveConversation,
      })
    }),
  )
}

type Details = Partial<Omit<LeafMeta, "chunkId" | "sessionId" | "tokenCount" | "turns">>

/** Only those that are given, so that a sink sees no empty keys. */
const detailsOf = (conversation: Conversation, options: ArchiveOptions): Details =>
  Record.filter(
    {
      project: options.project ?? conversation.project,
      title: options.title ?? conversation.title,
      source: options.source ?? conversation.source,
      parentSessionId: options.parentSessionId ?? conversation.parentSessionId,
      timestamp: options.timestamp ?? conversation.timestamp,
      footprint: options.keepFootprint === false ? undefined : (options.footprint ?? conversation.footprint),
      places: options.places ?? conversation.places,
      log: options.log,
      replaces: options.replaces,
      forgotten: conversation.forgotten,
      fingerprint: conversation.fingerprint,
      rules: conversation.rules,
    },
    Predicate.isNotUndefined,
  ) as Details

type Words = Details & Pick<LeafMeta, "turns"> & { readonly redacted: number }

const withoutSecrets = (words: Words): Words => {
  const { turns, redacted: inTurns } = redactSecrets(words.turns)
  const { title, footprint, redacted: inDetails } = redactDetails(words)
  return { ...words, ...(title && { title }), ...(footprint && { footprint }), turns, redacted: inTurns + inDetails }
}
