import { createHash } from "node:crypto"
import { Dialog, type Warn } from "../8-dialog/Dialog.ts"
import type { Draft } from "../8-dialog/transcripts.ts"
import type { Place } from "../Place.ts"
import type { TextFormat } from "./Format.ts"
import { replyIn } from "./shared/messages.ts"

/** Lines in a row from one author, without their marks. A notice is the app's. */
interface Block {
  readonly kind: "launch" | "prompt" | "notice" | "reply"
  readonly lines: Array<string>
}

const launchLine = /^# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\s*$/
const promptMark = /^####(?:\s|$)/
const noticeMark = /^>(?:\s|$)/

const endsInTwoSpaces = (line: string): boolean => line.length - line.trimEnd().length >= 2

const isMarked = (line: string): boolean => promptMark.test(line) || noticeMark.test(line)

/**
 * A reply's own headings and quotes are not escaped, but the app ends its marked lines in two spaces, and leaves an
 * empty line before a reply. Of a notice over several lines, it marks the first and ends the last.
 */
const kindOf = (line: string, hasEnding: boolean, previous: Block["kind"], isInLongNotice: boolean): Block["kind"] => {
  if (launchLine.test(line)) return "launch"
  if (promptMark.test(line) && hasEnding) return "prompt"
  if (noticeMark.test(line) && (hasEnding || previous === "prompt")) return "notice"
  return isInLongNotice || (previous === "notice" && line.trim() !== "") ? "notice" : "reply"
}

const blocksOf = (lines: ReadonlyArray<string>): ReadonlyArray<Block> => {
  // Where an editor has trimmed the lines, the marks alone have to do.
  const isTrimmed = !lines.some((line) => isMarked(line) && endsInTwoSpaces(line))
  const blocks: Array<Block> = []
  let isInLongNotice = false

  for (const [place, line] of lines.entries()) {
    const block = blocks.at(-1)
    const hasEnding = isTrimmed || endsInTwoSpaces(line)
    const kind = kindOf(line, hasEnding, block?.kind ?? "launch", isInLongNotice)
    isInLongNotice = kind === "notice" && !hasEnding && (isInLongNotice || noticeMark.test(line))
    // Whose such a last line is shows only when more has been written.
    if (kind === "reply" && isMarked(line) && place === lines.length - 1) break

    const text = kind === "reply" ? line : line.replace(kind === "prompt" ? promptMark : noticeMark, "").trimEnd()
    if (block?.kind === kind && kind !== "launch") block.lines.push(text)
    else blocks.push({ kind, lines: [text] })
  }
  return blocks
}

const fence = "(?:`{3,}\\w*|</?source>) *"
const editOpening = `(?:${fence}\\n(?:[^\\n\`]+\\n)?)?<{5,9} SEARCH *$`
const editClosing = `^>{5,9} REPLACE *$(?:\\n${fence}$)?\\s*`
/** A SEARCH/REPLACE block with its fences, which is this app's tool call. It may not have ended yet. */
const editBlock = new RegExp(`^${editOpening}.*?(?:${editClosing}|(?![^]))`, "gms")

const reasoning = /^<(thinking-content-\w+)>.*?(?:<\/\1>|(?![^]))/gms

const readReply = (text: string, dialog: Dialog): void => {
  const spoken = text.replace(reasoning, "")
  if (spoken !== text) dialog.drop("reasoning")
  const words = spoken.replace(editBlock, () => {
    dialog.drop("toolCalls")
    return "\n"
  })
  // A fence or a mark at the very end opens something that has not been written yet.
  const whole = words.trim().replace(/(?:^|\n)(?:`{3,}\w+|#{1,3})$/, "")
  dialog.say("assistant", replyIn(whole, dialog).trim())
}

const readPrompt = (text: string, dialog: Dialog): void => {
  const shellCommand = /^(?:!|\/run |\/test |\/(?=git ))(.*)/s.exec(text)?.[1]
  if (shellCommand !== undefined) dialog.actions.add({ commands: [shellCommand] })
  const typed = text.replace(/^\/(?:ask|code|architect|context|help)\s+/, "")
  const isForApp = /^[/!]/.test(typed) || typed === "<blank>" || typed.includes("(Y)es/(N)o")
  // `/ask X` is logged again as `X`.
  const last = dialog.turns.at(-1)
  const isRepeat = last?.role === "user" && last.content === typed
  if (isForApp || isRepeat) dialog.drop("other")
  else dialog.say("user", typed)
}

const readNotice = (line: string, { actions }: Dialog): void => {
  actions.add({ files: [/^Applied edit to (.+)/.exec(line)?.[1]], commands: [/^Running (.+)/.exec(line)?.[1]] })
  actions.addCommit(/^Commit ([\da-f]+) /.exec(line)?.[1])
}

/** The time of the launch is all that names it, and two repositories may share that. It is local, with no zone. */
const draftOf = (startedAt: string, dialog: Dialog, place: Place): Draft => {
  const [firstLine = ""] = dialog.turns[0]?.content.split("\n", 1) ?? []
  const hash = createHash("sha256").update(firstLine).digest("hex").slice(0, 8)
  const time = new Date(startedAt.replace(" ", "T"))
  return {
    dialog,
    sessionId: `aider-${startedAt.replace(/\D/g, "")}-${hash}`,
    timestamp: dialog.timeOf(time),
    cwd: place.stem === ".aider.chat.history.md" ? place.folder : undefined,
  }
}

const readLaunches = (lines: ReadonlyArray<string>, warn: Warn, place: Place): ReadonlyArray<Draft> => {
  const launches: Array<{ readonly startedAt: string; readonly dialog: Dialog }> = []
  for (const { kind, lines: own } of blocksOf(lines)) {
    const text = own.join("\n").trim()
    if (kind === "launch") launches.push({ startedAt: launchLine.exec(text)?.[1] ?? "", dialog: new Dialog(warn) })
    const dialog = launches.at(-1)?.dialog
    if (dialog === undefined) continue
    if (kind === "prompt") readPrompt(text, dialog)
    if (kind === "reply") readReply(text, dialog)
    if (kind === "notice") for (const line of own) readNotice(line, dialog)
    if (kind === "notice") dialog.drop("injected", own.length)
  }
  return launches.map(({ startedAt, dialog }) => draftOf(startedAt, dialog, place))
}

/** aider's `.aider.chat.history.md`. Each launch is a conversation. */
export const aider: TextFormat<"aider"> = {
  name: "aider",
  kind: "text",
  recognises: (opening) => opening.trimStart().startsWith("# aider chat started at "),
  read: readLaunches,
}
