import { spawn } from "node:child_process"
import * as Effect from "effect/Effect"
import { setting } from "#ingest/internal/home"

const LAUNCHERS: Partial<Record<NodeJS.Platform, ReadonlyArray<string>>> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
}

/** Whether it ended well. It may be the browser itself, so it is detached, and Ctrl-C leaves it running. */
const launch = ([program = "", ...args]: ReadonlyArray<string>): Effect.Effect<boolean> =>
  Effect.callback((resume) => {
    const child = spawn(program, args, { detached: true, stdio: "ignore" })
    child.on("error", () => resume(Effect.succeed(false)))
    child.on("exit", (code) => resume(Effect.succeed(code === 0)))
    child.unref()
  })

/** Opens a link with the program that `$BROWSER` names, else with the system's launcher. False if that failed. */
export const openInBrowser = Effect.fnUntraced(function* (url: string) {
  // Any text will do for this setting, so reading it cannot fail.
  const chosen = yield* Effect.orDie(setting("BROWSER"))
  const launcher = chosen === undefined ? (LAUNCHERS[process.platform] ?? ["xdg-open"]) : [chosen]
  return yield* launch([...launcher, url])
})
