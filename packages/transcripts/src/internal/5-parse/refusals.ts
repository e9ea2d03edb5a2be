import type { Reason } from "../../TranscriptError.ts"
import type { Recogniser } from "../6-recognise/Recogniser.ts"

/** A value that is not JSON. */
export interface Damage {
  readonly line: number
  /** A broken transcript is a failure, where a broken file of another kind is only skipped. */
  readonly looksLikeTranscript: boolean
}

/** What has come of an input so far. */
interface Progress {
  readonly line: number
  readonly valueCount: number
  readonly damagedInARow: number
  readonly firstDamage: Damage | undefined
  readonly recogniser: Pick<Recogniser, "isUnderstood" | "firstRefusal" | "formats">
}

/** An input is given up after this many values if none was understood, or after this many damaged ones in a row. */
const maxUselessValues = 10_000

const transcriptKey = /"(?:role|messages|mapping|chat_messages|conversations|sessionId|parentUuid|session_meta)"/

/** Describes the damaged `text` that starts at `line`. */
export const damageAt = (line: number, text: string): Damage => ({
  line,
  looksLikeTranscript: transcriptKey.test(text),
})

/** Why an input is refused, if nothing in it was understood. One with no values at all is just empty. */
export const whyNothingWasRead = ({ valueCount, firstDamage, recogniser }: Progress): Reason | undefined => {
  const { isUnderstood, firstRefusal, formats } = recogniser
  if (isUnderstood || valueCount === 0) return undefined
  if (firstRefusal !== undefined) return firstRefusal
  if (firstDamage !== undefined) {
    const detail = `what starts at line ${firstDamage.line} is cut off, or is not valid JSON`
    return { _tag: firstDamage.looksLikeTranscript ? "Damaged" : "NotUnderstood", detail }
  }
  const [name, otherName] = new Set(formats.map((format) => format.name))
  const expected = otherName === undefined ? `the ${name} format` : "any known format"
  return { _tag: "NotUnderstood", detail: `it is JSON, but not in ${expected}` }
}

/** Why it is no use reading on, if it is not. */
export const whyToGiveUp = (progress: Progress): Reason | undefined => {
  const { line, valueCount, damagedInARow, recogniser } = progress
  if (!recogniser.isUnderstood) return valueCount < maxUselessValues ? undefined : whyNothingWasRead(progress)
  if (damagedInARow < maxUselessValues) return undefined
  return { _tag: "Damaged", detail: `the ${maxUselessValues} lines up to line ${line} are not JSON` }
}
