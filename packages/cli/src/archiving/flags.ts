import type { IngestOptions } from "forkleaf/ingest"
import { switchFlag } from "../flags.ts"

/** What is kept of a conversation. Every command that reads transcripts has these. */
export const keepingFlags = {
  noRedact: switchFlag("no-redact", "Keep keys, tokens and passwords as they are"),
  noFootprint: switchFlag("no-footprint", "Leave out the files, commands, errors and commits of each session"),
}

export const optionsOf = (flags: { readonly noRedact: boolean; readonly noFootprint: boolean }): IngestOptions => ({
  redact: !flags.noRedact,
  keepFootprint: !flags.noFootprint,
})
