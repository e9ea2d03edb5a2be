import { existsSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Transcript } from "../../Transcript.ts"
import type { TranscriptError } from "../../TranscriptError.ts"
import { peek } from "../2-unpack/peek.ts"
import { readPeeked } from "../2-unpack/readBytes.ts"
import { transcriptsOf } from "../8-dialog/transcripts.ts"
import type { Input } from "../Input.ts"
import { fileBytes, statOf } from "./fileBytes.ts"

const sqliteMark = "SQLite format 3\0"

const isDatabase = (head: Buffer): boolean => head.toString("latin1", 0, sqliteMark.length) === sqliteMark

/** The file that stands for a folder, if the folder is one conversation. */
const mainFileIn = (folder: string, { formats }: Input): string | undefined =>
  formats
    .filter((format) => format.kind === "folder")
    .flatMap(({ mainFile, copy }) => [join(folder, mainFile), join(folder, copy)])
    .find((file) => existsSync(file))

/** Reads what is at a path. A database goes to the format that knows it, and anything else is bytes. */
export const readPath = (path: string, input: Input): Stream.Stream<Transcript, TranscriptError> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const stats = yield* statOf(path)
      const mainFile = stats.isDirectory() ? mainFileIn(path, input) : undefined
      if (mainFile !== undefined) return readPath(mainFile, input)

      const bytes = yield* peek(fileBytes(path, stats))
      const database = input.formats.find((format) => format.kind === "database")
      if (database === undefined || !stats.isFile() || !isDatabase(bytes.head))
        return readPeeked(bytes, { ...input, path })
      return transcriptsOf(input, database.name, (warn) => database.read(path, input.sessionIds, warn))
    }),
  )
