import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { MemoryTree } from "forkleaf/memory-tree"
import { optionalFlag, switchFlag } from "../../flags.ts"
import { Json } from "../../globals.ts"
import { countFlag, filterFlags, filterOf } from "../../memory/filter.ts"
import { hitLines } from "../../memory/hitLines.ts"
import { noteNoneFound } from "../../memory/notices.ts"
import { commandLine } from "../../memory/render.ts"
import { note, printResult } from "../../output.ts"
import { memoryLayer } from "../../store.ts"

export const command = Command.make(
  "search",
  {
    query: Argument.String("query").pipe(
      Argument.withDescription("Words or a question; never syntax"),
      Argument.atLeast(1),
    ),
    limit: countFlag("limit", 1, "The most sessions to print (default: 10)"),
    ...filterFlags,
    exclude: optionalFlag("exclude", "SESSION", "Leave this session out"),
    exact: switchFlag("exact", "Find only this very text, in any letter case"),
    words: switchFlag("words", "Rank by words alone, even if the memory has vectors"),
  },
  Effect.fnUntraced(function* ({ query, limit, exclude, exact, words, ...flags }) {
    const options = { ...(yield* filterOf(flags)), limit, excludeSession: exclude, exact, words }
    const result = yield* MemoryTree.use((memory) => memory.find(query.join(" "), options))
    const isForPeople = !(yield* Json)
    if (isForPeople && result.corrected !== undefined) yield* note(`Searched for ${JSON.stringify(result.corrected)}.`)

    const toRun = yield* commandLine
    yield* printResult(result, () => hitLines(result.hits, toRun))
    if (isForPeople && result.hits.length === 0) yield* noteNoneFound("Nothing matches.")
  }, Effect.provide(memoryLayer)),
).pipe(Command.withDescription("Find archived sessions, with the best passage of each"))

export const json = "{ hits, meaning }, and { corrected } if a typo was mended"
