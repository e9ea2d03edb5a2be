import * as Flag from "effect/cli/Flag"
import * as Option from "effect/Option"
import type { Archivable } from "forkleaf/ingest"
import { formatNames } from "forkleaf/transcripts"
import { stdin } from "../stdin.ts"

export const formatFlag = Flag.Literals("format", formatNames).pipe(
  Flag.withMetavar("FORMAT"),
  Flag.withDescription("Read only this format (default: told from the content)"),
  Flag.optional,
  Flag.map(Option.getOrUndefined),
)

const standardInput = { name: "stdin", bytes: stdin }

/** What a path on the command line stands for. */
export const inputAt = (path: string): Archivable => (path === "-" ? standardInput : path)

/** How messages call it. */
export const nameOfInput = (path: string): string => (path === "-" ? standardInput.name : path)
