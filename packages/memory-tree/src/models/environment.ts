import { homedir } from "node:os"
import { isAbsolute, join } from "node:path"
import * as Config from "effect/Config"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"

/** A variable without the spaces around it. One that is empty counts as not set. */
export const setting = (name: string): Effect.Effect<string | undefined> =>
  Config.String(name).pipe(
    Effect.map((value) => value.trim() || undefined),
    Effect.orElseSucceed(() => undefined),
  )

/** Where models are kept, and where the runtime may be installed. */
export const cacheFolder: Effect.Effect<string> = Effect.map(setting("XDG_CACHE_HOME"), (folder = "") =>
  // The XDG specification says to ignore a relative path.
  join(isAbsolute(folder) ? folder : join(homedir(), ".cache"), "forkleaf"),
)

const isPlainHttpUrl = (text: string): boolean => URL.canParse(text) && /^https?:\/\/[^@/]+(?:\/|$)/i.test(text)

/** A server's address, with no slash at its end. The failure is a sentence for the user. */
export const urlSetting = Effect.fnUntraced(function* (name: string, example: string) {
  const url = yield* setting(name)
  if (url === undefined || isPlainHttpUrl(url)) return url?.replace(/\/+$/, "")
  return yield* Effect.fail(`${name} must be an http or https URL with no password, as in ${example}.`)
})

/** A key that can go in a header. One that cannot would be quoted in the error of `fetch`. */
export const keySetting = Effect.fnUntraced(function* (name: string) {
  const key = yield* setting(name)
  if (key === undefined || /^[ -~]+$/.test(key)) return key
  return yield* Effect.fail(`${name} has a character that no key has. Copy the key again.`)
})

/** A server's complaint, fit to print. Servers quote a key that they refuse, and may answer with a whole page. */
export const discreetly = (message: string, key: Redacted.Redacted | undefined): string => {
  const safe = key === undefined ? message : message.replaceAll(Redacted.value(key), "[REDACTED]")
  return safe.length > 800 ? `${safe.slice(0, 600)} … ${safe.slice(-150)}` : safe
}
