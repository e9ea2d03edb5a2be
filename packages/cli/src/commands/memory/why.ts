import { resolve } from "node:path"
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import type { WhySession } from "forkleaf/memory-tree"
import { Repo } from "../../globals.ts"
import { commandLine, shortId } from "../../memory/render.ts"
import { fit, wrap } from "../../memory/width.ts"
import { bold, dim, oneLine, printResult } from "../../output.ts"
import { memoryLayer } from "../../store.ts"
import { why, type Why } from "../../why/why.ts"

type ToRun = Effect.Success<typeof commandLine>

const headingOf = ({ commit, subject }: Why): string =>
  commit === null ? "That is not committed yet." : fit(oneLine(`${commit.slice(0, 10)}  ${subject ?? ""}`))

const sessionLines = (
  { sessionId, title, evidence, turn, passage }: WhySession,
  toRun: ToRun,
): ReadonlyArray<string> => [
  "",
  bold(fit(oneLine(title))),
  ...[evidence, ...passage.split("\n")].flatMap((line) => wrap(oneLine(line), "  ")),
  `  ${dim(toRun("show", shortId(sessionId), `--turns ${turn}- --digest`))}`,
]

const NO_EVIDENCE = "No archived session is known to be behind it. If one was recent, run forkleaf sync."

export const command = Command.make(
  "why",
  { target: Argument.String("target").pipe(Argument.withDescription("A commit, FILE:LINE, or a file")) },
  Effect.fnUntraced(function* ({ target }) {
    const found = yield* why(target, resolve(yield* Repo))
    const toRun = yield* commandLine
    yield* printResult(found, () => [
      headingOf(found),
      ...(found.sessions.length === 0 ? [NO_EVIDENCE] : found.sessions.flatMap((one) => sessionLines(one, toRun))),
    ])
  }, Effect.provide(memoryLayer)),
).pipe(Command.withDescription("Find the sessions behind a commit, a line or a file, with the evidence for each"))

export const json = "{ commit, subject, sessions: [{ sessionId, title, basis, evidence, turn, passage }] }"
