import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import type { Footprint } from "forkleaf/core"
import { MemoryTree, type NodeContent, type ReadOptions } from "forkleaf/memory-tree"
import { UsageError } from "../../failure.ts"
import { optionalFlag, switchFlag } from "../../flags.ts"
import { nodeLines } from "../../memory/render.ts"
import { fit, wrap } from "../../memory/width.ts"
import { bold, dim, oneLine, plural, printable, printResult, warn } from "../../output.ts"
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

const COMMANDS_SHOWN = 15
const ERRORS_SHOWN = 5

/** What a session did. With `grep`, only the entries that have that text, and those in full. */
const footprintLines = (footprint: Footprint, grep?: string): ReadonlyArray<string> => {
  const { files, commands, commits, errors = [], branch, cwd } = footprint
  const section = (
    heading: string,
    entries: ReadonlyArray<string | undefined>,
    most = Infinity,
  ): ReadonlyArray<string> => {
    const wanted = entries.flatMap((entry) => (entry?.toLowerCase().includes(grep?.toLowerCase() ?? "") ? entry : []))
    if (wanted.length === 0) return []
    if (grep !== undefined) return [bold(heading), ...wanted.flatMap((entry) => wrap(oneLine(entry), "  "))]
    const rest = wanted.length > most ? [dim(`  and ${wanted.length - most} more: see --grep, or --json`)] : []
    return [bold(heading), ...wanted.slice(0, most).map((entry) => fit(`  ${oneLine(entry)}`)), ...rest]
  }
  return [
    ...section("Folder", [cwd]),
    ...section("Branch", [branch]),
    ...section("Commits", commits),
    ...section("Files edited", files),
    ...section("Commands run", commands, COMMANDS_SHOWN),
    ...section(
      "Errors",
      errors.flatMap((error) => error.split("\n")),
      ERRORS_SHOWN,
    ),
  ]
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
    id: Argument.String("id").pipe(Argument.withDescription("The id of a session, a leaf or a summary, or its start")),
    turns: optionalFlag("turns", "A-B", "Only these turns, numbered from 1"),
    grep: optionalFlag(
      "grep",
      "TEXT",
      "Only the turns, files, commands and errors that have this text, in any letter case",
    ),
    digest: switchFlag("digest", "Only each prompt, with the last reply to it"),
  },
  Effect.fnUntraced(function* ({ id, turns, grep, digest }) {
    const range = yield* rangeOf(turns)
    const memory = yield* MemoryTree
    const node = yield* memory.read(yield* memory.resolveId(id), { ...range, grep, digest })
    const footprint = node.kind === "leaf" && turns === undefined && !digest ? node.footprint : undefined
    const deeds = footprint === undefined ? [] : footprintLines(footprint, grep)
    yield* printResult(node, () => [...nodeLines(node), ...(deeds.length > 0 ? ["", ...deeds] : []), ...bodyOf(node)])

    if (node.kind === "summary" || node.turns.length > 0) return
    if (grep === undefined) yield* warn(`the session has ${plural(node.turnCount, "turn")}, numbered from 1`)
    else if (deeds.length === 0) yield* warn(`no turn has ${JSON.stringify(grep)}`)
  }, Effect.provide(memoryLayer)),
).pipe(Command.withDescription("Print a session's footprint and turns, or a summary"))

export const json = "the session with its { turns }, or the summary with its { text }"
