import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Ingest, type IngestOptions } from "forkleaf/ingest"
import { keepingFlags, optionsOf } from "../../archiving/flags.ts"
import { ingestLayer } from "../../archiving/ingestLayer.ts"
import { UsageError } from "../../failure.ts"
import { warn } from "../../output.ts"
import { stdinTextUpTo } from "../../stdin.ts"

const HookEvent = Schema.Union([
  Schema.Struct({
    hook_event_name: Schema.optional(Schema.String),
    /** Null for a session that is not being saved. */
    transcript_path: Schema.NullOr(Schema.String),
    /** A sub-agent's own file. `transcript_path` is then its parent's. */
    agent_transcript_path: Schema.optional(Schema.NullOr(Schema.String)),
  }),
  // Copilot CLI's own spelling, which it uses for events named like `agentStop`.
  Schema.Struct({ transcriptPath: Schema.NullOr(Schema.String) }),
])

const transcriptOf = (event: typeof HookEvent.Type): string | null => {
  if ("transcriptPath" in event) return event.transcriptPath
  const ofSubAgent = event.hook_event_name === "SubagentStop" ? event.agent_transcript_path : undefined
  return ofSubAgent || event.transcript_path
}

const badInput = (problem: string): UsageError =>
  new UsageError({
    message: `hook takes a hook's JSON, with its transcript_path, on standard input: ${problem.replace(/\s+/g, " ")}`,
  })

const readEvent = Effect.gen(function* () {
  if (process.stdin.isTTY) return yield* badInput("this is a terminal")
  return yield* stdinTextUpTo(64).pipe(
    Effect.flatMap(Schema.decodeEffect(Schema.fromJsonString(HookEvent))),
    Effect.mapError(({ message }) => badInput(message)),
  )
})

const archiveSession = Effect.fnUntraced(
  function* (path: string, options: IngestOptions) {
    const ingest = yield* Ingest
    // No warnings: the last line of a session in progress is often half written.
    const { failures } = yield* ingest.syncSession(path, { ...options, onEvent: () => Effect.void })
    if (failures[0] !== undefined) return yield* failures[0].error
  },
  Effect.provide(ingestLayer),
  // A session that ends before its first prompt has no file, and that is no failure.
  Effect.catchReason("IngestError", "NoSuchSession", (_, { message }) => warn(message)),
)

export const command = Command.make(
  "hook",
  keepingFlags,
  Effect.fnUntraced(function* (flags) {
    const path = transcriptOf(yield* readEvent)
    if (path) yield* archiveSession(path, optionsOf(flags))
  }),
).pipe(Command.withDescription("Archive the session that a coding agent's hook names on standard input"))
