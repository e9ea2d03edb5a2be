import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { MemoryTree } from "forkleaf/memory-tree"
import { UsageError } from "../../failure.ts"
import { optionalFlag, switchFlag } from "../../flags.ts"
import { countFlag } from "../../memory/filter.ts"
import { plural, printResult } from "../../output.ts"
import { memoryLayer } from "../../store.ts"

const loadSummariser = Effect.fnUntraced(function* (model: string, maxPromptTokens: number | undefined) {
  const { modelSummariser } = yield* Effect.promise(() => import("../../model/modelSummariser.ts"))
  return modelSummariser(model, maxPromptTokens)
})

export const command = Command.make(
  "seal",
  {
    force: switchFlag("force", "Seal every buffer, however small or new"),
    model: optionalFlag("model", "M", "Have this model write the summaries, at $OPENAI_BASE_URL with $OPENAI_API_KEY"),
    maxPromptTokens: countFlag(
      "max-prompt-tokens",
      1000,
      "The size of one prompt to the model; 2000 suits a context of 4k (default: 24000)",
    ),
    rebuild: switchFlag("rebuild", "Title every session anew, and replace every summary, a model's too"),
  },
  Effect.fnUntraced(function* ({ force, rebuild, model, maxPromptTokens }) {
    if (model === undefined && maxPromptTokens !== undefined) {
      return yield* new UsageError({ message: "--max-prompt-tokens needs --model" })
    }
    const seal = MemoryTree.use((memory) => memory.seal({ force, rebuild }))
    const report = yield* model === undefined
      ? seal
      : Effect.provide(seal, yield* loadSummariser(model, maxPromptTokens))
    const { newSummaryIds, refreshedSummaryIds } = report
    yield* printResult(report, () => [
      `Wrote ${plural(newSummaryIds.length, "new summary", "new summaries")} and refreshed ${refreshedSummaryIds.length}.`,
    ])
  }, Effect.provide(memoryLayer)),
).pipe(Command.withDescription("Summarise buffers that are full or a week old, and refresh stale summaries"))

export const json = "{ newSummaryIds, refreshedSummaryIds }"
