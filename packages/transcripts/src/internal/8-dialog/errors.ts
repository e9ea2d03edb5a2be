// The lines of a command's output that say what went wrong. They are the only output that is ever kept.
import { stripVTControlCharacters } from "node:util"
import { firstWords, onlyLooks } from "./commands.ts"

const maxErrorLength = 300
const maxErrors = 200
/** Of a long output only the two ends are read: tools report as they go, or sum up at the end. */
const charactersRead = 8000
const maxLineLength = 2000

const anyOf = (...patterns: ReadonlyArray<RegExp>): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"))

/** Such a line tells of a failure even if the exit code does not, as after a pipe. */
const reportsFailure = anyOf(
  // A compiler or a linter names a place. `grep -n` gives no column, and no space.
  /^\S+\.\w+(?::\d+:\d+:|\(\d+,\d+\):|:\d+:\d+ -) \S|^\S+\.\w+:\d+: (?:fatal )?error\b|^\d+:\d+ +error /,
  /^(?:[\w./-]+: )?(?:[Ee]rror|ERROR|[Ff]atal|FATAL|panic)(?:\[\w+\]| [A-Z]+\d+)?: +\S|^\[(?:ERROR|FATAL)\] +\S/,
  /^(?:E +|Caused by: |Uncaught |Exception in thread "[^"]*" )?(?:[\w$]+\.)*\w+(?:Error|Exception)(?: \[\w+\])?: \S/,
  /^(?:--- FAIL:|FAIL |FAILED |not ok \d|[✗✖×●] \S+ |CONFLICT \(|npm (?:ERR!|error) \S|thread '.*' .*panicked at)/,
  /^[^\s:]+(?::[^:]+){0,3}: (?:[Cc]ommand not found|[Nn]o such file or directory|[Pp]ermission denied|no matches found)/,
  /^(?:Segmentation fault|make(?:\[\d+\])?: \*\*\*)/,
)

/** One quick look spares most outputs the reading line by line. */
const mayReportFailure =
  /rror|ERR|atal|FATAL|FAIL|panic|xception|CONFLICT|not ok|found|such file|denied|fault|\*\*\*|[✗✖×●]|\d[:,]\d+(?:\)?:| -) /

/** In the output of a command that did fail, such a line is likely to say why. */
const speaksOfFailure =
  /\b(?:errors?|fail(?:s|ed|ure)?|cannot|can't|could not|unable|invalid|unknown|denied|refused|rejected|missing|not found|timed out|expected|undefined)\b|^\S+\.\w+:\d+: /i

/** What an app, a task runner or a container puts before each line: `[lint] `, `web-1 | `, a time. */
const label = /^(?:\[[\w:. -]+\] |[\w.-]+ +\| |\d{4}-\d\d-\d\dT[\d:.]+Z? )/

const withoutLabel = (line: string): string => {
  const rest = line.replace(label, "")
  return rest !== line && reportsFailure.test(rest) ? rest : line
}

/** These say only that something failed. */
const saysNothing =
  /^(?:(?:Error: )?(?:Exit code|exit status|(?:Process|Command) (?:exited|failed) with(?: exit)? code):? \d+\W*|FAIL(?:\t.*)?)$/i

/** A line of words, which no key or dump of data is. */
const isProse = (line: string): boolean => /\p{L}{2} +\S+ +\p{L}{2}/u.test(line)

const linesOf = (output: string): ReadonlyArray<string> => {
  const isLong = output.length > 2 * charactersRead
  // A line that was cut may hold half a secret, which redaction would not know.
  const start = isLong ? output.slice(0, output.lastIndexOf("\n", charactersRead) + 1) : output
  const end = isLong ? output.slice(-charactersRead).replace(/^.*/, "") : ""
  const text = start + end
  const lines = (text.includes("\u001b") ? stripVTControlCharacters(text) : text).split(/[\r\n]/)
  return lines.map((line) => line.trim()).filter((line) => line.length <= maxLineLength && !saysNothing.test(line))
}

/** The lines that tell most, best first. */
const tellingLines = (command: string, output: string, hasFailed: boolean): ReadonlyArray<string> => {
  if (!hasFailed && !mayReportFailure.test(output.slice(0, charactersRead) + output.slice(-charactersRead))) return []
  // What such a command prints is a file's text, whatever that speaks of.
  const looks = command !== "" && onlyLooks(command)
  if (looks && !hasFailed) return []
  const lines = linesOf(output).map(withoutLabel)
  const reports = lines.filter((line) => reportsFailure.test(line))
  if (looks || (reports.length === 0 && !hasFailed)) return reports
  const telling = [...reports, ...lines.filter((line) => speaksOfFailure.test(line) && line.includes(" "))]
  return telling.length > 0 ? telling : lines.filter(isProse).slice(-1)
}

/** The apostrophe of "can't" opens no quotation. */
const startOf = (line: string): string =>
  line.slice(0, firstWords(line.replace(/(?<=[a-z])'(?=[st]\b)/g, "_"), maxErrorLength).length)

const withoutFolder = (line: string): string => line.replace(/^[^\s"']*[/\\](?=[\w.-]+[:(]\d)/, "")

/** The errors of one session. A line is kept once, so a command that is run again shows its next ones. */
export class Errors {
  readonly all: Array<string> = []
  private readonly seen = new Set<string>()

  add(command: string, output: string, hasFailed: boolean): void {
    if (output === "" || this.all.length === maxErrors) return
    let text = ""
    for (const line of tellingLines(command, output, hasFailed)) {
      const anywhere = withoutFolder(line).replace(/\b\d[\d.]*/g, "0")
      // After the first line, a file's name is enough, and leaves room for more.
      const longer = text === "" ? startOf(line) : `${text}\n${withoutFolder(line)}`
      if (this.seen.has(anywhere) || longer.length > maxErrorLength) continue
      // Through a buffer, since a slice would keep the whole of the output in memory.
      this.seen.add(Buffer.from(anywhere).toString())
      text = longer
    }
    if (text !== "") this.all.push(Buffer.from(text).toString())
  }
}
