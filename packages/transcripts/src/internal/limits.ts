import { constants } from "node:buffer"
import type { Reason } from "../TranscriptError.ts"

export const MiB = 1024 * 1024

export const maxLineBytes = 64 * MiB
export const maxValueBytes = 256 * MiB
export const maxDialogBytes = 64 * MiB

// Parsed, a tiny item or turn takes fifty times its bytes, so the sizes alone do not bound memory.
export const maxDepth = 100_000
export const maxItems = 10_000_000
export const maxTurns = 1_000_000

// A session grows in the memory past what any one file may bring, and its backup has to be read all the same.
// The memory composes a session as one string, and such a string takes up to three bytes a character.
export const maxSessionCharacters = constants.MAX_STRING_LENGTH
export const maxExportedBytes = 1536 * MiB

export const tooLarge = (detail: string): Reason => ({ _tag: "TooLarge", detail })
