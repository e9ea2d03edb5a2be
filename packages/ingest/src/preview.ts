import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { redactSecrets } from "forkleaf/archivist"
import { cleanConversation, type Conversation } from "forkleaf/core"
import type { GitRunner } from "forkleaf/git-layer"
import { readFile } from "forkleaf/transcripts"
import { decodeArgument, decodeOptions } from "./decode.ts"
import type { IngestError } from "./IngestError.ts"
import { namedInput } from "./internal/Input.ts"
import { warningsTo } from "./internal/pipeline/events.ts"
import { makeProjectFinder } from "./internal/pipeline/projects.ts"
import { schemas } from "./internal/schemas.ts"
import type { Archivable, PreviewOptions } from "./options.ts"
import type { InputError } from "./reports.ts"

const redactText = (content: string): string => redactSecrets([{ role: "user", content }]).turns[0]?.content ?? ""

const redacted = ({ title, footprint, ...conversation }: Conversation): Conversation => ({
  ...conversation,
  title: title === undefined ? undefined : redactText(title),
  footprint: footprint && { ...footprint, commands: footprint.commands.map(redactText) },
  turns: redactSecrets(conversation.turns).turns,
})

/** The conversations in one input, as `Ingest.archive` would store them. It stores nothing, and needs no memory. */
export const preview = (
  input: Archivable,
  options?: PreviewOptions,
): Stream.Stream<Conversation, IngestError | InputError, GitRunner> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const given = yield* decodeArgument(schemas.Archivable, "the input", input)
      const { format, redact, findProjects, onEvent } = yield* decodeOptions(schemas.PreviewOptions, options)
      const withProject = makeProjectFinder()
      return namedInput(given, format)
        .read({ readFile, onWarning: warningsTo(onEvent) })
        .pipe(
          // One at a time, so that the conversations before a failure still come out.
          Stream.rechunk(1),
          Stream.mapEffect(Effect.fromResult),
          Stream.mapEffect((found) =>
            findProjects === false ? Effect.succeed(found.conversation) : withProject(found),
          ),
          Stream.map((conversation) => ({ ...conversation, turns: cleanConversation(conversation.turns) })),
          Stream.map((conversation) => (redact === false ? conversation : redacted(conversation))),
        )
    }),
  )
