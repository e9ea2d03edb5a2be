import * as Effect from "effect/Effect"
import type { IngestReport, InputError } from "forkleaf/ingest"
import type { Dropped } from "forkleaf/transcripts"
import { AlreadyReported } from "../failure.ts"
import type { Globals } from "../globals.ts"
import { bold, dim, note, oneLine, plural, printResult } from "../output.ts"

const droppedNouns: Readonly<Record<keyof Dropped, string>> = {
  toolCalls: "tool call",
  toolResults: "tool result",
  reasoning: "reasoning block",
  injected: "injected text",
  attachments: "attachment",
  rewound: "rewound turn",
  other: "other record",
}

const droppedKinds = Object.keys(droppedNouns) as ReadonlyArray<keyof Dropped>

const conversationCount = ({ statuses }: IngestReport): number =>
  Object.values(statuses).reduce((sum, count) => sum + count, 0)

const maxSkippedShown = 5

const summaryLines = (report: IngestReport): ReadonlyArray<string> => {
  const { statuses, dropped, redacted, excluded, skipped, failures } = report
  const byStatus = Object.entries(statuses).flatMap(([status, count]) => (count > 0 ? `${count} ${status}` : []))
  const byKind = droppedKinds.flatMap((kind) => (dropped[kind] > 0 ? plural(dropped[kind], droppedNouns[kind]) : []))
  const total = bold(plural(conversationCount(report), "conversation"))
  return [
    byStatus.length > 0 ? `${total}: ${byStatus.join(", ")}` : total,
    byKind.length > 0 ? `Dropped ${byKind.join(", ")}` : [],
    redacted > 0 ? `Redacted ${plural(redacted, "secret")}` : [],
    excluded > 0 ? `Left out ${plural(excluded, "conversation")}, as "forkleaf exclude" says` : [],
    skipped.length > 0 ? `Skipped ${plural(skipped.length, "file")}` : [],
    skipped.slice(0, maxSkippedShown).map(({ path, reason }) => dim(`  ${oneLine(`${path}: ${reason}`)}`)),
    skipped.length > maxSkippedShown ? dim(`  and ${skipped.length - maxSkippedShown} more, which --json lists`) : [],
    failures.length > 0 ? `Failed to read ${plural(failures.length, "file")}` : [],
  ].flat()
}

const summaryJson = ({ statuses, redacted, excluded, dropped, skipped, failures }: IngestReport): object => ({
  ...statuses,
  excluded,
  redacted,
  skipped: skipped.length,
  failed: failures.length,
  dropped,
  skippedFiles: skipped,
  failures: failures.map(({ path, error: { _tag, message } }) => ({ path, error: { _tag, message } })),
})

/** Prints the report, with `extra` fields in its JSON, and each failure on stderr. Any failure makes the exit code 1. */
export const printReport = Effect.fnUntraced(function* (
  report: IngestReport,
  extra: object = {},
): Effect.fn.Return<void, AlreadyReported, Globals> {
  yield* printResult({ ...summaryJson(report), ...extra }, () => summaryLines(report))
  for (const { error } of report.failures) yield* note(`forkleaf: ${error.message}`)
  if (report.failures.length > 0) return yield* new AlreadyReported()
})

/** The failure of a run that was given one input and got nothing from it. A summary would only repeat it. */
export const soleFailureOf = (report: IngestReport): InputError | undefined => {
  const [failure, ...others] = report.failures
  const isAllThereWas =
    others.length === 0 && report.skipped.length === 0 && conversationCount(report) + report.excluded === 0
  return failure?.isNamed && isAllThereWas ? failure.error : undefined
}
