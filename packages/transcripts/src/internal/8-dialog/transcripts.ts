import { createHash } from "node:crypto"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import * as Stream from "effect/Stream"
import type { Conversation, Turn } from "forkleaf/core"
import type { Transcript } from "../../Transcript.ts"
import { TranscriptError } from "../../TranscriptError.ts"
import { Place } from "../Place.ts"
import type { Dialog, Warn } from "./Dialog.ts"

/** What a format found out about one conversation. */
export interface Draft extends Omit<Conversation, "sessionId" | "turns"> {
  readonly dialog: Dialog
  /** Left out if the input has none. One is then made from the input's name and the opening exchange. */
  readonly sessionId?: string | undefined
  readonly cwd?: string | undefined
  readonly branch?: string | undefined
  readonly remote?: string | undefined
  readonly period?: Transcript["period"]
  readonly recordTimes?: Transcript["recordTimes"]
  readonly formerSessionId?: string | undefined
  /** Whether a fork's parent can be read too, so that the fork's copy of its turns may go. */
  readonly isParentAtHand?: boolean | undefined
}

/** A hash of the turns up to the first answer, which stay the same as a conversation grows. */
const hashOfOpening = (turns: ReadonlyArray<Turn>): string => {
  const asked = turns.findIndex(({ role }) => role === "user")
  const answered = turns.findIndex(({ role }, place) => role === "assistant" && place > asked)
  const opening = answered < 0 ? turns : turns.slice(0, answered + 1)
  const hash = createHash("sha256")
  for (const { role, content } of opening) hash.update(`${role}\0${content.length}\0`).update(content)
  return hash.digest().toString("hex", 0, 6)
}

const withoutUndefined = <A extends object>(fields: A): A =>
  Record.filter(fields as Record<string, unknown>, Predicate.isNotUndefined) as A

/** Gives what turns the drafts of one input into transcripts. The ids that it makes survive a move of the file. */
export const transcriptMaker = ({ stem }: Place): ((draft: Draft) => Transcript) => {
  const timesSeen = new Map<string, number>()

  const newId = (turns: ReadonlyArray<Turn>): string => {
    const hash = hashOfOpening(turns)
    const times = (timesSeen.get(hash) ?? 0) + 1
    timesSeen.set(hash, times)
    return times === 1 ? `${stem}-${hash}` : `${stem}-${hash}-${times}`
  }

  return ({ dialog, cwd, branch, remote, period, recordTimes, formerSessionId, isParentAtHand, ...details }) => {
    const sessionId = details.sessionId ?? newId(dialog.turns)
    const folders = [...new Set([cwd, ...dialog.folders])].filter(Predicate.isString)
    const copied = details.parentSessionId === undefined ? 0 : dialog.inheritedTurns
    if (isParentAtHand) dialog.keepOnly((_, place) => place >= copied, "other")
    const inheritedTurns = copied > 0 && !isParentAtHand ? copied : undefined
    const footprint = details.footprint ?? dialog.actions.footprint(cwd, branch)
    const conversation = withoutUndefined({ ...details, sessionId, footprint, turns: dialog.turns })
    return withoutUndefined({
      conversation,
      cwd,
      folders: folders.length === 0 ? undefined : folders,
      remote,
      period,
      recordTimes,
      inheritedTurns,
      formerSessionId,
      dropped: dialog.dropped,
    })
  }
}

/** The transcripts of a format that reads its input by itself. They get the same ids and limits as those from JSON. */
export const transcriptsOf = <E>(
  { name, onWarning }: { readonly name: string; readonly onWarning: (message: string) => Effect.Effect<void> },
  source: string,
  read: (warn: Warn) => Stream.Stream<Draft, E>,
): Stream.Stream<Transcript, E | TranscriptError> => {
  const transcriptOf = transcriptMaker(new Place(name))
  const warnings: Array<string> = []
  const reportWarnings = Effect.suspend(() => Effect.forEach(warnings.splice(0), (warning) => onWarning(warning)))
  const finish = (draft: Draft): Effect.Effect<Transcript, TranscriptError> => {
    const { excess } = draft.dialog
    if (excess !== undefined) return Effect.fail(new TranscriptError({ input: name, reason: excess }))
    return Effect.as(reportWarnings, transcriptOf({ source, ...draft }))
  }
  return read((warning) => warnings.push(`${name}: ${warning}`)).pipe(
    Stream.rechunk(1),
    Stream.mapEffect(finish),
    Stream.ensuring(reportWarnings),
  )
}
