import * as Predicate from "effect/Predicate"
import type { Dialog, Warn } from "../../8-dialog/Dialog.ts"
import type { Draft } from "../../8-dialog/transcripts.ts"
import { type Fields, textOf, wordOf } from "../../fields.ts"
import type { Log, LogFormat } from "../Format.ts"
import { noteActions } from "./actions.ts"
import { isWordless, Thread } from "./Thread.ts"

// Records that can open a file, or be all of it, and a field that each has.
const bookkeeping = new Map([
  ["summary", "leafUuid"],
  ["file-history-snapshot", "messageId"],
  ["queue-operation", "operation"],
  ["custom-title", "customTitle"],
  ["ai-title", "aiTitle"],
  ["last-prompt", "sessionId"],
  ["permission-mode", "permissionMode"],
])

const maxWaitingSummaries = 1000

const isMessage = (type: string): boolean => type === "user" || type === "assistant"

// The second spellings are those of the Agent SDK and `claude -p --output-format stream-json`.
const sessionOf = (record: Fields): string | undefined => textOf(record.sessionId) ?? textOf(record.session_id)
const isSidechain = (record: Fields): boolean => record.isSidechain === true || !!record.parent_tool_use_id

const recognises = (record: Fields): boolean => {
  const type = wordOf(record.type)
  const isLinked = "parentUuid" in record
  if (isMessage(type)) return Predicate.isObject(record.message) && (isLinked || !!(sessionOf(record) ?? record.uuid))
  const field = bookkeeping.get(type)
  if (field !== undefined) return field in record
  return type !== "" && isLinked && "sessionId" in record && !record.role
}

class SessionLog implements Log {
  private readonly warn: Warn
  private readonly fileName: string
  private thread: Thread
  /** A file with nothing but sidechain messages is a sub-agent's own. Among other messages they are its traffic. */
  private owner: "unknown" | "sub-agent" | "main" = "unknown"
  private sessionId: string | undefined
  private lastMessageSessionId: string | undefined
  private agentId: string | undefined
  private cwd: string | undefined
  private branch: string | undefined
  private readonly titles: { custom?: string | undefined; ai?: string | undefined; summary?: string | undefined } = {}
  /** Most summaries title another session: one counts only if its leaf is in this file. */
  private readonly summariesByLeaf = new Map<unknown, string | undefined>()

  constructor(warn: Warn, fileName: string) {
    this.warn = warn
    this.fileName = fileName
    this.thread = new Thread(warn)
  }

  get dialog(): Dialog {
    return this.thread.dialog
  }

  endsBefore(record: Fields): boolean {
    if (record.parentUuid !== null || this.dialog.turns.length === 0) return false
    const id = sessionOf(record)
    return !record.logicalParentUuid && id !== undefined && id !== this.sessionId && id !== this.lastMessageSessionId
  }

  push(record: Fields): void {
    const type = wordOf(record.type)
    const isTraffic = isSidechain(record) && this.owner === "main"
    if (isMessage(type) && !isTraffic) this.noteMessage(record)
    noteActions(record, this.dialog.actions)
    if (isTraffic) return this.dialog.drop("other")
    this.branch = textOf(record.gitBranch) ?? this.branch
    const hadWords = this.dialog.turns.length > 0
    this.thread.push(type, record)
    // The first words settle the id, so that it stays as the file grows. Earlier records may be another session's.
    if (!hadWords) this.sessionId = sessionOf(record) ?? this.sessionId
    if (this.cwd === undefined && !isWordless(record)) this.cwd = textOf(record.cwd)
    this.noteTitle(type, record)
  }

  end(): Draft {
    const { dialog, cwd, branch, titles } = this
    const kept = this.thread.rewinds.withoutRewound(dialog.turns)
    dialog.drop("rewound", dialog.turns.length - kept.length)
    dialog.turns = kept
    const title = titles.custom ?? titles.ai ?? titles.summary ?? this.thread.planHeading
    const session = { dialog, cwd, branch, title, sessionId: this.sessionId }
    if (this.owner !== "sub-agent" || this.sessionId === undefined) return session
    const agentId = this.agentId ?? this.fileName
    // The app also runs agents for its own ends: to warm a cache, to compact, to suggest a prompt.
    if (kept[0]?.content === "Warmup" || /^a(?:compact|prompt_suggestion)-/.test(agentId)) {
      dialog.truncate(0, "injected")
    }
    return { ...session, sessionId: `${this.sessionId}/${agentId}`, parentSessionId: this.sessionId }
  }

  private noteMessage(record: Fields): void {
    this.lastMessageSessionId = sessionOf(record)
    if (isSidechain(record)) {
      this.owner = "sub-agent"
      this.agentId ??= textOf(record.agentId) ?? /^agent-(.+)/.exec(this.fileName)?.[1] ?? textOf(record.uuid)
      return
    }
    if (this.owner === "sub-agent") this.thread = new Thread(this.warn)
    this.owner = "main"
  }

  private noteTitle(type: string, record: Fields): void {
    if (type === "custom-title") this.titles.custom = textOf(record.customTitle)
    else if (type === "ai-title") this.titles.ai = textOf(record.aiTitle)
    else if (type === "summary") this.noteSummary(textOf(record.leafUuid), textOf(record.summary))
    else this.titles.summary = this.summariesByLeaf.get(record.uuid) ?? this.titles.summary
  }

  private noteSummary(leaf: string | undefined, summary: string | undefined): void {
    if (leaf === undefined) return
    if (this.thread.rewinds.has(leaf)) this.titles.summary = summary
    else if (this.summariesByLeaf.size < maxWaitingSummaries) this.summariesByLeaf.set(leaf, summary)
  }
}

/** Claude Code's session and sub-agent files, and its `stream-json` output. */
export const claudeCode: LogFormat<"claude-code"> = {
  name: "claude-code",
  kind: "log",
  recognises,
  open: (warn, fileName) => new SessionLog(warn, fileName),
}
