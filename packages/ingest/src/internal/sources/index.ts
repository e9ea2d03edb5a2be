import { claudeCode } from "./claudeCode.ts"
import { codex } from "./codex.ts"
import type { Source } from "./Source.ts"

/** Every app that `sync` knows. To add one, write a file beside this and name it here. */
export const sources: ReadonlyArray<Source> = [claudeCode, codex]
