import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import * as Struct from "effect/Struct"
import type { Conversation } from "forkleaf/core"
import type { GitRunner } from "forkleaf/git-layer"
import { readFile } from "forkleaf/transcripts"
import { toLeaf } from "#archivist/Archivist"
import { decodeArguments, type IngestError } from "./IngestError.ts"
import { namedInput, warningsTo } from "./internal/Input.ts"
import { makePlaceFinder } from "./internal/pipeline/prepare.ts"
import { Archivable, PreviewInput, type PreviewOptions } from "./options.ts"
import type { InputError } from "./reports.ts"

/** The conversations in one input, as `Ingest.archive` would store them. It stores nothing, and needs no memory. */
export const preview = (
  input: Archivable,
  options?: PreviewOptions,
): Stream.Stream<Conversation, IngestError | InputError, GitRunner> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const given = yield* decodeArguments("preview", Archivable, input)
      const { format, findProjects, onEvent, ...keeping } = yield* decodeArguments("preview", PreviewInput, options)
      const withPlaces = yield* makePlaceFinder
      const now = yield* DateTime.now

      /** By the Archivist's own rule, so that a preview cannot differ from what is stored. */
      const asArchived = (conversation: Conversation): Conversation => {
        const { turns, title, footprint } = toLeaf(conversation, keeping, now).meta
        return { ...Struct.omit(conversation, ["places"]), turns, title, footprint }
      }

      return namedInput(given, format)
        .read({ readFile, onWarning: warningsTo(onEvent) })
        .pipe(
          // One at a time, so that the conversations before a failure still come out.
          Stream.rechunk(1),
          Stream.mapEffect(Effect.fromResult),
          Stream.mapEffect((found) =>
            findProjects === false ? Effect.succeed(found.conversation) : withPlaces(found),
          ),
          Stream.map(asArchived),
        )
    }),
  )
