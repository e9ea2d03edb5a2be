import * as Effect from "effect/Effect"
import { CannotResume, NodeNotFound } from "../../domain/errors.ts"
import type { Resumption } from "../../domain/reports.ts"
import { isRooted } from "../../text/paths.ts"
import { footprintsOf } from "../sql/footprintRows.ts"
import { type Namespace, snapshot } from "../sql/Namespace.ts"
import { leavesOfSessions } from "../sql/nodeRows.ts"
import { isSubAgent, type Node } from "../tree/Node.ts"
import { findNode } from "./browse.ts"

/** By source: what goes before a session's id to reopen it. */
const commands: ReadonlyMap<string | undefined, ReadonlyArray<string>> = new Map([
  ["claude-code", ["claude", "--resume"]],
  ["codex", ["codex", "resume"]],
  ["gemini-cli", ["gemini", "--resume"]],
  ["qwen-code", ["qwen", "--resume"]],
  ["copilot-cli", ["copilot", "--resume"]],
  ["opencode", ["opencode", "--session"]],
  ["kilo", ["kilo", "--session"]],
  ["cursor", ["cursor-agent", "--resume"]],
  ["cline", ["cline", "--id"]],
  ["pi", ["pi", "--session"]],
])

/** No app reopens a sub-agent by itself. This is the session that it worked for, and the nearest leaf to that. */
const rootOf = Effect.fnUntraced(function* (db: Namespace, start: Node) {
  const seen = new Set([start.sessionId])
  let leaf = start
  while (isSubAgent(leaf) && !seen.has(leaf.parentSessionId)) {
    seen.add(leaf.parentSessionId)
    const [parent] = yield* leavesOfSessions(db, [leaf.parentSessionId])
    if (parent === undefined) return { leaf, sessionId: leaf.parentSessionId }
    leaf = parent
  }
  return { leaf, sessionId: leaf.sessionId ?? "" }
})

/** The command that reopens a session in its app, and the folder to run it in. */
export const resume = Effect.fnUntraced(
  function* (db: Namespace, id: string) {
    const refuse = (detail: string): CannotResume => new CannotResume({ id, detail })
    const node = (yield* findNode(db, id)) ?? (yield* new NodeNotFound({ id }))
    if (node.sessionId === undefined) return yield* refuse("it is a summary, and no session")

    const { leaf, sessionId } = yield* rootOf(db, node)
    const command = commands.get(leaf.source)
    if (command === undefined) {
      return yield* refuse(
        `no command is known for sessions from ${JSON.stringify(leaf.source ?? "an unnamed source")}`,
      )
    }
    if (sessionId.startsWith("-")) return yield* refuse("its app would take its id for an option")

    // With no footprint, a project that is a folder is the best guess.
    const folder = leaf.project !== undefined && isRooted(leaf.project) ? leaf.project : undefined
    const cwd = (yield* footprintsOf(db, [leaf.key])).get(leaf.key)?.cwd ?? folder
    const resumption: Resumption = { ...(cwd !== undefined && { cwd }), command: [...command, sessionId] }
    return resumption
  },
  (reads, db) => snapshot(db, reads),
)
