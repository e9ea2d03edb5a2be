import { constants } from "node:buffer"
import type { Reason } from "../TranscriptError.ts"

/** A mebibyte, in bytes. */
export const MiB = 1024 * 1024

/** How much of an input decides its packing, encoding and layout. It is fixed, so that the chunking cannot matter. */
export const headBytes = 256 * 1024

/** The size of one line of JSON Lines. */
export const maxLineBytes = 64 * MiB
/** The size of what has to be held whole: a JSON value, or a text that is not JSON. */
export const maxValueBytes = 256 * MiB
/** The length of a turn that is kept, but with a warning. */
export const longTurnCharacters = 1_000_000
/** The size of the words in one conversation. */
export const maxDialogBytes = 64 * MiB

// Parsed, a tiny item or turn takes fifty times its bytes, so the sizes alone do not bound memory.

/** How deep one JSON value may be nested. */
export const maxDepth = 100_000
/** The number of items in one JSON value. */
export const maxItems = 10_000_000
/** The number of turns in one conversation. */
export const maxTurns = 1_000_000

// A session grows in the memory past what any one file may bring, and its backup has to be read all the same.

/** The length of an exported session, which the memory composes as one string. */
export const maxSessionCharacters = constants.MAX_STRING_LENGTH
/** The size of that session's line, at up to three bytes a character. */
export const maxExportedBytes = 1536 * MiB

/** The reason for refusing an input that is past a limit. */
export const tooLarge = (detail: string): Reason => ({ _tag: "TooLarge", detail })
