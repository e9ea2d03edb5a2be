import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import * as Struct from "effect/Struct"
import { type ArchiveConversationOptions, Archivist, RecordingSink, type SinkError } from "forkleaf/archivist"
import type { Conversation } from "forkleaf/core"
import type { GitRunner } from "forkleaf/git-layer"
import { readFile } from "forkleaf/transcripts"
import { decodeArgument, decodeOptions } from "./decode.ts"
import type { IngestError } from "./IngestError.ts"
import { namedInput } from "./internal/Input.ts"
import { warningsTo } from "./internal/pipeline/events.ts"
import { makePlaceFinder } from "./internal/pipeline/places.ts"
import { schemas } from "./internal/schemas.ts"
import type { Archivable, PreviewOptions } from "./options.ts"
import type { InputError } from "./reports.ts"

/** A conversation as the real Archivist hands it to a sink, so that a preview cannot differ from what is stored. */
const asArchived = Effect.fnUntraced(
  function* (conversation: Conversation, options: ArchiveConversationOptions) {
    yield* Archivist.use((archivist) => archivist.archiveConversation(conversation, options))
    const leaves = yield* RecordingSink.use((sink) => sink.leaves)
    const details = Struct.omit(conversation, ["places"])
    return leaves.map(({ meta: { turns, title, footprint } }) => ({ ...details, turns, title, footprint }))
  },
  Effect.provide(Layer.provideMerge(Archivist.layer, RecordingSink.layer()), { local: true }),
)

/** The conversations in one input, as `Ingest.archive` would store them. It stores nothing, and needs no memory. */
export const preview = (
  input: Archivable,
  options?: PreviewOptions,
): Stream.Stream<Conversation, IngestError | InputError | SinkError, GitRunner> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const given = yield* decodeArgument(schemas.Archivable, "the input", input)
      const { format, redact, keepFootprint, findProjects, onEvent } = yield* decodeOptions(
        schemas.PreviewOptions,
        options,
      )
      const withPlaces = makePlaceFinder()
      return namedInput(given, format)
        .read({ readFile, onWarning: warningsTo(onEvent) })
        .pipe(
          // One at a time, so that the conversations before a failure still come out.
          Stream.rechunk(1),
          Stream.mapEffect(Effect.fromResult),
          Stream.mapEffect((found) =>
            findProjects === false ? Effect.succeed(found.conversation) : withPlaces(found),
          ),
          Stream.mapEffect((conversation) => asArchived(conversation, { redact, keepFootprint })),
          Stream.flattenIterable,
        )
    }),
  )
