import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AgentContext, type Block, type Entry } from "forkleaf/core"
import { Agents } from "forkleaf/git-layer"
import { agentArgument, agentsLayer } from "../../agents/shared.ts"
import { bold, oneLine, printable, printResult } from "../../output.ts"

const section = (title: string, text: string): ReadonlyArray<string> =>
  text === "" ? [] : [bold(`## ${oneLine(title)}`), printable(text.trimEnd()), ""]

const blockText = (block: Block): string =>
  block.type === "text" && typeof block.text === "string" ? block.text : JSON.stringify(block)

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

export const command = Command.make(
  "context",
  { agent: agentArgument },
  Effect.fn(function* ({ agent }) {
    const context = yield* Agents.use((agents) => agents.context(agent))
    yield* printResult(yield* Schema.encodeEffect(AgentContext)(context), () => render(context))
  }, Effect.provide(agentsLayer)),
).pipe(Command.withDescription("Show what an agent's next model call sees"))
