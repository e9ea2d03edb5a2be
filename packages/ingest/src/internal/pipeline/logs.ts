import type { SourceLog } from "forkleaf/archivist"
import type { Found } from "../Input.ts"

/** The apps whose readers have changed, and whose files are logs although their records may have no times. */
const untimedLogs: ReadonlySet<string | undefined> = new Set(["aider", "cline", "cursor"])

/** What the memory needs to know of an app's log, to correct what earlier readers made of it. */
export const logOf = ({ conversation, recordTimes = [], dropped, formerSessionId }: Found): SourceLog | undefined => {
  if (dropped === undefined || (recordTimes.length === 0 && !untimedLogs.has(conversation.source))) return undefined
  // Few sessions are ever asked, so the times are not parsed before then.
  let times: ReadonlySet<number> | undefined
  return {
    hasRecordAt: (time) => (times ??= new Set(recordTimes.map((each) => Date.parse(each)))).has(time),
    hasRewinds: dropped.rewound > 0,
    formerSessionId,
  }
}
