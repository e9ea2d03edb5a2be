import { allCommands } from "./commands/index.ts"
import { start } from "./start.ts"

start(allCommands)
