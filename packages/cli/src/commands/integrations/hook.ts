import { join } from "node:path"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { UsageError } from "../../failure.ts"
import { noRedactFlag } from "../../flags.ts"
import { warn } from "../../output.ts"
import { stdinTextUpTo } from "../../stdin.ts"
import { memoryLayer } from "../../store.ts"
import { archiveChanged } from "./archiveChanged.ts"
import { absolute, sessionFileAt, sessionFilesUnder } from "./sessionFiles.ts"

const HookEvent = Schema.Struct({
  hook_event_name: Schema.optional(Schema.String),
  /** Null for a session that is not being saved. */
  transcript_path: Schema.NullOr(Schema.String),
  /** A sub-agent's own file. `transcript_path` is then its parent's. */
  agent_transcript_path: Schema.optional(Schema.NullOr(Schema.String)),
})

const badInput = (problem: string): UsageError =>
  new UsageError({
    message: `hook takes a hook's JSON, with its transcript_path, on standard input: ${problem.replace(/\s+/g, " ")}`,
  })

const readEvent = Effect.gen(function* () {
  if (process.stdin.isTTY) return yield* badInput("this is a terminal")
  return yield* stdinTextUpTo(64).pipe(
    Effect.flatMap(Schema.decodeEffect(Schema.fromJsonString(HookEvent))),
    Effect.mapError(({ message }) => badInput(message)),
  )
})

export const command = Command.make(
  "hook",
  { noRedact: noRedactFlag },
  Effect.fnUntraced(function* ({ noRedact }) {
    const event = yield* readEvent
    const given = (event.hook_event_name === "SubagentStop" && event.agent_transcript_path) || event.transcript_path
    if (!given) return
    const named = absolute(given)
    const within = named.replace(/\.jsonl$/, "")
    const session = yield* sessionFileAt(named)
    // A session that ends before its first prompt has no file, and that is no failure.
    if (session.length === 0) return yield* warn(`${named} does not exist, so there is nothing to archive`)
    // A sub-agent's last reply may reach its file only after its own hook has run.
    const subAgents = yield* sessionFilesUnder(within === named ? [] : [join(within, "subagents")])

    const options = { redact: !noRedact, silent: true, named, within }
    const { summary } = yield* archiveChanged([...session, ...subAgents], options).pipe(Effect.provide(memoryLayer))
    const [failure] = summary.failures
    if (failure !== undefined) return yield* Effect.fail(failure.error)
  }),
).pipe(Command.withDescription("Archive the session that a Claude Code hook names on standard input"))
