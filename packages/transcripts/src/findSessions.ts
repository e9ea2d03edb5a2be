import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { statOf } from "./internal/1-open/fileBytes.ts"
import { opencodeDatabase } from "./internal/7-formats/opencode/database.ts"
import type { FoundSession } from "./Transcript.ts"
import { decodeArguments, type TranscriptError } from "./TranscriptError.ts"

/** Lists the sessions in opencode's database, oldest first, without reading them. `readFile` takes their ids. */
export const findSessions = Effect.fn("findSessions")(function* (
  path: string,
): Effect.fn.Return<ReadonlyArray<FoundSession>, TranscriptError> {
  yield* decodeArguments("findSessions", Schema.String, path)
  yield* statOf(path)
  return yield* opencodeDatabase.list(path)
})
