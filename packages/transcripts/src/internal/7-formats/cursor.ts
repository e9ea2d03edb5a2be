import type { Draft } from "../8-dialog/transcripts.ts"
import { type Fields, fieldsOf, isUuid, listOf, wordOf } from "../fields.ts"
import type { Place } from "../Place.ts"
import type { LogFormat } from "./Format.ts"
import { Log } from "./Log.ts"
import { joinWords, replyIn, speakerOf } from "./shared/messages.ts"
import { inside } from "./shared/tags.ts"
import { edits, patches, runs, toolsThatAct } from "./shared/tools.ts"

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

/** A directory's transcripts are in `<its slug>/agent-transcripts`. On Windows, the slug starts with a drive. */
const cwdOf = (place: Place): string | undefined => {
  const depth = place.folderNames.indexOf("agent-transcripts")
  const slug = slugOf((depth < 0 ? undefined : place.folderNames[depth + 1]) ?? "")
  if (slug === "") return undefined
  return folderWithSlug(slug, "/", place) ?? folderWithSlug(slug.slice(2), `${slug[0]}:/`, place)
}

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
    const session = { dialog, timestamp: dialog.timeOf(this.promptTime), cwd: cwdOf(place) }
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
    if (query !== undefined || text.startsWith("<")) this.dialog.drop("injected")
    this.dialog.say("user", query?.trim() ?? (text.startsWith("<") ? "" : text), time)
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
      if (wordOf(type) === "tool_use") dialog.actions.add(actionOf(name, input))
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
