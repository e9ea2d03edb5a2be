import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { MemoryTree, type NodeContent, type ReadOptions } from "forkleaf/memory-tree"
import { UsageError } from "../../failure.ts"
import { optionalFlag } from "../../flags.ts"
import { nodeLine } from "../../memory/render.ts"
import { bold, oneLine, plural, printable, printResult, warn } from "../../output.ts"
import { memoryLayer } from "../../store.ts"

const rangeOf = (text: string | undefined): Effect.Effect<ReadOptions, UsageError> => {
  if (text === undefined) return Effect.succeed({})
  const [, first, dash, last] = /^(\d+)(?:(-)(\d*))?$/.exec(text) ?? []
  const from = Number(first)
  const to = last ? Number(last) : dash ? Infinity : from
  return from <= to
    ? Effect.succeed({ from, to })
    : Effect.fail(new UsageError({ message: `--turns cannot read ${JSON.stringify(text)}. Write 3-8, 3- or 3.` }))
}

const bodyOf = (node: NodeContent): ReadonlyArray<string> =>
  node.kind === "summary"
    ? ["", printable(node.text)]
    : node.turns.flatMap((turn) => [
        "",
        bold(`## ${oneLine(turn.role)} (turn ${turn.number})`),
        printable(turn.content).trimEnd(),
      ])

export const command = Command.make(
  "show",
  {
    id: Argument.String("id").pipe(Argument.withDescription("The id of a session, a leaf or a summary")),
    turns: optionalFlag("turns", "A-B", "Only these turns, numbered from 1"),
  },
  Effect.fnUntraced(function* ({ id, turns }) {
    const range = yield* rangeOf(turns)
    const node = yield* Effect.provide(
      MemoryTree.use((memory) => memory.read(id, range)),
      memoryLayer,
    )
    yield* printResult(node, () => [nodeLine(node), ...bodyOf(node)])
    if (node.kind === "leaf" && node.turns.length === 0)
      yield* warn(`the session has ${plural(node.turnCount, "turn")}, numbered from 1`)
  }),
).pipe(Command.withDescription("Print a session's turns, or a summary"))
