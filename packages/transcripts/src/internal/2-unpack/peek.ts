import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import * as Sink from "effect/Sink"
import * as Stream from "effect/Stream"
import { headBytes } from "../limits.ts"

/** Bytes whose start has been taken, to tell what they are. */
export interface Peeked<E> {
  /** The first `headBytes`, or all the bytes if there are fewer. */
  readonly head: Buffer
  readonly rest: Stream.Stream<Uint8Array, E>
}

const takeHead = Sink.reduceWhile(
  () => ({ parts: [] as Array<Buffer>, missing: headBytes, beyond: new Uint8Array() as Uint8Array }),
  ({ missing }) => missing > 0,
  ({ parts, missing }, chunk: Uint8Array) => {
    // Copied, since the stream may fill its chunk again.
    const part = Buffer.from(chunk.subarray(0, missing))
    parts.push(part)
    return { parts, missing: missing - part.length, beyond: chunk.subarray(missing) }
  },
)

/** Takes the head off a stream. The rest can be read until the scope closes. */
export const peek = <E, R>(bytes: Stream.Stream<Uint8Array, E, R>): Effect.Effect<Peeked<E>, E, R | Scope.Scope> =>
  Effect.map(Stream.peel(bytes, takeHead), ([{ parts, beyond }, rest]) => ({
    head: Buffer.concat(parts),
    rest: beyond.length === 0 ? rest : Stream.prepend(rest, [beyond]),
  }))
