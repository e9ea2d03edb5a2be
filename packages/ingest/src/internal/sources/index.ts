import { claudeCode } from "./claudeCode.ts"
import { cline, clineTasks } from "./cline.ts"
import { codex } from "./codex.ts"
import { copilotChat } from "./copilotChat.ts"
import { copilotCli } from "./copilotCli.ts"
import { cursor } from "./cursor.ts"
import { geminiCli } from "./geminiCli.ts"
import { kilo, opencode } from "./opencode.ts"
import { pi } from "./pi.ts"
import { qwenCode } from "./qwenCode.ts"
import type { Source } from "./Source.ts"

/** Every app that `sync` knows. To add one, write a file beside this and name it here. */
export const sources: ReadonlyArray<Source> = [
  claudeCode,
  codex,
  geminiCli,
  qwenCode,
  opencode,
  kilo,
  copilotCli,
  copilotChat,
  cursor,
  pi,
  cline,
  clineTasks,
]
