import * as NodeStdio from "@effect/platform-node/NodeStdio"
import * as Effect from "effect/Effect"
import * as Stdio from "effect/Stdio"
import * as Stream from "effect/Stream"
import { UnreadableInput } from "./failure.ts"

/** The bytes of standard input. */
export const stdin: Stream.Stream<Uint8Array, UnreadableInput> = Stream.unwrap(
  Stdio.Stdio.useSync((stdio) => stdio.stdin),
).pipe(
  Stream.provide(NodeStdio.layer),
  Stream.mapError(({ message }) => new UnreadableInput({ message })),
)

const textOf = (bytes: Stream.Stream<Uint8Array, UnreadableInput>): Effect.Effect<string, UnreadableInput> =>
  Effect.flatMap(Stream.mkUint8Array(bytes), (whole) =>
    Effect.try({
      try: () => new TextDecoder("utf-8", { fatal: true }).decode(whole),
      catch: () => new UnreadableInput({ message: "Standard input is not UTF-8 text. Convert it, and try again." }),
    }),
  )

/** All of standard input, which has to be UTF-8. */
export const stdinText: Effect.Effect<string, UnreadableInput> = textOf(stdin)

/** `stdinText` that fails, without reading on, once the input is larger than `mebibytes`. */
export const stdinTextUpTo = (mebibytes: number): Effect.Effect<string, UnreadableInput> => {
  const tooLarge = () => Stream.fail(new UnreadableInput({ message: `Standard input is over ${mebibytes} MiB.` }))
  return textOf(Stream.limitBytes(stdin, mebibytes * 2 ** 20, tooLarge))
}
