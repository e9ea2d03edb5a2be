import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { Decompress } from "fzstd"
import { type Reason, TranscriptError } from "../../TranscriptError.ts"
import { MiB, tooLarge } from "../limits.ts"

// Enough for levels up to 20. fzstd moves the whole window for every block, so a larger one takes minutes.
const maxWindowBytes = 32 * MiB

interface Section {
  readonly length: number
  /** Set on a frame's header. */
  readonly windowBytes?: number
}

const markBytes = 4

interface FrameFlags {
  readonly isOneSegment: boolean
  readonly hasChecksum: boolean
  readonly dictionaryIdBytes: number
  readonly sizeBytes: number
}

/** The byte after a frame's mark, which says what else its header has. */
const frameFlagsOf = (flags: number): FrameFlags => {
  const isOneSegment = (flags & 0b0010_0000) !== 0
  return {
    isOneSegment,
    hasChecksum: (flags & 0b0000_0100) !== 0,
    dictionaryIdBytes: [0, 1, 2, 4][flags & 0b11] ?? 0,
    sizeBytes: [isOneSegment ? 1 : 0, 2, 4, 8][flags >> 6] ?? 0,
  }
}

/** A window's size is written as a power of two, and eighths of that to add. */
const windowBytesOf = (byte: number): number => {
  const [exponent, eighths] = [byte >> 3, byte & 0b111]
  return 2 ** (10 + exponent) * (1 + eighths / 8)
}

/**
 * Cuts zstd data into frame headers and blocks (RFC 8878). fzstd allocates any window that a header asks for, and unpacks
 * all that it is given at once, which can be 32,000 times as much. One block is at most 128 KiB.
 */
class Sections {
  private rest = Buffer.alloc(0)
  private inFrame = false
  private checksumBytes = 0
  private toSkip = 0

  push(chunk: Uint8Array): ReadonlyArray<Section & { readonly bytes: Buffer }> {
    this.rest = Buffer.concat([this.rest, chunk])
    const sections = []
    for (let section = this.next(); section !== undefined; section = this.next()) {
      sections.push({ ...section, bytes: this.rest.subarray(0, section.length) })
      this.rest = this.rest.subarray(section.length)
    }
    return sections
  }

  get isComplete(): boolean {
    return !this.inFrame && this.toSkip === 0 && this.rest.length === 0
  }

  private next(): Section | undefined {
    if (this.inFrame) return this.block()
    for (;;) {
      const skipped = Math.min(this.toSkip, this.rest.length)
      this.rest = this.rest.subarray(skipped)
      this.toSkip -= skipped
      if (this.rest.length < 8) return undefined
      const isSkippableFrame = this.rest.readUInt32LE(0) >>> 4 === 0x184d2a5
      if (!isSkippableFrame) return this.header()
      this.toSkip = 8 + this.rest.readUInt32LE(4)
    }
  }

  private header(): Section | undefined {
    const { isOneSegment, hasChecksum, dictionaryIdBytes, sizeBytes } = frameFlagsOf(this.rest.readUInt8(markBytes))
    const windowSizeBytes = isOneSegment ? 0 : 1
    const length = markBytes + 1 + windowSizeBytes + dictionaryIdBytes + sizeBytes
    if (this.rest.length < length) return undefined
    this.inFrame = true
    this.checksumBytes = hasChecksum ? 4 : 0
    // The window of a frame in one segment is its whole content.
    const windowBytes = isOneSegment
      ? this.rest.readUIntLE(length - sizeBytes, Math.min(sizeBytes, 6))
      : windowBytesOf(this.rest.readUInt8(markBytes + 1))
    return { length, windowBytes }
  }

  private block(): Section | undefined {
    if (this.rest.length < 3) return undefined
    const header = this.rest.readUIntLE(0, 3)
    const isLast = (header & 1) === 1
    const isOneByteRepeated = (header & 0b110) === 0b010
    const contentBytes = isOneByteRepeated ? 1 : header >> 3
    const length = 3 + contentBytes + (isLast ? this.checksumBytes : 0)
    if (this.rest.length < length) return undefined
    this.inFrame = !isLast
    return { length }
  }
}

/** Unpacks zstd data, a block at a time. `input` names it in errors. */
export const unpack = <E>(
  bytes: Stream.Stream<Uint8Array, E>,
  input: string,
): Stream.Stream<Uint8Array, E | TranscriptError> =>
  Stream.suspend(() => {
    const refuse = (reason: Reason): TranscriptError => new TranscriptError({ input, reason })
    const damaged = (): TranscriptError => refuse({ _tag: "Damaged", detail: "its zstd data is cut off or corrupt" })
    const sections = new Sections()
    const unpacked: Array<Uint8Array> = []
    const decoder = new Decompress((block) => void unpacked.push(block))
    const decode = (section: Uint8Array, isEnd: boolean): Effect.Effect<Uint8Array, TranscriptError> =>
      Effect.try({
        try: () => {
          decoder.push(section, isEnd)
          return Buffer.concat(unpacked.splice(0))
        },
        catch: damaged,
      })
    return bytes.pipe(
      Stream.flatMap((chunk) => Stream.fromArray(sections.push(chunk))),
      Stream.rechunk(1),
      Stream.mapEffect(({ bytes, windowBytes = 0 }) =>
        windowBytes > maxWindowBytes
          ? Effect.fail(refuse(tooLarge(`its zstd window is over ${maxWindowBytes / MiB} MiB, so run "zstd -d" first`)))
          : decode(bytes, false),
      ),
      Stream.concat(
        Stream.fromEffect(
          Effect.suspend(() => (sections.isComplete ? decode(new Uint8Array(), true) : Effect.fail(damaged()))),
        ),
      ),
    )
  })
