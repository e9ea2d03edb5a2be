import type * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import type { Resumption, TreeNode } from "forkleaf/memory-tree"
import { type Globals, Namespace, Store } from "../globals.ts"
import { bold, dim, oneLine, plural } from "../output.ts"
import { isTerminal } from "../stdout.ts"
import { isServerUrl } from "../store.ts"
import { columns, fit, widthOf, wrap } from "./width.ts"

/** The day in the user's time zone, as `--since` and `--until` read it. */
export const dayOf = ({ epochMilliseconds }: DateTime.Utc): string => {
  const date = new Date(epochMilliseconds)
  return [date.getFullYear(), date.getMonth() + 1, date.getDate()]
    .map((part) => String(part).padStart(2, "0"))
    .join("-")
}

/** A character that a terminal would obey is left to `printf` to make, so the word is right and is still only text. */
const byPrintf = (control: string): string => {
  const bytes = Array.from(Buffer.from(control), (byte) => `\\${byte.toString(8).padStart(3, "0")}`)
  return `'"$(printf '${bytes.join("")}')"'`
}

/** Text as one word of a POSIX shell, so that a printed command is safe to paste. */
export const shellWord = (text: string): string => {
  if (/^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text)) return text
  const quoted = text.replaceAll("'", String.raw`'\''`)
  return `'${quoted.replace(/(?!\n)[\p{Cc}\p{Bidi_Control}]/gu, byPrintf)}'`
}

/** The line that reopens a session, for a POSIX shell. */
export const resumeLine = ({ cwd, command }: Resumption): string => {
  const goThere = cwd === undefined ? "" : `cd ${cwd.startsWith("-") ? "-- " : ""}${shellWord(cwd)} && `
  return goThere + command.map(shellWord).join(" ")
}

/** Of a UUID that starts with the time, as Codex's do, sessions of one minute share the first group. */
const uuidStart = /^[\da-f]{8}-[\da-f]{4}(?=-7)|^[\da-f]{8}/

/** On a terminal, as much of a UUID as `show` needs. Any other id, and any in a pipe, stays whole. */
export const shortId = (id: string): string => {
  const isUuid = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/.test(id)
  return isUuid && isTerminal() ? (uuidStart.exec(id)?.[0] ?? id) : id
}

/** Makes commands to paste, for the memory and namespace in use. A URL is left out, as it may hold a password. */
export const commandLine: Effect.Effect<(name: string, id: string, flags?: string) => string, never, Globals> =
  Effect.gen(function* () {
    const path = yield* Store
    const namespace = yield* Namespace
    const globals = [
      path === undefined ? "" : `--store ${isServerUrl(path) ? "URL" : shellWord(path)}`,
      namespace === "default" ? "" : `--namespace ${shellWord(namespace)}`,
    ]
    return (name, id, flags = "") => {
      const words = id.startsWith("-") ? [flags, ...globals, "--", shellWord(id)] : [shellWord(id), flags, ...globals]
      return ["forkleaf", name, ...words].filter(Boolean).join(" ")
    }
  })

/** A title that has less room than this gets a line to itself. */
const SHORTEST_TITLE = 24

const periodOf = (node: TreeNode): string => {
  const [first, last] = [dayOf(node.startedAt), dayOf(node.timestamp)]
  if (node.kind === "leaf" || first === last) return last
  const isOneYear = first.slice(0, -5) === last.slice(0, -5)
  return `${first}..${isOneYear ? last.slice(-5) : last}`
}

const factsOf = (node: TreeNode): string => {
  if (node.kind === "leaf") return `${plural(node.turnCount, "turn")}  ${oneLine(shortId(node.sessionId))}`
  const size = node.level === 1 ? plural(node.childCount, "session") : plural(node.childCount, "summary", "summaries")
  return `${size}${node.stale ? ", stale" : ""}  ${node.id}`
}

/** A node after `lead`: its date, its title, its size, and the id to pass to `show`. It takes one line if it can. */
export const nodeLines = (node: TreeNode, lead = "", more = ""): ReadonlyArray<string> => {
  const start = `${lead}${periodOf(node)}  `
  const facts = more === "" ? factsOf(node) : `${more}  ${factsOf(node)}`
  const title = oneLine(node.title) || "(untitled)"
  const styled = (room: number): string => (node.kind === "summary" ? bold(fit(title, room)) : fit(title, room))
  const room = columns() - widthOf(start)
  const roomBesideFacts = room - widthOf(facts) - 2
  const needed = node.kind === "summary" ? widthOf(title) : Math.min(widthOf(title), SHORTEST_TITLE)
  if (roomBesideFacts >= needed) return [`${start}${styled(roomBesideFacts)}  ${dim(facts)}`]
  return [start + styled(room), ...wrap(facts, " ".repeat(lead.length + 2)).map(dim)]
}

const endOf = (project: string, names: number): string => project.split(/[/\\]/).slice(-names).join("/")

/** Names each project by as few of its last names as tell it from the others: `blog`, `acme/api`, `globex/api`. */
export const projectLabels = (projects: ReadonlyArray<string | undefined>): ReadonlyMap<string | undefined, string> => {
  const all = [...new Set(projects)].filter((project) => project !== undefined)
  const labelOf = (project: string, names: number): string => {
    const end = endOf(project, names)
    if (end === endOf(project, names + 1)) return project
    const isShared = all.some((other) => other !== project && endOf(other, names) === end)
    return isShared ? labelOf(project, names + 1) : end
  }
  return new Map(all.map((project) => [project, labelOf(project, 1)]))
}
