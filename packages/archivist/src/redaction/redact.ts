// secretlint's preset is only the tests' oracle: it is asynchronous, obeys a "secretlint-disable" in the text,
// and is slower on many short texts (see test/bench/redaction.bench.mjs).
import type { Conversation, Turn } from "forkleaf/core"
import { loginPasswords, optionPasswords } from "./commands.ts"
import type { Finder } from "./Finder.ts"
import { headerFields } from "./headers.ts"
import { secretsInOtherLanguages } from "./languages.ts"
import { namedSecrets } from "./named.ts"
import { privateKeys, providerTokens, urlPasswords, urlTokens } from "./shapes.ts"

/** In this order, so that a secret which holds another is replaced whole. */
const finders: ReadonlyArray<readonly [find: Finder, marker: string]> = [
  [privateKeys, "[REDACTED private key]"],
  [urlPasswords, "[REDACTED password]"],
  [loginPasswords, "[REDACTED password]"],
  [optionPasswords, "[REDACTED password]"],
  [headerFields, "[REDACTED token]"],
  [namedSecrets, "[REDACTED token]"],
  [secretsInOtherLanguages, "[REDACTED token]"],
  [urlTokens, "[REDACTED token]"],
  [providerTokens, "[REDACTED token]"],
]

interface Redacted {
  readonly text: string
  readonly redacted: number
}

const replaceFound = ({ text, redacted }: Redacted, find: Finder, marker: string): Redacted => {
  const kept: Array<string> = []
  let readUpTo = 0
  for (const { start, end } of find(text)) {
    kept.push(text.slice(readUpTo, start))
    readUpTo = end
  }
  if (kept.length === 0) return { text, redacted }
  return { text: [...kept, text.slice(readUpTo)].join(marker), redacted: redacted + kept.length }
}

/** Real texts need two or three. The limit keeps the time linear for one that is built to need ever more. */
const MAX_ROUNDS = 8

/** `text` with a marker such as `[REDACTED token]` in place of each secret, and how many there were. */
const redactText = (text: string): Redacted => {
  let result: Redacted = { text, redacted: 0 }
  // A secret that was glued to another shows only once that one is gone.
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const foundSoFar = result.redacted
    for (const [find, marker] of finders) result = replaceFound(result, find, marker)
    if (result.redacted === foundSoFar) break
  }
  return result
}

/** Redacts one text after another, and keeps the count. */
const makeRedactor = (): { readonly redact: (text: string) => string; readonly count: () => number } => {
  let count = 0
  const redact = (text: string): string => {
    const result = redactText(text)
    count += result.redacted
    return result.text
  }
  return { redact, count: () => count }
}

/** Replaces keys, tokens and passwords with a marker such as `[REDACTED token]`, and counts them. Idempotent. */
export const redactSecrets = (
  turns: ReadonlyArray<Turn>,
): { readonly turns: ReadonlyArray<Turn>; readonly redacted: number } => {
  const { redact, count } = makeRedactor()
  const safeTurns = turns.map((turn) => ({
    ...turn,
    content: redact(turn.content),
    ...(turn.toolCallsJson === undefined ? {} : { toolCallsJson: redact(turn.toolCallsJson) }),
  }))
  return { turns: safeTurns, redacted: count() }
}

type Session = Pick<Conversation, "turns" | "title" | "footprint">

/** The same for all the words of a session: its turns, its title and its footprint. */
export const redactSession = <A extends Session>(session: A): { readonly session: A; readonly redacted: number } => {
  const { turns, redacted } = redactSecrets(session.turns)
  const { redact, count } = makeRedactor()
  const title = session.title && redact(session.title)
  const footprint = session.footprint && {
    ...session.footprint,
    files: session.footprint.files.map(redact),
    commands: session.footprint.commands.map(redact),
    ...(session.footprint.errors !== undefined && { errors: session.footprint.errors.map(redact) }),
    ...(session.footprint.branch !== undefined && { branch: redact(session.footprint.branch) }),
  }
  const safe = { ...session, turns, ...(title && { title }), ...(footprint && { footprint }) }
  return { session: safe, redacted: redacted + count() }
}
