import * as Context from "effect/Context"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { cleanConversation, composeConversationMd, type Conversation, type Turn } from "forkleaf/core"
import { chunkIdForSession } from "./chunkId.ts"
import { checkAnswer, checkIsConversation, checkOptions, checkSession } from "./internal/input.ts"
import { redactDetails, redactSecrets } from "./redact.ts"
import { estimateTokens } from "./tokens.ts"
import { type LeafStatus, type SessionDetails, type SinkError, TreeLeafSink } from "./TreeLeafSink.ts"

/** What `archiveToTree` may be told about a session: its project, title, source, parent, footprint and time. */
export interface ArchiveOptions extends SessionDetails {
  /** The leaf's time if its last turn has none. The default is now. */
  readonly timestamp?: DateTime.Utc | undefined
}

/** What became of an archived session: its leaf's id, what the sink did, and which summaries that sealed. */
export interface ArchiveOutcome {
  readonly chunkId: string
  readonly status: LeafStatus
  readonly newSummaryIds: ReadonlyArray<string>
  readonly sealPending: boolean
}

/** The options of `archiveConversation`. The details given here replace the conversation's own. */
export interface ArchiveConversationOptions extends ArchiveOptions {
  /** Whether secrets are replaced with markers. The default is true. */
  readonly redact?: boolean | undefined
  /** With `false`, the files, commands and commits of the session are left out. */
  readonly keepFootprint?: boolean | undefined
}

/** The outcome of `archiveConversation`, which also counts the secrets that it replaced. */
export interface ConversationOutcome extends ArchiveOutcome {
  /** How many secrets were replaced. */
  readonly redacted: number
}

/** Turns a conversation into one leaf: it drops the tool traffic, composes Markdown, and hands that to the sink. */
export class Archivist extends Context.Service<
  Archivist,
  {
    /** Stores the words exactly as they are given, secrets included. */
    readonly archiveToTree: (
      sessionId: string,
      turns: ReadonlyArray<Turn>,
      options?: ArchiveOptions,
    ) => Effect.Effect<ArchiveOutcome, SinkError>
    /** Redacts the turns, the title and the footprint, then archives them with the session's details. */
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

      const append = Effect.fn("Archivist.archiveToTree")(function* (
        sessionId: string,
        rawTurns: ReadonlyArray<Turn>,
        { timestamp: fallbackTime, ...details }: ArchiveOptions,
      ) {
        const turns = cleanConversation(rawTurns)
        const markdown = composeConversationMd(turns)
        const chunkId = chunkIdForSession(sessionId, markdown)
        const timestamp = turns.at(-1)?.timestamp ?? fallbackTime ?? (yield* DateTime.now)
        const meta = { ...details, chunkId, sessionId, tokenCount: estimateTokens(markdown), timestamp, turns }
        const answer = yield* sink.appendLeaf(markdown, meta)
        const { newSummaryIds = [], status = "added", sealPending = false } = yield* checkAnswer(answer)
        return { chunkId, status, newSummaryIds, sealPending }
      })

      // These two are untraced: `append` has the span, and they run once for each session of a bulk archive.
      const archiveToTree = Effect.fnUntraced(function* (
        sessionId: string,
        turns: ReadonlyArray<Turn>,
        options: ArchiveOptions = {},
      ) {
        yield* checkOptions(options)
        yield* checkSession({ ...options, sessionId, turns })
        return yield* append(sessionId, turns, options)
      })

      const archiveConversation = Effect.fnUntraced(function* (
        conversation: Conversation,
        options: ArchiveConversationOptions = {},
      ) {
        yield* checkIsConversation(conversation)
        yield* checkOptions(options)
        const details = {
          project: options.project ?? conversation.project,
          title: options.title ?? conversation.title,
          source: options.source ?? conversation.source,
          parentSessionId: options.parentSessionId ?? conversation.parentSessionId,
          timestamp: options.timestamp ?? conversation.timestamp,
          footprint: options.keepFootprint === false ? undefined : (options.footprint ?? conversation.footprint),
          replaces: options.replaces,
        }
        yield* checkSession({ ...conversation, ...details })
        if (options.redact === false) {
          return { ...(yield* append(conversation.sessionId, conversation.turns, details)), redacted: 0 }
        }
        // Cleaned first, so that a secret in a tool's output, which is never stored, is not counted.
        const { turns, redacted: inTurns } = redactSecrets(cleanConversation(conversation.turns))
        const { redacted: inDetails, ...safeDetails } = redactDetails(details)
        const outcome = yield* append(conversation.sessionId, turns, { ...details, ...safeDetails })
        return { ...outcome, redacted: inTurns + inDetails }
      })

      return Archivist.of({ archiveToTree, archiveConversation })
    }),
  )
}
