// Whether a value looks enough like a secret, given how much it is suspected.
import { anyOf, wordsOf } from "./Finder.ts"
import type { Suspicion } from "./names.ts"
import { isStandIn } from "./standIns.ts"

/** A UUID, which is more often an id than a secret. */
export const uuid = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i

const switches = /[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z][a-z]?[A-Z\d])/g

const isPronounceable = (word: string): boolean =>
  word.length > 2 && /[aeiouy]/.test(word) && !/[^aeiouy]{5}/.test(word)

/** Generated text keeps switching between letters, digits and cases, or has few letters that form words. */
export const looksGenerated = (value: string): boolean => {
  if (value.length < 12 || /\s/.test(value) || uuid.test(value)) return false
  if ((value.slice(0, 64).match(switches)?.length ?? 0) >= 4) return true
  const words = wordsOf(value).filter((word) => /[a-z]/.test(word))
  const letters = words.join("").length
  const hasFewWords = letters >= 14 && words.filter(isPronounceable).join("").length < letters / 2
  const hasTinyWords = letters >= 20 && letters < words.length * 3
  return hasFewWords || hasTinyWords
}

/** What has digits or symbols and is no password. */
const technicalTerm = anyOf(
  [
    /(?<![a-z])(?:base|sha|md|utf|aes|rsa|[hre]s|ed|pkcs|pbkdf|argon|oauth|rfc|u?int|[eksvx])[-#]?\d+/, // base64, v2
    /^\(?[\d.]+-?(?:bits?|bytes?|m?s)$/, // 256-bit, 0.5s
    /^#[\da-f]{6}$/, // a colour
    /@[a-z-]+\.[a-z]{2}/, // an address
  ],
  "gi",
)
const mixedCharacters = /[a-z]\d|\d[a-z]|[a-z][!@#$%^&*]+[a-z\d]|[a-z][-_]\d{4}/i

/** `hunter2` and `p@ssword`, as against a word, a number or a slug such as `step-2`. */
export const mixesCharacters = (value: string): boolean => mixedCharacters.test(value.replace(technicalTerm, ""))

const looksChosen = (value: string): boolean => /^\S{6,}$/.test(value) && mixesCharacters(value)

/** Anything but a flag such as `1` or `on`, a version, or bare punctuation. */
const couldBePassword = (value: string): boolean => value.length >= 3 && /\p{L}|\d{3}/u.test(value)

const looksSecret: Record<Suspicion, (value: string) => boolean> = {
  certain: couldBePassword,
  likely: (value) => looksChosen(value) || looksGenerated(value),
  possible: looksGenerated,
  remote: (value) => looksGenerated(value) && !/^[\da-f]+$/i.test(value),
}

/** Whether a value that is under this suspicion is a secret. */
export const isSecret = (value: string, suspicion: Suspicion): boolean =>
  looksSecret[suspicion](value) && !isStandIn(value)
