import { aider } from "./aider/index.ts"
import { anthropic } from "./anthropic.ts"
import { chatgpt } from "./chatgpt.ts"
import { claudeAi } from "./claudeAi.ts"
import { claudeCode } from "./claudeCode/index.ts"
import { clineApiHistory } from "./cline/apiHistory.ts"
import { clineScreenLog } from "./cline/screenLog.ts"
import { clineSession } from "./cline/session.ts"
import { clineTask } from "./cline/task.ts"
import { codex } from "./codex/index.ts"
import { copilotChat } from "./copilotChat/index.ts"
import { copilotCli } from "./copilotCli.ts"
import { cursor, cursorText } from "./cursor/index.ts"
import type { FolderFormat, Format } from "./Format.ts"
import { gemini } from "./gemini.ts"
import { geminiCli } from "./geminiCli.ts"
import { langchain } from "./langchain.ts"
import { openaiChat } from "./openaiChat.ts"
import { openaiResponses } from "./openaiResponses.ts"
import { opencodeDatabase } from "./opencode/database.ts"
import { opencodeExport } from "./opencode/export.ts"
import { pi } from "./pi/index.ts"
import { qwenCode } from "./qwenCode.ts"
import { sharegpt } from "./sharegpt.ts"
import { turns } from "./turns.ts"
import { vercel } from "./vercel.ts"

/**
 * The first to recognise a value reads it, so a format comes before any that it resembles: `qwenCode` before
 * `claudeCode`, the agents before the APIs, and `openaiChat` last, as its plain messages are everyone's.
 */
const formats = [
  turns,
  qwenCode,
  claudeCode,
  codex,
  geminiCli,
  opencodeDatabase,
  opencodeExport,
  copilotCli,
  copilotChat,
  cursor,
  cursorText,
  pi,
  clineTask,
  clineScreenLog,
  clineApiHistory,
  clineSession,
  aider,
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
