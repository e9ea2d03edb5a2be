// Shell commands are judged here by how they look. None is ever parsed in full, or run.

const maxCommandLength = 2000

/** One word as a shell sees it, so a quoted text is one word, and the spaces after it. */
const shellWord = /(?:[^\s"'\\]|\\.|"(?:[^"\\]|\\.)*"|'[^']*')+\s+/gy

/** As many whole words of a line as fit. Redaction comes later, and would not know half a secret. */
export const firstWords = (line: string, length: number): string =>
  line.length <= length ? line : (line.slice(0, length).match(shellWord) ?? []).join("").trimEnd()

/**
 * A long command's first lines, or the first words of its first line. Redaction looks at what follows a value, so the
 * mark for the cut stands on a line of its own.
 */
export const shortened = (command: string): string => {
  if (command.length <= maxCommandLength) return command
  const start = command.slice(0, maxCommandLength)
  const lastLineEnd = start.lastIndexOf("\n")
  const kept = lastLineEnd < 0 ? firstWords(command, maxCommandLength) : start.slice(0, lastLineEnd)
  // Through a buffer, since a slice would keep the whole of a huge command in memory.
  return Buffer.from(`${kept.trimEnd()}\n…`).toString()
}

/** The simple commands in a list or a pipeline. */
export const stepsOf = (command: string): ReadonlyArray<string> =>
  command
    .replace(/"[^"]*"|'[^']*'/g, '""')
    .split(/&&|[|;\n]/)
    .map((step) => step.trim())
    .filter((step) => step !== "" && !step.startsWith("#"))

const lookingProgram = /^(?:cd|ls|pwd|cat|head|tail|less|grep|rg|find|wc|sort|uniq|echo|jq|which|true|sed -n)(?:\s|$)/
const lookingGit = /^git(?: -C \S+| --no-pager)* (?:status|log|show|diff|blame|grep|reflog|rev-parse)(?:\s|$)/

const isLooking = (step: string): boolean => lookingProgram.test(step) || lookingGit.test(step)

/** Whether a command only reads and prints, as `cat notes.md | head` and `git log` do. */
export const onlyLooks = (command: string): boolean => stepsOf(command).every(isLooking)

/** The program and its subcommand, such as `go test`. All commands that only look are of one kind. */
const kindOf = (command: string): string => {
  const step = stepsOf(command).find((each) => !isLooking(each)) ?? ""
  return /^(?:\w+=\S* +)*(\S*(?: [a-z][a-z-]*(?= |$))?)/.exec(step)?.[1] ?? ""
}

/**
 * At most `count` of the commands, in their order. Each kind keeps its first command before any keeps its second, so
 * a session's one `terraform apply` outlasts its hundreds of test runs.
 */
export const mostVaried = (commands: ReadonlyArray<string>, count: number): ReadonlyArray<string> => {
  if (commands.length <= count) return commands
  const countByKind = new Map<string, number>()
  const ranked = commands.map((command) => {
    const kind = kindOf(command)
    const rank = countByKind.get(kind) ?? 0
    countByKind.set(kind, rank + 1)
    return { command, rank }
  })
  const best = ranked.toSorted((a, b) => a.rank - b.rank).slice(0, count)
  const kept = new Set(best.map(({ command }) => command))
  return commands.filter((command) => kept.has(command))
}
