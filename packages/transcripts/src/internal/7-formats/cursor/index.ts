import type { Draft } from "../../8-dialog/transcripts.ts"
import { type Fields, fieldsOf, isUuid, listOf, textOf, wordOf } from "../../fields.ts"
import type { Place } from "../../Place.ts"
import type { LogFormat, TextFormat } from "../Format.ts"
import { Log } from "../Log.ts"
import { joinWords, replyIn, speakerOf } from "../shared/messages.ts"
import { asLines } from "../shared/questions.ts"
import { inside } from "../shared/tags.ts"
import { edits, patches, runs, toolsThatAct } from "../shared/tools.ts"
import { isTextTranscript, recordsIn } from "./text.ts"

const actionOf = toolsThatAct({
  Write: edits("path"),
  StrReplace: edits("path"),
  Delete: edits("path"),
  ApplyPatch: patches,
  Shell: runs("command"),
})

/** `Monday, Aug 24, 2026, 3:01 PM (UTC-5)`, with its offset spelt in full. */
const timeIn = (context: string): string | undefined => {
  const [, local, sign = "+", hours = "0", minutes = "00"] =
    /<timestamp>([^<(]{1,80}) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)<\/timestamp>/.exec(context) ?? []
  return local && `${local} ${sign}${hours.padStart(2, "0")}:${minutes}`
}

/** Queries that the app writes: when a task or a sub-agent has ended, and when the person accepts a plan. */
const appQueries = [
  /^\s*Briefly inform the user about the task result/,
  /^\s*Perform any necessary follow-up actions in response to/,
  /^Implement the plan as specified, it is attached for your reference\. Do NOT edit the plan file/m,
]

/** A person's query stands on lines of its own, and the one that goes with a notification does not. */
const isAppsOwn = (query: string, message: string): boolean =>
  appQueries.some((wording) => wording.test(query)) ||
  (/^<system_notification>/m.test(message) && !/^\r?\n/.test(query))

/** What the model says through a tool. */
const spokenIn = (name: unknown, { plan, questions }: Fields): string => {
  if (name === "CreatePlan") return textOf(plan)?.trim() ?? ""
  return name === "AskQuestion" ? asLines(listOf(questions).map((question) => fieldsOf(question).prompt)) : ""
}

const slugOf = (name: string): string => name.replace(/[^a-z\d]+/gi, "-").replace(/^-|-$/g, "")

/** A slug has a hyphen for each slash, dot or hyphen in a path, so only the disk can tell which folder it means. */
const folderWithSlug = (slug: string, from: string, place: Place): string | undefined => {
  for (const name of place.list(from)) {
    const start = slugOf(name)
    if (start === slug) return from + name
    const isOnTheWay = start !== "" && slug.startsWith(`${start}-`)
    const found = isOnTheWay ? folderWithSlug(slug.slice(start.length + 1), `${from}${name}/`, place) : undefined
    if (found !== undefined) return found
  }
  return undefined
}

/** A directory's transcripts are in `<its slug>/agent-transcripts`. */
const slugAt = ({ folderNames }: Place): string => {
  const depth = folderNames.indexOf("agent-transcripts")
  return slugOf((depth < 0 ? undefined : folderNames[depth + 1]) ?? "")
}

/** On Windows, the slug starts with a drive. */
const cwdOf = (slug: string, place: Place): string | undefined =>
  slug === "" ? undefined : (folderWithSlug(slug, "/", place) ?? folderWithSlug(slug.slice(2), `${slug[0]}:/`, place))

class TranscriptLog extends Log {
  private promptTime: string | undefined

  push({ role, message }: Fields): void {
    const speaker = speakerOf(role)
    const { content } = fieldsOf(message)
    if (speaker === "user") this.readPrompt(joinWords("user", content, this.dialog))
    else if (speaker === "assistant") this.readReply(content)
  }

  end(): Draft | undefined {
    const { dialog, place } = this
    if (dialog.turns.length === 0 && dialog.dropped.other > 0) return undefined
    const slug = slugAt(place)
    const cwd = cwdOf(slug, place)
    // A folder that has been deleted may still be excluded.
    dialog.enter(cwd ?? slug)
    const session = { dialog, timestamp: dialog.timeOf(this.promptTime), cwd }
    if (!isUuid(place.stem) && !place.folderNames.includes("agent-transcripts")) return session
    const [folder, parentSessionId] = place.folderNames
    if (folder !== "subagents") return { ...session, sessionId: place.stem }
    return { ...session, sessionId: `${parentSessionId}/${place.stem}`, parentSessionId }
  }

  /** What stands around the query is context. A message with no query is all context, unless it is plain text. */
  private readPrompt(text: string): void {
    // An attached file may hold these tags too, but the query comes last, and on a line of its own.
    const start = Math.max(0, text.lastIndexOf("\n<user_query>\n"))
    const query = inside(text.slice(start), "user_query")
    const time = timeIn(text)
    const typed = query ?? (text.startsWith("<") ? "" : text)
    if (typed !== text) this.dialog.drop("injected")
    if (!isAppsOwn(typed, text)) this.dialog.say("user", query?.trim() ?? typed, time)
    this.promptTime = time ?? this.promptTime
  }

  /** The transcript has no results, so every call counts as done. */
  private readReply(content: unknown): void {
    const { dialog } = this
    // That stands for the model's reasoning.
    dialog.say(
      "assistant",
      replyIn(content, dialog)
        .replace(/^\[REDACTED\]$|\[REDACTED\]\s*$(?!\n)/gm, "")
        .trim(),
    )
    for (const { type, name, input } of listOf(content).map(fieldsOf)) {
      if (wordOf(type) !== "tool_use") continue
      dialog.actions.add(actionOf(name, input))
      dialog.say("assistant", spokenIn(name, fieldsOf(input)))
    }
  }
}

/** The agent transcripts of Cursor's editor and its CLI. */
export const cursor: LogFormat<"cursor"> = {
  name: "cursor",
  kind: "log",
  recognises: (record) =>
    speakerOf(record.role) !== undefined &&
    !record.type &&
    !record.content &&
    Array.isArray(fieldsOf(record.message).content),
  open: (warn, place) => new TranscriptLog(warn, place),
}

/** The same, as the text that earlier versions wrote. */
export const cursorText: TextFormat<"cursor"> = {
  name: "cursor",
  kind: "text",
  recognises: isTextTranscript,
  read: (lines, warn, place) => {
    const log = new TranscriptLog(warn, place)
    for (const record of recordsIn(lines)) log.push(record)
    return [log.end() ?? []].flat()
  },
}
