// Beside a tool's result, Claude Code logs a report for its own screen. That of a file tool is a copy of the whole
// file, which is a fifth of a typical session. Quotes in JSON strings are escaped, so these bytes can only be keys.
const reportKey = Buffer.from(',"toolUseResult":')
const nextKey = Buffer.from(',"sourceToolAssistantUUID":')

/** The reports of editing, reading, writing and searching. Other tools' reports may hold words or commits. */
const fileReport = /^\{"(?:filePath":"[^"]*","(?:oldString|edits)"|type":"(?:text|image|pdf|create|update)"|mode":)/

/** A shorter line is parsed sooner than it is searched. */
const minLineBytes = 2048
/** Room for a path at the report's start, and for the fields after its end. */
const edgeBytes = 600

/** A line without the copy of a file that it holds. The tool's result, as the model saw it, stays. */
export const withoutFileCopy = (line: Buffer): Buffer => {
  const end = line.length < minLineBytes ? -1 : line.indexOf(nextKey, -edgeBytes)
  const start = end < 0 ? -1 : line.lastIndexOf(reportKey, end)
  if (start < 0) return line
  const opening = line.toString("latin1", start + reportKey.length, start + edgeBytes)
  return fileReport.test(opening) ? Buffer.concat([line.subarray(0, start), line.subarray(end)]) : line
}
