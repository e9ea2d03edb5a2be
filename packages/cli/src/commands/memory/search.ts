import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { MemoryTree, type SearchHit } from "forkleaf/memory-tree"
import { optionalFlag } from "../../flags.ts"
import { Json } from "../../globals.ts"
import { boundOf } from "../../memory/dates.ts"
import { commandLine, dayOf } from "../../memory/render.ts"
import { accent, bold, dim, note, oneLine, printable, printResult } from "../../output.ts"
import { projectFlag, projectNamed } from "../../project.ts"
import { memoryLayer } from "../../store.ts"

const highlighted = ({ passage, highlights }: SearchHit): string => {
  const piece = (from: number | undefined, to?: number): string =>
    printable(passage.slice(from, to).replace(/\s+/g, " "))
  const marked = highlights.map(
    ([from, to], index) => piece(highlights[index - 1]?.[1], from) + accent(bold(piece(from, to))),
  )
  return (marked.join("") + piece(highlights.at(-1)?.[1])).trim()
}

export const command = Command.make(
  "search",
  {
    query: Argument.String("query").pipe(
      Argument.withDescription("Words or a question; never syntax"),
      Argument.atLeast(1),
    ),
    limit: Flag.Int("limit").pipe(
      Flag.withMetavar("N"),
      Flag.withDescription("The most sessions to print (default: 10)"),
      Flag.filter(
        (limit) => limit > 0,
        () => "a number above 0",
      ),
      Flag.withDefault(10),
    ),
    project: projectFlag,
    since: optionalFlag("since", "D", 'Only sessions from this date on: 2025-03-31, 2025-03, "2 weeks ago"'),
    until: optionalFlag("until", "D", "Only sessions up to the end of this date"),
    exclude: optionalFlag("exclude", "SESSION", "Leave this session out"),
  },
  Effect.fnUntraced(function* (flags) {
    const options = {
      limit: flags.limit,
      project: yield* projectNamed(flags.project),
      since: yield* boundOf("since", flags.since),
      until: yield* boundOf("until", flags.until),
      excludeSession: flags.exclude,
    }
    const hits = yield* Effect.provide(
      MemoryTree.use((memory) => memory.search(flags.query.join(" "), options)),
      memoryLayer,
    )
    const toRun = yield* commandLine
    yield* printResult({ hits }, () =>
      hits.flatMap((hit, index) => [
        ...(index > 0 ? [""] : []),
        `${bold(oneLine(hit.title))}  ${dim([dayOf(hit.timestamp), oneLine(hit.project ?? "")].join("  ").trim())}`,
        `  ${oneLine(hit.role)}: ${highlighted(hit)}`,
        `  ${dim(toRun("show", hit.sessionId, `--turns ${Math.max(1, hit.turn - 1)}-${hit.turn + 1}`))}`,
      ]),
    )
    if (hits.length === 0 && !(yield* Json)) yield* note("Nothing matches.")
  }),
).pipe(Command.withDescription("Find archived sessions, with the best passage of each"))
