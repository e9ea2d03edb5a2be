// The user's folders. The command finds its memory by the same rules.
import { homedir } from "node:os"
import { isAbsolute, join, resolve } from "node:path"
import * as Config from "effect/Config"
import * as ConfigProvider from "effect/ConfigProvider"
import * as Effect from "effect/Effect"

const homeVariable = process.platform === "win32" ? "USERPROFILE" : "HOME"

/** An environment variable. An empty one counts as not set. */
export const setting = (variable: string): Config.Config<string | undefined> =>
  Config.String(variable).pipe(Config.withDefault(undefined))

/** Puts the home folder in place of a leading `~`, since settings files and hooks pass paths on without a shell. */
export const expandHome = Effect.fnUntraced(function* (path: string) {
  if (!/^~(?:[/\\]|$)/.test(path)) return path
  return join((yield* setting(homeVariable)) ?? homedir(), path.slice(2))
})

/** The absolute path that an environment variable names, or `usual` if it is not set. Both may start with `~`. */
export const folderSetting = Effect.fnUntraced(function* (variable: string, usual: string) {
  return resolve(yield* expandHome((yield* setting(variable)) ?? usual))
})

/** The same for one of the XDG variables, whose specification says to ignore a relative path. */
const xdgFolder = Effect.fnUntraced(function* (variable: string, usual: string) {
  const folder = yield* setting(variable)
  return folder !== undefined && isAbsolute(folder) ? folder : yield* expandHome(usual)
})

/** Where programs keep their data. */
export const dataHome: Effect.Effect<string, Config.ConfigError> = xdgFolder("XDG_DATA_HOME", "~/.local/share")

/** Where programs keep their settings, on Linux. */
export const configHome: Effect.Effect<string, Config.ConfigError> = xdgFolder("XDG_CONFIG_HOME", "~/.config")

/** Runs an effect as if this home folder were all that the environment had. */
export const withOnlyHome = <A, E>(effect: Effect.Effect<A, E>, home: string): Effect.Effect<A, E> =>
  Effect.provideService(effect, ConfigProvider.ConfigProvider, ConfigProvider.fromEnvRecord({ [homeVariable]: home }))
