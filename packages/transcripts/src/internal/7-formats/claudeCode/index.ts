import * as Predicate from "effect/Predicate"
import { Dialog } from "../../8-dialog/Dialog.ts"
import type { Draft } from "../../8-dialog/transcripts.ts"
import { type Fields, fieldsOf, isUuid, textOf, wordOf } from "../../fields.ts"
import type { LogFormat } from "../Format.ts"
import { Log } from "../Log.ts"
import { noteActions } from "./actions.ts"
import { withoutFileCopy } from "./fileCopies.ts"
import { Fork } from "./Fork.ts"
import { isWordless, Thread } from "./Thread.ts"
import { Titles } from "./Titles.ts"
import { handoverIn } from "./typedWords.ts"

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
  return ["system", "attachment", "progress"].includes(type) && isLinked && "sessionId" in record && !record.role
}

class SessionLog extends Log {
  private readonly fork = new Fork()
  private readonly titles = new Titles()
  private thread = new Thread(this.dialog)
  /** A file with nothing but sidechain messages is a sub-agent's own. Among other messages they are its traffic. */
  private owner: "unknown" | "sub-agent" | "main" = "unknown"
  /** Other apps have borrowed the records' envelope, and put messages of their own in it. */
  private hasKnownMessage = false
  private sessionId: string | undefined
  private isIdSettled = false
  private lastMessageSessionId: string | undefined
  /** The session that made the plan from which this one was begun. */
  private plannerId: string | undefined
  /** The id on the record that hands the plan over, which in some versions is the planner's. */
  private handoverSessionId: string | undefined
  private agentId: string | undefined
  private cwd: string | undefined
  private branch: string | undefined

  override endsBefore(record: Fields): boolean {
    const isRoot = record.parentUuid === null && !record.logicalParentUuid
    if (!isRoot || this.dialog.turns.length === 0) return false
    const id = sessionOf(record)
    return id !== undefined && id !== this.sessionId && id !== this.lastMessageSessionId
  }

  override withoutBulk(json: Buffer): Buffer {
    return withoutFileCopy(json)
  }

  push(record: Fields): void {
    const type = wordOf(record.type)
    this.dialog.enter(record.cwd)
    if (isSidechain(record) && this.owner === "main") {
      noteActions(record, this.dialog.actions)
      return this.dialog.drop("other")
    }
    if (isMessage(type)) this.noteMessage(record)
    this.thread.push(type, record)
    if (this.owner !== "sub-agent" && this.fork.isCopied(type, record)) this.dialog.markInherited()
    else noteActions(record, this.dialog.actions)

    if (!this.isIdSettled) this.noteId(record)
    if (this.cwd === undefined && !isWordless(record)) this.cwd = textOf(record.cwd)
    this.branch = textOf(record.gitBranch) ?? this.branch
    this.titles.note(type, record, this.thread.rewinds)
  }

  end(): Draft | undefined {
    if (this.owner !== "unknown" && !this.hasKnownMessage) return undefined
    const { dialog, cwd, branch, sessionId, fork } = this
    dialog.keepOnly(this.thread.rewinds.survivors(), "rewound")
    const session = { dialog, cwd, branch, sessionId, title: this.titles.best ?? this.thread.planHeading }
    if (this.owner === "sub-agent" && sessionId !== undefined) return this.asSubAgent(session, sessionId)
    if (fork.isUndecided) dialog.truncate(0, "other")
    if (fork.parentId !== undefined) {
      return { ...session, parentSessionId: fork.parentId, isParentAtHand: this.hasFileOf(fork.parentId) }
    }
    const unlessOwn = (id: string | undefined): string | undefined => (id === sessionId ? undefined : id)
    const formerSessionId = unlessOwn(this.handoverSessionId)
    return { ...session, parentSessionId: formerSessionId ?? unlessOwn(this.plannerId), formerSessionId }
  }

  private asSubAgent(session: Draft, parentSessionId: string): Draft {
    const agentId = this.agentId ?? this.place.stem
    // The app also runs agents for its own ends: to warm a cache, to compact, to suggest a prompt.
    const isAppsOwn = this.dialog.turns[0]?.content === "Warmup" || /^a(?:compact|prompt_suggestion)-/.test(agentId)
    if (isAppsOwn) this.dialog.truncate(0, "injected")
    return { ...session, sessionId: `${parentSessionId}/${agentId}`, parentSessionId }
  }

  /** A fork may run in another directory than its parent, and so lie in another project's folder. */
  private hasFileOf(sessionId: string): boolean {
    const { place } = this
    if (place.has(`${sessionId}.jsonl`)) return true
    return (
      place.folderNames[1] === "projects" && place.list("..").some((name) => place.has(`../${name}/${sessionId}.jsonl`))
    )
  }

  /**
   * The first words settle the id, so that it stays as the file grows. Earlier records may be another session's, and so
   * is the prompt that hands over an accepted plan: until more is said, the file's name is the better guide.
   */
  private noteId(record: Fields): void {
    const { turns } = this.dialog
    const handover = turns.length > 0 && this.owner === "main" ? handoverIn(record) : undefined
    if (handover !== undefined) {
      this.plannerId = handover.plannerId
      this.handoverSessionId = sessionOf(record)
      this.sessionId = isUuid(this.place.stem) ? this.place.stem : this.handoverSessionId
    } else if (turns.length === 0 || isMessage(wordOf(record.type)) || "operation" in record) {
      this.sessionId = sessionOf(record) ?? this.sessionId
      this.isIdSettled = turns.length > 0
    }
  }

  private noteMessage(record: Fields): void {
    this.hasKnownMessage ||= "content" in fieldsOf(record.message)
    this.lastMessageSessionId = sessionOf(record)
    if (isSidechain(record)) {
      this.owner = "sub-agent"
      this.agentId ??= textOf(record.agentId) ?? /^agent-(.+)/.exec(this.place.stem)?.[1] ?? textOf(record.uuid)
      return
    }
    if (this.owner === "sub-agent") {
      // What came so far was a sub-agent's traffic after all.
      this.dialog = new Dialog(this.dialog.warn)
      this.dialog.enter(record.cwd)
      this.thread = new Thread(this.dialog)
      this.isIdSettled = false
    }
    this.owner = "main"
  }
}

/** Claude Code's session and sub-agent files, and its `stream-json` output. */
export const claudeCode: LogFormat<"claude-code"> = {
  name: "claude-code",
  kind: "log",
  recognises,
  open: (warn, place) => new SessionLog(warn, place),
}
