import * as Arr from "effect/Array"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Pull from "effect/Pull"
import * as Stream from "effect/Stream"
import type { Transcript } from "../../Transcript.ts"
import { TranscriptError } from "../../TranscriptError.ts"
import type { Splitter } from "../4-split/Piece.ts"
import type { Input } from "../Input.ts"
import { Parser } from "./Parser.ts"

/**
 * The transcripts in JSON text. It feeds the parser until that has one to give. This is one loop, because a chain of
 * stream operators cost a sixth of the time on a folder of sessions.
 */
export const readJson = <E>(
  text: Stream.Stream<Buffer, E>,
  splitter: Splitter,
  input: Input,
): Stream.Stream<Transcript, E | TranscriptError> => {
  const { name, onWarning, onValues } = input
  const parser = new Parser(input)

  const nextTranscripts = Effect.fnUntraced(function* (nextChunks: Pull.Pull<ReadonlyArray<Buffer>, E>) {
    for (;;) {
      for (const warning of parser.takeWarnings()) yield* onWarning(`${name}: ${warning}`)
      const transcripts = parser.takeTranscripts()
      if (Arr.isReadonlyArrayNonEmpty(transcripts)) return transcripts
      if (parser.refusal !== undefined) return yield* new TranscriptError({ input: name, reason: parser.refusal })
      if (parser.isOver) return yield* Cause.done()

      const chunks = yield* Pull.catchDone(nextChunks, () => Effect.undefined)
      const valuesBefore = parser.valueCount
      if (chunks === undefined) parser.end(splitter.end())
      else for (const chunk of chunks) if (!parser.isOver) parser.push(splitter.push(chunk))
      onValues?.(parser.valueCount - valuesBefore)
    }
  })

  return Stream.transformPull(text, (nextChunks) => Effect.succeed(Effect.suspend(() => nextTranscripts(nextChunks))))
}
