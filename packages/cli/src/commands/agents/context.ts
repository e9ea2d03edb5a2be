import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { AgentContext, Block, Entry } from "forkleaf/core"
import { Agents } from "forkleaf/git-layer"
import { agentArgument, agentsLayer } from "../../agents/shared.ts"
import { bold, jsonText, oneLine, printable, printResult } from "../../output.ts"

const section = (title: string, text: string): ReadonlyArray<string> =>
  text === "" ? [] : [bold(`## ${oneLine(title)}`), printable(text.trimEnd()), ""]

const blockText = (block: Block): string => (block.type === "text" ? block.text : JSON.stringify(block))

const entrySection = (entry: Entry): ReadonlyArray<string> =>
  entry.kind === "message"
    ? section(`${entry.seq} ${entry.sender}`, entry.text)
    : section(`${entry.seq} ${entry.kind === "model" ? entry.model : "tool"}`, entry.content.map(blockText).join("\n"))

const render = ({ goal, soul, pins, summaries, skills, transcript, pending }: AgentContext): ReadonlyArray<string> => [
  ...section("goal", goal),
  ...section("soul", soul),
  ...Object.entries({ pin: pins, summary: summaries, skill: skills }).flatMap(([kind, documents]) =>
    documents.flatMap(({ name, text }) => section(`${kind} ${name}`, text)),
  ),
  ...transcript.flatMap(entrySection),
  ...section("pending calls", pending.map(({ id, name }) => `${name} (${id})`).join("\n")),
]

const formatFlag = Flag.Literals("format", ["anthropic", "openai-chat", "vercel"]).pipe(
  Flag.withDescription("Print { system, messages } as JSON for this SDK"),
  Flag.optional,
)

export const command = Command.make(
  "context",
  { agent: agentArgument, format: formatFlag },
  Effect.fn(function* ({ agent, format }) {
    const context = yield* Agents.use((agents) => agents.context(agent))
    // Not encoded with its Schema, which would drop the fields that a provider added to a block.
    if (Option.isNone(format)) return yield* printResult(context, () => render(context))
    const { contextToMessages } = yield* Effect.promise(() => import("../../agents/sdkMessages.ts"))
    const messages = contextToMessages(context, format.value)
    yield* printResult(messages, () => [jsonText(messages)])
  }, Effect.provide(agentsLayer)),
).pipe(Command.withDescription("Show what an agent's next model call sees"))

export const json = "the context, or with --format { system?, messages }"
