// Archiving only ever adds turns, so a turn that a corrected reader words differently would be stored twice. A file
// that earlier readers may have stored therefore replaces what its session holds for the period that the file covers.
// Turns from before and after it, which came from other files, stay.
import * as Result from "effect/Result"
import * as Stream from "effect/Stream"
import type { InputError } from "../../reports.ts"
import type { Found, Input, Period } from "../Input.ts"

type Read = Result.Result<Found, InputError>

/** The same inputs, of which the chosen ones replace what is stored. */
export const withCorrections = (
  inputs: ReadonlyArray<Input>,
  isChosen: (input: Input) => boolean,
): ReadonlyArray<Input> => {
  const turnTimes = new Map<string, ReadonlyArray<number>>()

  const noteTurns = ({ conversation: { sessionId, turns } }: Found): void => {
    const times = turns.flatMap(({ timestamp }) => timestamp?.epochMilliseconds ?? [])
    turnTimes.set(sessionId, times.concat(turnTimes.get(sessionId) ?? []))
  }

  /** Two files may hold one session, each with turns of its own. The second then only adds, or it would undo the first. */
  const unlessJustRead = (sessionId: string, period: Period): Period | undefined =>
    turnTimes.get(sessionId)?.some((time) => time >= period.from && time <= period.to) ? undefined : period

  const corrected = (found: Found): ReadonlyArray<Found> => {
    const { conversation, period, formerSessionId } = found
    if (period === undefined) return [found]
    const replacement = { ...found, replaces: unlessJustRead(conversation.sessionId, period) }
    if (formerSessionId === undefined) return [replacement]
    const nothingSaid = { sessionId: formerSessionId, turns: [] }
    return [{ conversation: nothingSaid, replaces: unlessJustRead(formerSessionId, period) }, replacement]
  }

  const take = (input: Input, read: Read): ReadonlyArray<Read> => {
    if (Result.isFailure(read)) return [read]
    const reads = isChosen(input) ? corrected(read.success).map(Result.succeed) : [read]
    noteTurns(read.success)
    return reads
  }

  return inputs.map((input) => ({
    ...input,
    read: (context) => Stream.flattenIterable(Stream.map(input.read(context), (read) => take(input, read))),
  }))
}
