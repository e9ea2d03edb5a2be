import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { Ingest } from "forkleaf/ingest"
import { keepingFlags, optionsOf } from "../../archiving/flags.ts"
import { rememberFootprints, withFootprintFlag } from "../../archiving/footprints.ts"
import { ingestLayer } from "../../archiving/ingestLayer.ts"
import { formatFlag, inputAt } from "../../archiving/input.ts"
import { progressBar } from "../../archiving/progress.ts"
import { printReport, soleFailureOf } from "../../archiving/summary.ts"
import { UsageError } from "../../failure.ts"
import { optionalFlag } from "../../flags.ts"
import { storeLocation } from "../../store.ts"

const parameters = {
  paths: Argument.String("path").pipe(
    Argument.withDescription("A transcript, a .zip, .gz or .zst of them, a folder, or - for standard input"),
    Argument.variadic(),
  ),
  agent: optionalFlag("agent", "AGENT", "Archive this agent's conversation, by id or name"),
  session: optionalFlag("session", "ID", "Store the one conversation under this id"),
  project: optionalFlag("project", "PROJECT", "Store everything under this project (default: by working directory)"),
  format: formatFlag,
  ...keepingFlags,
  withFootprint: withFootprintFlag,
}

/** The agents' code is loaded only now, since archiving files needs none of it. */
const conversationOf = Effect.fnUntraced(function* (agent: string) {
  const { withAgents } = yield* Effect.promise(() => import("../../agents/shared.ts"))
  return yield* withAgents((agents) => agents.conversation(agent))
})

const refuse = (message: string) => Effect.fail(new UsageError({ message }))

export const command = Command.make(
  "archive",
  parameters,
  Effect.fn(function* ({ paths, agent, session, project, format, ...flags }) {
    const hasPaths = paths.length > 0
    const hasAgent = agent !== undefined
    if (hasPaths === hasAgent)
      return yield* refuse('Give files, folders or -, or else --agent (see "forkleaf archive --help")')
    if (session === "") return yield* refuse("--session cannot be empty")
    if (project === "") return yield* refuse("--project cannot be empty")

    const inputs = hasAgent ? [yield* conversationOf(agent)] : paths.map(inputAt)
    const options = { sessionId: session, project, format, ...optionsOf(flags), memoryPath: yield* storeLocation }
    const report = yield* rememberFootprints(flags).pipe(
      Effect.andThen(progressBar),
      Effect.flatMap((onEvent) => Ingest.use((ingest) => ingest.archive(inputs, { ...options, onEvent }))),
      Effect.scoped,
      Effect.provide(ingestLayer),
      Effect.catchReason("IngestError", "SeveralConversations", () =>
        refuse("--session names one conversation, and the input has more; leave it out"),
      ),
    )

    const failure = soleFailureOf(report)
    yield* failure === undefined ? printReport(report) : Effect.fail(failure)
  }),
).pipe(Command.withDescription("Store the dialog of transcripts, or of an agent, in the memory"))

export const json =
  "{ added, updated, unchanged, … } with a count for each status, and { excluded, redacted, dropped, skipped, failed, skippedFiles, failures }"
