import { createHash } from "node:crypto"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import * as Stream from "effect/Stream"
import type { Conversation, Turn } from "forkleaf/core"
import type { Transcript } from "../../Transcript.ts"
import { TranscriptError } from "../../TranscriptError.ts"
import type { Dialog, Warn } from "./Dialog.ts"

/** What a format found out about one conversation. */
export interface Draft extends Omit<Conversation, "sessionId" | "turns"> {
  readonly dialog: Dialog
  /** Left out if the input has none. One is then made from the input's name and the opening exchange. */
  readonly sessionId?: string | undefined
  readonly cwd?: string | undefined
  readonly branch?: string | undefined
  readonly remote?: string | undefined
}

/** A file's name without its folder, and without the endings that saving or packing it another way changes. */
export const stemOf = (name: string): string =>
  name
    .slice(Math.max(name.lastIndexOf("/"), name.lastIndexOf("\\")) + 1)
    .replace(/(?:\.(?:jsonl?|ndjson|txt|gz|zst)){1,3}$/i, "")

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
export const transcriptMaker = (inputName: string): ((draft: Draft) => Transcript) => {
  const stem = stemOf(inputName)
  const timesSeen = new Map<string, number>()

  const newId = (turns: ReadonlyArray<Turn>): string => {
    const hash = hashOfOpening(turns)
    const times = (timesSeen.get(hash) ?? 0) + 1
    timesSeen.set(hash, times)
    return times === 1 ? `${stem}-${hash}` : `${stem}-${hash}-${times}`
  }

  return ({ dialog: { turns, dropped, actions }, cwd, branch, remote, ...details }) => {
    const sessionId = details.sessionId ?? newId(turns)
    const footprint = details.footprint ?? actions.footprint(cwd, branch)
    const conversation = withoutUndefined({ ...details, sessionId, footprint, turns })
    return withoutUndefined({ conversation, cwd, remote, dropped })
  }
}

/** The transcripts of a format that reads its input by itself. They get the same ids and limits as those from JSON. */
export const transcriptsOf = <E>(
  { name, onWarning }: { readonly name: string; readonly onWarning: (message: string) => Effect.Effect<void> },
  source: string,
  read: (warn: Warn) => Stream.Stream<Draft, E>,
): Stream.Stream<Transcript, E | TranscriptError> => {
  const transcriptOf = transcriptMaker(name)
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
