import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { TranscriptError } from "../../TranscriptError.ts"
import { MiB, tooLarge } from "../limits.ts"

// Transcripts shrink to a tenth or so. What unpacks to far more than that was made to.
const maxGrowth = 200
const freeBytes = 128 * MiB
// Tiny values and conversations take far longer than their bytes suggest, so each counts for this many more.
const bytesPerValue = 500
const bytesPerConversation = 2500

/** How much a packed input may still unpack to, with all the archives inside it. */
export class UnpackBudget {
  private readonly input: string
  private bytesLeft = freeBytes

  constructor(input: string) {
    this.input = input
  }

  /** Passes the input's own bytes on. Each one adds to the budget. */
  earnFrom<E>(packed: Stream.Stream<Uint8Array, E>): Stream.Stream<Uint8Array, E> {
    return Stream.map(packed, (chunk) => {
      this.bytesLeft += chunk.length * maxGrowth
      return chunk
    })
  }

  /** Passes unpacked bytes on, until the budget is used up. */
  spendOn<E>(unpacked: Stream.Stream<Uint8Array, E>): Stream.Stream<Uint8Array, E | TranscriptError> {
    return Stream.tap(unpacked, (chunk) => this.spend(chunk.length))
  }

  /** If this uses the budget up, the next chunk or conversation fails. */
  spendOnValues(count: number): void {
    this.bytesLeft -= count * bytesPerValue
  }

  spendOnConversation(): Effect.Effect<void, TranscriptError> {
    return this.spend(bytesPerConversation)
  }

  /** The error for the whole input, wherever in it a limit was passed. */
  refusal(detail: string): TranscriptError {
    return new TranscriptError({ input: this.input, reason: tooLarge(detail) })
  }

  private spend(bytes: number): Effect.Effect<void, TranscriptError> {
    this.bytesLeft -= bytes
    if (this.bytesLeft >= 0) return Effect.void
    return Effect.fail(this.refusal("it unpacks to more than any transcript of its size does"))
  }
}
