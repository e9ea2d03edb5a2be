import * as Effect from "effect/Effect"
import { type Globals, Json } from "./globals.ts"
import { isTerminal, write } from "./stdout.ts"

export { write }

// oxlint-disable-next-line no-control-regex -- these are the characters that a terminal would obey
const controls = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g

const escapeControls = (text: string): string =>
  text.replace(controls, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`)

/** Stored text, made safe for a terminal. Every piece of it must pass through here or `oneLine`. */
export const printable = (text: string): string => escapeControls(text.replaceAll("\r\n", "\n"))

export const oneLine = (text: string): string => printable(text.replace(/\s+/g, " ").trim())

/** `JSON.stringify` alone lets C1 controls through. */
export const jsonText = (value: unknown): string => escapeControls(JSON.stringify(value))

export const jsonLine = (value: unknown): string => `${jsonText(value)}\n`

const style =
  (on: number, off: number) =>
  (text: string): string =>
    // `hasColors` heeds NO_COLOR and TERM.
    isTerminal() && process.stdout.hasColors() ? `\u001b[${on}m${text}\u001b[${off}m` : text

export const bold = style(1, 22)
export const dim = style(2, 22)
export const accent = style(33, 39)

export const plural = (count: number, noun: string, nouns = `${noun}s`): string =>
  `${count} ${count === 1 ? noun : nouns}`

/** One line on stderr. */
export const note = (message: string): Effect.Effect<void> =>
  Effect.callback((resume) => void process.stderr.write(`${printable(message)}\n`, () => resume(Effect.void)))

export const warn = (message: string): Effect.Effect<void> => note(`warning: ${message}`)

const endEachLine = (lines: ReadonlyArray<string>): string => lines.map((line) => `${line}\n`).join("")

/** Prints a command's result: `json` under `--json`, otherwise the lines of `text`, which must be printable. */
export const printResult = (json: unknown, text: () => ReadonlyArray<string>): Effect.Effect<void, never, Globals> =>
  Json.use((asJson) => write(asJson ? jsonLine(json) : endEachLine(text())))
