import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { redactSecrets } from "forkleaf/archivist"
import { composeConversationMd, type Conversation } from "forkleaf/core"
import { noRedactFlag } from "../../flags.ts"
import { Json } from "../../globals.ts"
import { jsonLine, note, oneLine, printable, warn, write } from "../../output.ts"
import { formatFlag } from "./formatFlag.ts"
import { makeProjectFinder } from "./projects.ts"
import { fileSource, stdinSource } from "./source.ts"

const parameters = {
  file: Argument.String("file").pipe(
    Argument.withDescription("A transcript, a .zip, .gz or .zst of them, or - for standard input"),
  ),
  format: formatFlag,
  noRedact: noRedactFlag,
}

const redactedText = (content: string): string => redactSecrets([{ role: "user", content }]).turns[0]?.content ?? ""

const redacted = ({ title, footprint, ...conversation }: Conversation): Conversation => ({
  ...conversation,
  title: title === undefined ? undefined : redactedText(title),
  footprint: footprint && { ...footprint, commands: footprint.commands.map(redactedText) },
  turns: redactSecrets(conversation.turns).turns,
})

const markdownOf = ({ sessionId, turns }: Conversation, place: number): string => {
  const text = (place === 0 ? "" : `\n<!-- ${oneLine(sessionId)} -->\n\n`) + composeConversationMd(turns)
  // A file or a pipe gets the very bytes that would be archived.
  return process.stdout.isTTY ? printable(text) : text
}

export const command = Command.make(
  "clean",
  parameters,
  Effect.fn(function* ({ file, format, noRedact }) {
    const asJson = yield* Json
    const withProject = makeProjectFinder()
    const source = file === "-" ? stdinSource(format) : fileSource(file, { format })
    let isEmpty = true
    const printed = yield* source.read(warn).pipe(
      Stream.rechunk(1),
      Stream.mapEffect(Effect.fromResult),
      Stream.tap(() => Effect.sync(() => (isEmpty = false))),
      Stream.filter(({ conversation }) => conversation.turns.length > 0 || (asJson && conversation.forgotten === true)),
      Stream.mapEffect((found) => (asJson ? withProject(found) : Effect.succeed(found.conversation))),
      Stream.map((conversation) => (noRedact ? conversation : redacted(conversation))),
      Stream.mapEffect((conversation, place) =>
        write(asJson ? jsonLine(conversation) : markdownOf(conversation, place)),
      ),
      Stream.runCount,
    )
    if (isEmpty) yield* warn(`${source.name} is empty`)
    else if (printed === 0 && !asJson) yield* note(`${source.name} holds no dialog`)
  }),
).pipe(Command.withDescription("Print a transcript's dialog as it would be archived, and store nothing"))
