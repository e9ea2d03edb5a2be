// Who wrote each line of aider's history. The app marks a prompt with `####` and a notice of its own with `>`, and ends
// both in two spaces. A reply has no mark, an empty line on each side, and headings and quotes that are not escaped.

/** Lines in a row from one author, without their marks. A notice is the app's. */
export interface Block {
  readonly kind: "launch" | "prompt" | "notice" | "reply"
  readonly lines: Array<string>
}

/** The line that the app writes at each start, with the time. */
export const launchLine = /^# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\s*$/
const promptMark = /^####(?:\s|$)/
const noticeMark = /^>(?:\s|$)/
/** The first notice after a reply, in all but early versions. */
const tokenReport = /^> Tokens: [\d.,]+[kM]? sent/
const otherNoticeAfterReply = /^> (?:Applied edit to |Commit [\da-f]{7}|The LLM did not conform|litellm\.|\^C )/

const isBlank = (line = ""): boolean => line.trim() === ""
const isMarked = (line = ""): boolean => promptMark.test(line) || noticeMark.test(line)
const endsInTwoSpaces = (line: string): boolean => line.length - line.trimEnd().length >= 2

class History {
  private readonly lines: ReadonlyArray<string>
  /** Where an editor has trimmed the lines, the marks alone have to do. */
  private readonly isTrimmed: boolean
  /** For each line, whether the next that is surely the app's is a token report. */
  private readonly isBeforeReport: Array<boolean> = []

  constructor(lines: ReadonlyArray<string>) {
    this.lines = lines
    this.isTrimmed = !lines.some((line) => isMarked(line) && endsInTwoSpaces(line))
    let isReportNext = false
    for (const [place, line] of [...lines.entries()].reverse()) {
      if (this.isLandmark(place)) isReportNext = tokenReport.test(line)
      this.isBeforeReport.push(isReportNext)
    }
    this.isBeforeReport.reverse()
  }

  /** `author` wrote the last line that is not blank. */
  kindAt(place: number, author: Block["kind"]): Block["kind"] {
    const line = this.lines[place] ?? ""
    if (launchLine.test(line)) return "launch"
    if (tokenReport.test(line)) return "notice"
    if (promptMark.test(line)) return this.isPrompt(place, author) ? "prompt" : "reply"
    if (!noticeMark.test(line)) return "reply"
    if (author !== "reply") return this.hasEnding(line) || !isBlank(this.lines[place - 1]) ? "notice" : "reply"
    const isQuote = !this.isLandmark(place) && (this.isBeforeReport[place] || !this.hasEnding(line))
    return isQuote ? "reply" : "notice"
  }

  /**
   * The place after a notice. Of one over several lines, the app marks the first and ends the last. Code that it
   * quotes may have such endings too.
   */
  endOfNotice(start: number): number {
    const { lines } = this
    let closing: RegExp | undefined
    for (let place = start; place < lines.length; place++) {
      const line = lines[place] ?? ""
      if (place > start && this.isLandmark(place)) return place
      if (closing?.test(line)) closing = undefined
      else closing ??= closingOfCode(line)
      const isEnding = closing === undefined && this.hasEnding(line) && !isBlank(line)
      if (isEnding && (isBlank(lines[place + 1]) || isMarked(lines[place + 1]))) return place + 1
    }
    return lines.length
  }

  private hasEnding(line: string): boolean {
    return this.isTrimmed || endsInTwoSpaces(line)
  }

  private isPrompt(place: number, author: Block["kind"]): boolean {
    const [before, line = "", after] = [-1, 0, 1].map((offset) => this.lines[place + offset])
    if (!this.hasEnding(line)) return false
    if (author !== "reply") return true
    // Some models end their own lines in two spaces.
    const standsApart = isBlank(before) && (isBlank(after) || isMarked(after))
    return standsApart && !/^#### (?:\*\*|\d+\. )/.test(line)
  }

  /** Whether a line is surely not part of a reply, nor of a notice that began earlier. */
  private isLandmark(place: number): boolean {
    const line = this.lines[place] ?? ""
    if (promptMark.test(line)) return this.isPrompt(place, "reply")
    return launchLine.test(line) || tokenReport.test(line) || (otherNoticeAfterReply.test(line) && this.hasEnding(line))
  }
}

/** What closes the quoted code that a line opens, if it opens any. */
const closingOfCode = (line: string): RegExp | undefined => {
  if (/^<{5,9} SEARCH/.test(line)) return /^>{5,9} REPLACE/
  return line.startsWith("```") ? /^```/ : undefined
}

/** Cuts a history into its blocks. */
export const blocksOf = (lines: ReadonlyArray<string>): ReadonlyArray<Block> => {
  const history = new History(lines)
  const blocks: Array<Block> = []
  let author: Block["kind"] = "launch"

  for (let place = 0; place < lines.length;) {
    const line = lines[place] ?? ""
    const kind = history.kindAt(place, author)
    // Whose such a last line is shows only when more has been written.
    if (kind === "reply" && isMarked(line) && place === lines.length - 1) break
    const end = kind === "notice" ? history.endOfNotice(place) : place + 1
    const text = lines.slice(place, end).join("\n")
    const unmarked = kind === "reply" ? text : text.replace(kind === "prompt" ? promptMark : noticeMark, "").trimEnd()

    const block = blocks.at(-1)
    if (block?.kind === kind && kind !== "launch") block.lines.push(unmarked)
    else blocks.push({ kind, lines: [unmarked] })
    if (!isBlank(line)) author = kind
    place = end
  }
  return blocks
}
