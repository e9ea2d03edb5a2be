import type { Loaders } from "../loaders.ts"
import { agentCommands } from "./agents/index.ts"
import { integrationCommands } from "./integrations/index.ts"
import { memoryCommands } from "./memory/index.ts"
import { transcriptCommands } from "./transcripts/index.ts"

export const allCommands: Loaders = {
  ...transcriptCommands,
  ...memoryCommands,
  ...integrationCommands,
  ...agentCommands,
}
