// What a name says about the value that follows it.
import { wordSet, wordsOf } from "./Finder.ts"

/**
 * How strongly the text before a value suggests a secret. The weaker it is, the more the value must look like one.
 * - `certain`: any value, as after `DB_PASSWORD=`.
 * - `likely`: one that mixes letters with digits or symbols, as after `token:`.
 * - `possible`: only one that looks generated, as after `key:`.
 * - `remote`: only one that looks generated and is no hash, as after `cache_key:`.
 */
export type Suspicion = "certain" | "likely" | "possible" | "remote"

/** Every name that can raise a suspicion has one of these in it. */
export const telltale = /key|token|secret|pass|pw|auth|bearer|cookie|credential|\bsig\b|_pat\b/gi

const password = /(?:password|passwd|passphrase|passcode|pass|pwd|secret)$|^pw$/
const keyOrToken = /(?:key|token)$/
const mayHoldSecret = /^(?:(?:key|token|secret|password|credential|cookie)s?|auth|sig|pat)$/

/** `API_KEY_PROD` and `SECRET_KEY_BASE` are keys still. */
const variant = /^(?:\d+|v|b|base|hex|value|data|prod|production|staging|dev|test|live|old|new|confirm|confirmation)$/

const lookAlikes = wordSet(`
  monkey donkey turkey hockey jockey whiskey hotkey turnkey
  bypass compass encompass surpass overpass underpass trespass oldpwd getpass askpass minipass`)

/** Before "key" or "token", these say that it grants access. */
const granting = wordSet(`
  api access account admin app auth bearer bot client decryption deploy encryption licence license master oauth
  private refresh secret service signing subscription`)

/** Before "key" or "token", these say that anyone may have it. */
const published = wordSet("public pub publishable site")

/** Before "key", "token" or "pass", these suggest another sense of the word. */
const harmless = wordSet(`
  primary foreign unique sort partition row object cache idempotency dedup host gpg
  page continuation cancellation design first second last next single render no ask`)

/** Before "password" or "secret", these make it the name of a label, a switch or an error. */
const aboutPassword = wordSet("forgot show hide change enter invalid missing existing has no ask")

/** After a telltale word, these say that the value only describes the secret, as in `KEY_ID`. */
const describing = wordSet(`
  id ids name type hash sha digest fingerprint checksum commit file path dir url uri arn address prefix algorithm`)

/** `API_KEY`, as against `apiKey`: the name of an environment variable or a constant. */
export const isUpperCase = (name: string): boolean => name === name.toUpperCase()

/** What a value is suspected of after this name, if anything. The word before it counts too, as in `API key`. */
export const suspicionOf = (name: string, wordBefore = ""): Suspicion | undefined => {
  const words = wordsOf(name)
  const lastAt = words.findLastIndex((word) => !variant.test(word))
  const last = words[lastAt] ?? ""
  const previous = words[lastAt - 1] ?? wordBefore.toLowerCase()

  if (lookAlikes.has(last) || describing.has(last)) return undefined
  if (last === "pass" && harmless.has(previous)) return "remote"
  if (password.test(last)) return aboutPassword.has(previous) ? "remote" : "certain"
  if (last === "authorization") return "certain"
  if (last === "bearer") return "likely"
  if (!keyOrToken.test(last)) return words.some((word) => mayHoldSecret.test(word)) ? "possible" : undefined

  // In `apikey`, the qualifier is a part of the last word.
  const qualifier = last.replace(keyOrToken, "") || previous
  if (published.has(qualifier)) return undefined
  if (harmless.has(qualifier)) return "remote"
  if (granting.has(qualifier)) return "certain"
  return last.endsWith("token") || isUpperCase(name) ? "likely" : "possible"
}
