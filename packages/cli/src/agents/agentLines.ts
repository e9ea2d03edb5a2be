// The agents as a table that reads at a glance: who, in what state, since when, what is not home, and the last word.
import * as DateTime from "effect/DateTime"
import type { AgentStatus } from "forkleaf/git-layer"
import { columns, fit, widthOf } from "../memory/width.ts"
import { accent, bold, dim, oneLine, plural } from "../output.ts"

const TEXT_WIDTH = 100
const GAP = "  "

const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
] as const

const ageOf = ({ state, run, updatedAt }: AgentStatus, now: number): string => {
  const ofRun = state === "failed" ? (run?.endedAt ?? run?.startedAt) : undefined
  const since = state === "running" && run?.endedAt === null ? run.startedAt : (ofRun ?? updatedAt)
  const seconds = Math.max(0, (now - DateTime.toEpochMillis(since)) / 1000)
  const [unit, length] = UNITS.find(([, size]) => seconds >= size) ?? ["s", 1]
  return `${Math.floor(seconds / length)}${unit}`
}

const notHome = ({ uncommitted, untransferred }: AgentStatus): string =>
  [
    ...(untransferred.length === 0 ? [] : [`${plural(untransferred.length, "file")} to transfer`]),
    ...(uncommitted.length === 0 ? [] : [`${uncommitted.length} uncommitted`]),
  ].join(", ")

const lastWordOf = ({ state, run, answer, goal }: AgentStatus): string =>
  oneLine(run?.failure ?? (state === "answered" ? answer : undefined) ?? goal)

const labelOf = ({ id, name, role }: AgentStatus): string =>
  oneLine(name ?? id) + (role === "worker" ? "" : ` (${oneLine(role ?? "no dispatch commit")})`)

/** Each agent with the lines that lead to it. One whose parent is gone is drawn as a root. */
const asTree = (all: ReadonlyArray<AgentStatus>): ReadonlyArray<readonly [margin: string, agent: AgentStatus]> => {
  const below = (parent: string, margin: string): ReturnType<typeof asTree> =>
    all
      .filter((agent) => agent.parent === parent)
      .flatMap((agent, index, { length }) => {
        const [branch, rest] = index === length - 1 ? ["└─ ", "   "] : ["├─ ", "│  "]
        return [[margin + branch, agent] as const, ...below(agent.id, margin + rest)]
      })
  const ids = new Set<string | null>(all.map(({ id }) => id))
  return all.filter(({ parent }) => !ids.has(parent)).flatMap((root) => [["", root] as const, ...below(root.id, "")])
}

export const agentLines = (all: ReadonlyArray<AgentStatus>, now: number): ReadonlyArray<string> => {
  const rows = asTree(all).map(([margin, agent]) => ({
    agent,
    cells: [margin + labelOf(agent), agent.retired ? "retired" : agent.state, ageOf(agent, now), notHome(agent)],
  }))
  const widths = [0, 1, 2, 3].map((column) => Math.max(...rows.map(({ cells }) => widthOf(cells[column] ?? ""))))
  return rows.map(({ agent, cells }) => {
    const [label = "", state = "", age = "", work = ""] = cells.map((cell, column) => {
      const width = widths[column] ?? 0
      return width === 0 ? "" : cell + " ".repeat(width - widthOf(cell)) + GAP
    })
    const room = Math.max(20, columns() - widthOf(label + state + age + work))
    const text = fit(lastWordOf(agent), Math.min(room, TEXT_WIDTH))
    // A name that several have cannot stand for the id.
    const needsId = all.some((other) => other !== agent && other.name === agent.name)
    const id = agent.name !== null && (needsId || room === Infinity) ? dim(GAP + agent.id) : ""
    return bold(label) + (agent.state === "failed" ? accent(state) : state) + dim(age) + work + text + id
  })
}
