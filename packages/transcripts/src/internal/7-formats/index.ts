import { anthropic } from "./anthropic.ts"
import { chatgpt } from "./chatgpt.ts"
import { claudeAi } from "./claudeAi.ts"
import { claudeCode } from "./claudeCode/index.ts"
import { codex } from "./codex/index.ts"
import type { FolderFormat, Format } from "./Format.ts"
import { gemini } from "./gemini.ts"
import { langchain } from "./langchain.ts"
import { openaiChat } from "./openaiChat.ts"
import { openaiResponses } from "./openaiResponses.ts"
import { sharegpt } from "./sharegpt.ts"
import { turns } from "./turns.ts"
import { vercel } from "./vercel.ts"

/** The first to recognise a value reads it. `openaiChat` is last, as its plain messages are everyone's. */
export const formats = [
  turns,
  claudeCode,
  codex,
  chatgpt,
  claudeAi,
  sharegpt,
  langchain,
  vercel,
  gemini,
  anthropic,
  openaiResponses,
  openaiChat,
] as const

/** The name of a format that can be read, as `--format` takes it. */
export type FormatName = (typeof formats)[number]["name"]

/** The names of all the formats that can be read. */
export const formatNames: ReadonlyArray<FormatName> = [...new Set(formats.map(({ name }) => name))]

/** The format of this name, or all of them without one. */
export const formatsNamed = (name: FormatName | undefined): ReadonlyArray<Format> =>
  name === undefined ? formats : formats.filter((format) => format.name === name)

/** The formats that keep a conversation in a folder. */
export const folderFormats: ReadonlyArray<FolderFormat> = formatsNamed(undefined).filter(
  (format) => format.kind === "folder",
)
