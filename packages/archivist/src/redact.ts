// secretlint's preset is only the tests' oracle: it is asynchronous, obeys a "secretlint-disable" in the text,
// and is slower on many short texts (see test/bench/redaction.bench.mjs).
import type { Conversation, Turn } from "forkleaf/core"
import { loginPasswords, optionPasswords } from "./internal/secrets/commands.ts"
import type { Finder } from "./internal/secrets/Finder.ts"
import { headerFields } from "./internal/secrets/headers.ts"
import { secretsInOtherLanguages } from "./internal/secrets/languages.ts"
import { namedSecrets } from "./internal/secrets/named.ts"
import { privateKeys, providerTokens, urlPasswords, urlTokens } from "./internal/secrets/shapes.ts"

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

type Details = Pick<Conversation, "title" | "footprint">

/** The same for a session's title, and for the paths, commands and branch in its footprint. */
export const redactDetails = ({ title, footprint }: Details): Details & { readonly redacted: number } => {
  const { redact, count } = makeRedactor()
  const safeFootprint = footprint && {
    ...footprint,
    files: footprint.files.map(redact),
    commands: footprint.commands.map(redact),
    ...(footprint.branch !== undefined && { branch: redact(footprint.branch) }),
  }
  const safeTitle = title && redact(title)
  return { title: safeTitle, footprint: safeFootprint, redacted: count() }
}
