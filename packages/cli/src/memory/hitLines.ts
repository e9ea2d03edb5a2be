import type { SearchHit } from "forkleaf/memory-tree"
import { accent, bold, dim, oneLine, printable } from "../output.ts"
import { isTerminal } from "../stdout.ts"
import { dayOf, projectLabels, shellWord, shortId } from "./render.ts"
import { columns, fit, lineSpans, widthOf } from "./width.ts"

type Span = readonly [start: number, end: number]
type ToRun = (name: string, id: string, flags?: string) => string

/** Who spoke and the passage, as one printable line, and where its highlights are in that. */
const flattened = ({ role, passage, highlights }: SearchHit): { text: string; marks: ReadonlyArray<Span> } => {
  const flat = (from: number, to?: number): string => printable(passage.slice(from, to).replace(/\s+/g, " "))
  const marks: Array<Span> = []
  let text = `${oneLine(role)}: `
  let readUpTo = passage.length - passage.trimStart().length
  for (const [from, to] of highlights) {
    text += flat(readUpTo, from)
    marks.push([text.length, text.length + flat(from, to).length])
    text += flat(from, to)
    readUpTo = to
  }
  return { text: (text + flat(readUpTo)).trimEnd(), marks }
}

const marked = (text: string, marks: ReadonlyArray<Span>, [start, end]: Span): string => {
  let line = ""
  let readUpTo = start
  for (const [from, to] of marks.filter(([from, to]) => from < end && to > start)) {
    const markStart = Math.max(from, start)
    line += text.slice(readUpTo, markStart)
    readUpTo = Math.min(to, end)
    line += accent(bold(text.slice(markStart, readUpTo)))
  }
  return line + text.slice(readUpTo, end)
}

/** The flags of `show` that lead to the hit: its turn and neighbours, or the entry of the footprint. */
const whereIs = ({ role, turn, passage, highlights: [first] }: SearchHit): string => {
  const isInFootprint = ["file", "command", "error", "commit", "branch"].includes(role) && first !== undefined
  return isInFootprint ? `--grep=${shellWord(passage.slice(...first))}` : `--turns ${Math.max(1, turn - 1)}-${turn + 1}`
}

/** A hit: its title, its passage, and the command that shows more. */
const linesOf = (hit: SearchHit, project: string, toRun: ToRun): ReadonlyArray<string> => {
  const allFacts = [dayOf(hit.timestamp), hit.weak ? "weak match" : "", oneLine(project)]
  const facts = fit(allFacts.filter(Boolean).join("  "), Math.floor(columns() / 2))
  const { text, marks } = flattened(hit)
  return [
    `${bold(fit(oneLine(hit.title), columns() - widthOf(facts) - 2))}  ${dim(facts)}`,
    ...lineSpans(text, columns() - 2).map((span) => `  ${marked(text, marks, span)}`),
    `  ${dim(toRun("show", shortId(hit.sessionId), whereIs(hit)))}`,
  ]
}

/** The hits, with an empty line between them. On a terminal a project's whole name would be cut, and lose its end. */
export const hitLines = (hits: ReadonlyArray<SearchHit>, toRun: ToRun): ReadonlyArray<string> => {
  const labels = projectLabels(hits.map(({ project }) => project))
  const projectOf = ({ project }: SearchHit): string => (isTerminal() ? labels.get(project) : project) ?? ""
  return hits.flatMap((hit) => ["", ...linesOf(hit, projectOf(hit), toRun)]).slice(1)
}
