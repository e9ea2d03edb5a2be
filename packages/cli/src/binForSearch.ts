// Most of a search's time goes to loading code. So it is bundled once more, alone, with only the parts of Effect that it uses.
import { command, json } from "./commands/memory/search.ts"
import { start } from "./start.ts"

start({ Search: { search: () => Promise.resolve({ command, json }) } })
