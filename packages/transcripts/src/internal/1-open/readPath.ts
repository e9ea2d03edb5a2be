import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import type { Transcript } from "../../Transcript.ts"
import type { TranscriptError } from "../../TranscriptError.ts"
import { peek } from "../2-unpack/peek.ts"
import { readPeeked } from "../2-unpack/readBytes.ts"
import { formatOfFolder } from "../7-formats/index.ts"
import { transcriptsOf } from "../8-dialog/transcripts.ts"
import type { Input } from "../Input.ts"
import { fileBytes, statOf } from "./fileBytes.ts"

const sqliteMark = "SQLite format 3\0"

const isDatabase = (head: Buffer): boolean => head.toString("latin1", 0, sqliteMark.length) === sqliteMark

/** Reads what is at a path. A folder or a database goes to the format that knows it, and anything else is bytes. */
export const readPath = (path: string, input: Input): Stream.Stream<Transcript, TranscriptError> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const stats = yield* statOf(path)
      const folder = stats.isDirectory() ? formatOfFolder(input.formats, path) : undefined
      if (folder !== undefined) return transcriptsOf(input, folder.name, (warn) => folder.read(path, warn))

      const bytes = yield* peek(fileBytes(path, stats))
      const candidates = isDatabase(bytes.head) ? input.formats.filter((format) => format.kind === "database") : []
      const database = Option.getOrUndefined(yield* Effect.findFirst(candidates, (format) => format.recognises(path)))
      if (database !== undefined) return transcriptsOf(input, database.name, (warn) => database.read(path, warn))

      return readPeeked(bytes, input)
    }),
  )
