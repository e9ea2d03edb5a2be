import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Transcript } from "../../Transcript.ts"
import type { TranscriptError } from "../../TranscriptError.ts"
import { readText } from "../3-decode/readText.ts"
import type { Input } from "../Input.ts"
import { peek, type Peeked } from "./peek.ts"
import { UnpackBudget } from "./UnpackBudget.ts"

type Transcripts<E, R = never> = Stream.Stream<Transcript, E | TranscriptError, R>

const maxNesting = 3

// By the first four bytes, in hex.
const packings = [
  ["zip", /^504b(?:0304|0506)/],
  ["gzip", /^1f8b/],
  ["zstd", /^(?:28b52ffd|5.2a4d18)/],
] as const

const packingOf = (head: Buffer): "zip" | "gzip" | "zstd" | undefined =>
  packings.find(([, mark]) => mark.test(head.toString("hex", 0, 4)))?.[0]

/** `nesting` is the number of archives around these bytes. */
const readNested = <E>(bytes: Peeked<E>, input: Input, budget: UnpackBudget, nesting: number): Transcripts<E> => {
  const packing = packingOf(bytes.head)
  if (packing === undefined && nesting === 0) return readText(bytes.head, bytes.rest, input)
  if (packing === undefined) {
    const counted = { ...input, onValues: (count: number) => budget.spendOnValues(count) }
    return Stream.tap(readText(bytes.head, bytes.rest, counted), () => budget.spendOnConversation())
  }
  if (nesting === maxNesting) return Stream.fail(budget.refusal(`it has archives more than ${maxNesting} deep`))

  const whole = Stream.prepend(bytes.rest, [bytes.head])
  const packed = nesting === 0 ? budget.earnFrom(whole) : whole
  // A file in a zip archive has no neighbours on disk.
  const path = packing === "zip" ? undefined : input.path
  const readUnpacked = (unpacked: Stream.Stream<Uint8Array, E | TranscriptError>, name: string): Transcripts<E> =>
    Stream.unwrap(
      Effect.map(peek(unpacked), (inner) => readNested(inner, { ...input, name, path }, budget, nesting + 1)),
    )

  // Each decoder is loaded only when it is needed.
  return Stream.unwrap(
    Effect.promise(async () => {
      if (packing === "zip") return (await import("./zip.ts")).readZip(packed, input, budget, readUnpacked)
      const { unpack } = await (packing === "gzip" ? import("./gzip.ts") : import("./zstd.ts"))
      return readUnpacked(budget.spendOn(unpack(packed, input.name)), input.name)
    }),
  )
}

/** `readBytes`, for a caller that has looked at the head already. */
export const readPeeked = <E>(bytes: Peeked<E>, input: Input): Transcripts<E> =>
  readNested(bytes, input, new UnpackBudget(input.name), 0)

/** Reads text, or gzip, zstd or zip data that holds it. */
export const readBytes = <E, R>(bytes: Stream.Stream<Uint8Array, E, R>, input: Input): Transcripts<E, R> =>
  Stream.unwrap(Effect.map(peek(bytes), (peeked) => readPeeked(peeked, input)))
