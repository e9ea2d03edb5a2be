import { createHash } from "node:crypto"
import { Dialog, type Warn } from "../../8-dialog/Dialog.ts"
import type { Draft } from "../../8-dialog/transcripts.ts"
import type { Place } from "../../Place.ts"
import type { TextFormat } from "../Format.ts"
import { replyIn } from "../shared/messages.ts"
import { type Block, blocksOf, launchLine } from "./blocks.ts"
import { editsIn } from "./edits.ts"

const reasoning = /^<(thinking-content-\w+)>.*?(?:<\/\1>|(?![^]))/gms
const command = /^[/!]/
/** What the app logs with the person's mark: the prompts of `/lint`, `/help` and `/test`, and answers to its questions. */
const appPrompt =
  /^(?:# Fix any errors below|# Question: .*\n# Relevant docs:|I ran this command:\n.*\nAnd got this output:|<blank>$)|\(Y\)es\/\(N\)o/s
/** A fence or a mark at the very end opens something that has not been written yet. */
const unfinishedOpening = /(?:^|\n)(?:`{3,}\w+|#{1,3})$/
/** A person may well repeat a shorter reply. */
const minPlanLength = 20

const withoutSpace = (text: string): string => text.replace(/\s+/g, "")

const editedFileIn = (notice: string): string | undefined => /^Applied edit to (.+)/.exec(notice)?.[1]

/** What was said and done from one start of the app to the next. */
class Launch {
  private readonly startedAt: string
  private readonly dialog: Dialog
  /** In architect mode, the app hands a reply to a second model, and logs that as a prompt. */
  private lastReply = ""
  /** A command such as `/test`. It is the person's turn if the model answers it, and else was for the app. */
  private command: string | undefined

  constructor(startedAt: string, warn: Warn) {
    this.startedAt = startedAt
    this.dialog = new Dialog(warn)
  }

  read({ kind, lines }: Block, next: Block | undefined): void {
    const text = lines.join("\n").trim()
    if (kind === "prompt") this.readPrompt(text)
    if (kind === "notice") for (const notice of lines) this.readNotice(notice)
    if (kind === "reply" && text !== "") this.readReply(text, next?.kind === "notice" ? next.lines : [])
  }

  /** The time of the launch is all that names it, and two repositories may share that. It is local, with no zone. */
  end(place: Place): Draft {
    const { dialog, startedAt } = this
    const [firstLine = ""] = dialog.turns.find(({ content }) => !command.test(content))?.content.split("\n", 1) ?? []
    const hash = createHash("sha256").update(firstLine).digest("hex").slice(0, 8)
    return {
      dialog,
      sessionId: `aider-${startedAt.replace(/\D/g, "")}-${hash}`,
      timestamp: dialog.timeOf(new Date(startedAt.replace(" ", "T"))),
      cwd: place.stem === ".aider.chat.history.md" ? place.folder : undefined,
    }
  }

  private readPrompt(text: string): void {
    const { dialog, lastReply } = this
    const shellCommand = /^(?:!|\/run |\/test |\/(?=git ))(.*)/s.exec(text)?.[1]
    if (shellCommand !== undefined) dialog.actions.add({ commands: [shellCommand] })
    const typed = text.replace(/^\/(?:ask|code|architect|context|help)\s+/, "")
    const isPlan = lastReply.length >= minPlanLength && withoutSpace(typed) === lastReply
    if (isPlan || appPrompt.test(typed)) return dialog.drop("injected")

    this.command = command.test(typed) ? typed : undefined
    // `/ask X` is logged again as `X`.
    const last = dialog.turns.at(-1)
    const isRepeat = last?.role === "user" && last.content === typed
    if (this.command !== undefined || isRepeat) dialog.drop("other")
    else dialog.say("user", typed)
  }

  private readReply(text: string, notices: ReadonlyArray<string>): void {
    const { dialog } = this
    const unthought = text.replace(reasoning, "")
    if (unthought !== text) dialog.drop("reasoning")
    const reply = replyIn(unthought, dialog)
    this.lastReply = withoutSpace(reply)

    const editedFiles = notices.flatMap((notice) => editedFileIn(notice) ?? [])
    const edits = editsIn(reply, editedFiles)
    const starts = [0, ...edits.map((edit) => edit.index + edit[0].length)]
    const words = starts.map((start, place) => reply.slice(start, edits[place]?.index)).join("\n")
    dialog.drop("toolCalls", edits.length)
    dialog.say("user", this.command ?? "")
    this.command = undefined
    dialog.say("assistant", words.trim().replace(unfinishedOpening, "").trim())
  }

  private readNotice(notice: string): void {
    const { dialog } = this
    dialog.actions.add({ files: [editedFileIn(notice)], commands: [/^Running (.+)/.exec(notice)?.[1]] })
    dialog.actions.addCommit(/^Commit ([\da-f]+) /.exec(notice)?.[1])
    dialog.drop("injected")
  }
}

const readLaunches = (lines: ReadonlyArray<string>, warn: Warn, place: Place): ReadonlyArray<Draft> => {
  const launches: Array<Launch> = []
  const blocks = blocksOf(lines)
  for (const [number, block] of blocks.entries()) {
    if (block.kind === "launch") launches.push(new Launch(launchLine.exec(block.lines.join())?.[1] ?? "", warn))
    else launches.at(-1)?.read(block, blocks[number + 1])
  }
  return launches.map((launch) => launch.end(place))
}

/** aider's `.aider.chat.history.md`. Each launch is a conversation. */
export const aider: TextFormat<"aider"> = {
  name: "aider",
  kind: "text",
  recognises: (opening) => opening.trimStart().startsWith("# aider chat started at "),
  read: readLaunches,
}
