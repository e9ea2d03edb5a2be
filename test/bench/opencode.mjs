// A large opencode database, with the tables of a real one. It stays open, as it does while the app runs.
import { copyFileSync, chmodSync, mkdirSync, statSync } from "node:fs"
import { dirname } from "node:path"
import { DatabaseSync } from "@photostructure/sqlite"
import { dataDir } from "./support.mjs"

const exchangesPerSession = 40
const toolOutput = "a line that a tool printed, and that is never archived\n".repeat(220)

/** Fills it with sessions of about 500 kB, most of which is tool output. `addExchange` makes the first one grow. */
export const buildOpencodeDatabase = (path, { megabytes, cwd }) => {
  mkdirSync(dirname(path), { recursive: true })
  copyFileSync(dataDir("agents/home/.local/share/opencode/opencode.db"), path)
  chmodSync(path, 0o600)
  const db = new DatabaseSync(path)
  const insertSession =
    db.prepare(`INSERT INTO session (id, project_id, slug, directory, title, version, time_created, time_updated)
    SELECT ?1, project_id, ?1, ?2, ?1, version, ?3, ?3 FROM session LIMIT 1`)
  const insertMessage = db.prepare("INSERT INTO message VALUES (?1, ?2, ?3, ?3, ?4)")
  const insertPart = db.prepare("INSERT INTO part VALUES (?1, ?2, ?3, ?4, ?4, ?5)")

  let time = Date.UTC(2026, 0, 1)
  const addMessage = (sessionId, role, parts) => {
    const id = `msg_${++time}`
    insertMessage.run(id, sessionId, time, JSON.stringify({ role, time: { created: time, completed: time } }))
    for (const part of parts) insertPart.run(`prt_${++time}`, id, sessionId, time, JSON.stringify(part))
  }
  // None of these words is in the query that a sync is compared with, which would make that slower.
  const addExchange = (sessionId) => {
    const state = { status: "completed", input: { command: `make migration-${time}` }, output: toolOutput }
    addMessage(sessionId, "user", [{ type: "text", text: `Rename column ${time}.` }])
    addMessage(sessionId, "assistant", [
      { type: "tool", tool: "bash", callID: `call_${time}`, state },
      { type: "text", text: `Column ${time} has its new name.` },
    ])
  }

  let sessions = 0
  db.exec("PRAGMA synchronous = OFF")
  while (statSync(path).size < megabytes * 1e6) {
    const sessionId = `ses_${sessions++}`
    db.exec("BEGIN")
    insertSession.run(sessionId, cwd, time)
    for (let exchange = 0; exchange < exchangesPerSession; exchange++) addExchange(sessionId)
    db.exec("COMMIT")
  }
  db.exec("PRAGMA journal_mode = WAL")
  addExchange("ses_0")
  return { sessions, addExchange: () => addExchange("ses_0") }
}
