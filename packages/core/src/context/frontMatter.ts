import * as DateTime from "effect/DateTime"
import * as Option from "effect/Option"
import { percentDecode, percentEncode } from "./percent.ts"

interface Message {
  readonly text: string
  readonly from?: string | undefined
  readonly depositedAt?: DateTime.Utc | undefined
}

const FRONT_MATTER = /^---\r?\n(.*?\n)---(?:\r?\n|$)/s

const field = (header: string, name: string): string | undefined =>
  new RegExp(`^${name}:(.*)`, "m").exec(header)?.[1]?.trim()

/** Front matter with neither `from` nor `deposited_at` is the sender's own Markdown, and stays in the text. */
export const parseMessage = (file: string): Message => {
  const [whole = "", header = ""] = FRONT_MATTER.exec(file) ?? []
  const from = field(header, "from")
  const time = field(header, "deposited_at")
  if (from === undefined && time === undefined) return { text: file }
  const depositedAt = time && Option.getOrUndefined(DateTime.make(time))
  return {
    text: file.slice(whole.length),
    ...(from && { from: percentDecode(from) }),
    ...(depositedAt && { depositedAt }),
  }
}

/** A message's file: its text, after front matter if it needs any. */
export const printMessage = ({ text, from = "", depositedAt }: Message): string => {
  // Text that would itself be read as front matter is put behind an empty one.
  if (from === "" && depositedAt === undefined && parseMessage(text).text === text) return text
  const time = depositedAt === undefined ? "" : `deposited_at: ${DateTime.formatIso(depositedAt)}\n`
  return `---\nfrom: ${percentEncode(from)}\n${time}---\n${text}`
}
