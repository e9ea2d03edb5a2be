import type * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import type { TreeNode } from "forkleaf/memory-tree"
import { type Globals, Namespace, Store } from "../globals.ts"
import { bold, dim, oneLine, plural, printable } from "../output.ts"

/** The day in the user's time zone, as `--since` and `--until` read it. */
export const dayOf = ({ epochMilliseconds }: DateTime.Utc): string => {
  const date = new Date(epochMilliseconds)
  return [date.getFullYear(), date.getMonth() + 1, date.getDate()]
    .map((part) => String(part).padStart(2, "0"))
    .join("-")
}

/** Text as one shell word, so that a printed command is safe to paste. */
const shellWord = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text)
    ? text
    : `'${printable(text)
        .replaceAll("\n", "\\n")
        .replaceAll("'", String.raw`'\''`)}'`

/** Makes commands to paste, for the memory and namespace in use. A URL is left out, as it may hold a password. */
export const commandLine: Effect.Effect<(name: string, id: string, flags?: string) => string, never, Globals> =
  Effect.gen(function* () {
    const path = yield* Store
    const namespace = yield* Namespace
    const globals = [
      path === undefined ? "" : `--store ${path.includes("://") ? "URL" : shellWord(path)}`,
      namespace === "default" ? "" : `--namespace ${shellWord(namespace)}`,
    ]
    return (name, id, flags = "") => {
      const words = id.startsWith("-") ? [flags, ...globals, "--", shellWord(id)] : [shellWord(id), flags, ...globals]
      return ["forkleaf", name, ...words].filter(Boolean).join(" ")
    }
  })

/** A node on one line: its date, its title, its size, and the id to pass to `show`. */
export const nodeLine = (node: TreeNode): string => {
  const facts =
    node.kind === "leaf"
      ? `${plural(node.turnCount, "turn")}  ${oneLine(node.sessionId)}`
      : `${node.level === 1 ? plural(node.childCount, "session") : plural(node.childCount, "summary", "summaries")}${node.stale ? ", stale" : ""}  ${node.id}`
  const title = oneLine(node.title) || "(untitled)"
  return `${dayOf(node.timestamp)}  ${node.kind === "summary" ? bold(title) : title}  ${dim(facts)}`
}
