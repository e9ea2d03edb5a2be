// A conversation with no id is given `<file's name>-<hash of its opening exchange>`. That changes when the file is renamed,
// and while the first reply is still to come. So such a session is also known by its words.
import { addTo } from "../addTo.ts"
import { digest, type Tombstone } from "./Node.ts"
import { redacted } from "./wording.ts"

type Turns = ReadonlyArray<{ readonly role: string; readonly content: string }>

interface Session {
  readonly sessionId: string
  readonly turns: Turns
}

/** A UUID ends in twelve digits too. */
const madeId = /^(.*)(?<!-[\da-f]{4}-[\da-f]{4})-([\da-f]{12})(?:-\d+)?$/s

/** The hash of the opening exchange in an id that was made. */
export const hashIn = (sessionId: string): string | undefined => madeId.exec(sessionId)?.[2]

/** What every state of a session with a made id has in common: its file's name, and what was said before the first reply. */
export const openingOf = ({ sessionId, turns }: Session): string | undefined => {
  const name = madeId.exec(sessionId)?.[1]
  if (name === undefined || turns.length === 0) return undefined
  const asked = turns.findIndex(({ role }) => role === "user")
  const opening = turns.slice(0, Math.max(asked, 0) + 1).map(({ role, content }) => [role, content])
  return `opening:${digest([name, opening])}`
}

/** A shorter copy of a forgotten session is known by this many of its first turns. */
const STARTS_KEPT = 32
const START_DIGITS = 8

const wordsOf = (turns: Turns): ReadonlyArray<readonly [role: string, content: string]> =>
  turns.map(({ role, content }) => [role, redacted(content)])

/** A hash of the first `count` turns, of which the last is cut at `length`, since it may have grown. */
const hashOfStart = (words: ReturnType<typeof wordsOf>, count: number, length = Infinity): string =>
  digest(
    words.slice(0, count).map(([role, content], at) => [role, at < count - 1 ? content : content.slice(0, length)]),
  )

/** What a tombstone keeps of a session with a made id, to know a longer or a shorter copy of it again. */
export const fingerprintOf = (session: Session): string | undefined => {
  const opening = openingOf(session)
  if (opening === undefined) return undefined
  const words = wordsOf(session.turns)
  const length = words.at(-1)?.[1].length
  const starts = words.slice(1, STARTS_KEPT).map((_, at) => hashOfStart(words, at + 1).slice(0, START_DIGITS))
  return [opening, words.length, length, hashOfStart(words, words.length, length), ...starts].join(" ")
}

const fits = ({ turns }: Session, [count, length, hash, ...starts]: ReadonlyArray<string>): boolean => {
  const words = wordsOf(turns.slice(0, Number(count)))
  return words.length < Number(count)
    ? hashOfStart(words, words.length).slice(0, START_DIGITS) === starts[words.length - 1]
    : hashOfStart(words, words.length, Number(length)) === hash
}

/** Gives a test of whether a session is a copy of a forgotten one, whose id differs only in its name or its hash. */
export const isAnyOf = (tombstones: ReadonlyArray<Tombstone>): ((session: Session) => boolean) => {
  const printsBy = new Map<string | undefined, Array<ReadonlyArray<string>>>()
  for (const { sessionId, fingerprint } of tombstones) {
    const [opening, ...print] = fingerprint?.split(" ") ?? []
    for (const key of opening ? [opening, hashIn(sessionId)] : []) if (key !== undefined) addTo(printsBy, key, print)
  }
  return (session) =>
    printsBy.size > 0 &&
    [hashIn(session.sessionId), openingOf(session)]
      .flatMap((key) => printsBy.get(key) ?? [])
      .some((print) => fits(session, print))
}
