import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { type EmbedReport, MemoryTree } from "forkleaf/memory-tree"
import { expandHome } from "#ingest/internal/home"
import { UsageError } from "../../failure.ts"
import { optionalFlag, switchFlag } from "../../flags.ts"
import { embedWithProgress } from "../../memory/embedding.ts"
import { countFlag } from "../../memory/filter.ts"
import { warnNotErased } from "../../memory/notices.ts"
import { oneLine, plural, printResult } from "../../output.ts"
import { memoryLayer } from "../../store.ts"

const sentenceOf = ({ model, embedded, pending, unreadable, busy }: EmbedReport): string => {
  if (busy) return "Another process is embedding this memory, so this one did nothing."
  if (model === null) return "Search by meaning was turned off meanwhile."
  const sentences = [
    `Embedded ${plural(embedded, "session")} with ${oneLine(model)}.`,
    pending + unreadable === 0 && "Every session has its vectors.",
    pending > 0 && `${plural(pending, "session")} still to do.`,
    unreadable > 0 &&
      `It does not know the language of ${plural(unreadable, "session")}, which only words will find. A multilingual --model may.`,
  ]
  return sentences.filter(Boolean).join(" ")
}

const turnOff = Effect.gen(function* () {
  const { erased } = yield* MemoryTree.use((memory) => memory.deleteVectors)
  yield* printResult({ model: null, embedded: 0, pending: 0, erased }, () => [
    "Deleted the vectors. Search now goes by words alone.",
  ])
  if (!erased) yield* warnNotErased
})

export const command = Command.make(
  "embed",
  {
    model: optionalFlag(
      "model",
      "M",
      "A Hugging Face name or a folder, with ONNX weights, or openai:NAME (default: the last one, else Xenova/all-MiniLM-L6-v2)",
    ),
    threads: countFlag("threads", 1, "How many cores a local model may use (default: half)"),
    pooling: Flag.Literals("pooling", ["mean", "cls", "last"]).pipe(
      Flag.withDescription("How a local model's tokens become one vector (default: mean)"),
      Flag.withDefault(undefined),
    ),
    queryPrefix: optionalFlag("query-prefix", "TEXT", 'What the model wants before a query, such as "query: "'),
    passagePrefix: optionalFlag("passage-prefix", "TEXT", 'The same for a passage, such as "passage: "'),
    off: switchFlag("off", "Delete the vectors"),
  },
  Effect.fnUntraced(function* ({ off, ...options }) {
    if (off && Object.values(options).some((value) => value !== undefined)) {
      return yield* new UsageError({ message: "--off takes no other flag." })
    }
    if (off) return yield* turnOff
    const model = options.model && (yield* expandHome(options.model))
    const report = yield* embedWithProgress({ ...options, model })
    yield* printResult(report, () => [sentenceOf(report)])
  }, Effect.provide(memoryLayer)),
).pipe(Command.withDescription("Turn on search by meaning, and embed the sessions that have no vectors yet"))

export const json = "{ model, embedded, pending, busy, unreadable }"
