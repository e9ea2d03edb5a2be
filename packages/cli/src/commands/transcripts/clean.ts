import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { composeConversationMd, type Conversation } from "forkleaf/core"
import { GitRunner } from "forkleaf/git-layer"
import { preview } from "forkleaf/ingest"
import { keepingFlags, optionsOf } from "../../archiving/flags.ts"
import { formatFlag, inputAt, nameOfInput } from "../../archiving/input.ts"
import { Json } from "../../globals.ts"
import { jsonLine, note, oneLine, printable, warn, write } from "../../output.ts"

const parameters = {
  file: Argument.String("file").pipe(
    Argument.withDescription("A transcript, a .zip, .gz or .zst of them, or - for standard input"),
  ),
  format: formatFlag,
  ...keepingFlags,
}

const markdownOf = ({ sessionId, turns }: Conversation, isFirst: boolean): string => {
  const text = (isFirst ? "" : `\n<!-- ${oneLine(sessionId)} -->\n\n`) + composeConversationMd(turns)
  // A file or a pipe gets the very bytes that would be archived.
  return process.stdout.isTTY ? printable(text) : text
}

export const command = Command.make(
  "clean",
  parameters,
  Effect.fn(function* ({ file, format, ...flags }) {
    const asJson = yield* Json
    const counts = { read: 0, printed: 0 }
    const print = Effect.fnUntraced(function* (conversation: Conversation) {
      counts.read++
      const keepsOut = conversation.forgotten === true || conversation.rules !== undefined
      const hasSomethingToShow = conversation.turns.length > 0 || (asJson && keepsOut)
      if (!hasSomethingToShow) return
      yield* write(asJson ? jsonLine(conversation) : markdownOf(conversation, counts.printed === 0))
      counts.printed++
    })
    yield* Stream.runForEach(preview(inputAt(file), { format, ...optionsOf(flags), findProjects: asJson }), print)

    if (counts.read === 0) yield* warn(`${nameOfInput(file)} is empty`)
    else if (counts.printed === 0 && !asJson) yield* note(`${nameOfInput(file)} holds no dialog`)
  }, Effect.provide(GitRunner.layer)),
).pipe(Command.withDescription("Print a transcript's dialog as it would be archived, and store nothing"))

export const json = "a line for each conversation, in the format turns"
