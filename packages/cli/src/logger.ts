import * as Cause from "effect/Cause"
import type * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import { printable } from "./output.ts"

const plainLogger = Logger.make(({ logLevel, message, cause }) => {
  const label = logLevel === "Warn" ? "warning" : logLevel.toLowerCase()
  const reasons = Cause.prettyErrors(cause).map((error) => error.message)
  const words = [message, reasons].flat().join(" ")
  process.stderr.write(`${label}: ${printable(words)}\n`)
})

/** What the library logs is printed like the command's own warnings. It goes to stderr, since MCP speaks on stdout. */
export const loggerLayer: Layer.Layer<never> = Logger.layer([plainLogger])
