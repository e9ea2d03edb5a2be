import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import type { EntryAuthor } from "forkleaf/core"
import { agentArgument, withAgents } from "../../agents/shared.ts"
import { UsageError } from "../../failure.ts"
import { optionalFlag, switchFlag } from "../../flags.ts"
import { printResult } from "../../output.ts"
import { stdinText } from "../../stdin.ts"

export const command = Command.make(
  "append",
  {
    agent: agentArgument,
    sender: optionalFlag("sender", "NAME", "The input is a message from this sender (the default, from user)"),
    model: optionalFlag("model", "MODEL", "The input is this model's output: JSON blocks, or an SDK's message"),
    tool: switchFlag("tool", "The input is tool results: JSON blocks, or an SDK's messages"),
    all: switchFlag("all", "Commit the worktree's other changes too"),
  },
  Effect.fn(function* ({ agent, sender, model, tool, all }) {
    const authors: Array<EntryAuthor> = []
    if (sender !== undefined) authors.push({ kind: "message", sender })
    if (model !== undefined) authors.push({ kind: "model", model })
    if (tool) authors.push({ kind: "tool" })
    if (authors.length > 1) return yield* new UsageError({ message: "Give only one of --sender, --model and --tool." })
    const author: EntryAuthor = authors[0] ?? { kind: "message", sender: "user" }
    const entry = { ...author, raw: yield* stdinText }
    const appended = yield* withAgents((agents) => agents.append(agent, entry, { all }))
    yield* printResult(appended, () => [appended.path])
  }),
).pipe(Command.withDescription("Commit standard input as an agent's next entry"))

export const json = "{ path, commit }"
