import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { Agents, type AgentStatus } from "forkleaf/git-layer"
import { agentsLayer } from "../../agents/shared.ts"
import { switchFlag } from "../../flags.ts"
import { accent, bold, dim, oneLine, printResult } from "../../output.ts"

const GOAL_WIDTH = 72

const progressOf = ({ retired, state, uncommitted, untransferred }: AgentStatus): string =>
  [
    retired ? "retired" : state,
    ...(uncommitted.length === 0 ? [] : [`${uncommitted.length} uncommitted`]),
    ...(untransferred.length === 0 ? [] : [`${untransferred.length} untransferred`]),
  ].join(", ")

const describe = (agent: AgentStatus): string => {
  const { id, name, role, goal } = agent
  const characters = Array.from(oneLine(goal))
  const brief = characters.slice(0, GOAL_WIDTH).join("") + (characters.length > GOAL_WIDTH ? "…" : "")
  return [
    ...(name === null ? [] : [bold(oneLine(name))]),
    accent(`(${oneLine(role ?? "no dispatch commit")})`),
    brief,
    `[${progressOf(agent)}]`,
    dim(id),
  ].join(" ")
}

/** An agent whose parent is gone is drawn as a root. */
const draw = (all: ReadonlyArray<AgentStatus>): ReadonlyArray<string> => {
  const below = (parent: string, margin: string): ReadonlyArray<string> =>
    all
      .filter((agent) => agent.parent === parent)
      .flatMap((agent, index, { length }) => {
        const [branch, rest] = index === length - 1 ? ["└─ ", "   "] : ["├─ ", "│  "]
        return [margin + branch + describe(agent), ...below(agent.id, margin + rest)]
      })
  const ids = new Set<string | null>(all.map(({ id }) => id))
  return all.filter(({ parent }) => !ids.has(parent)).flatMap((root) => [describe(root), ...below(root.id, "")])
}

export const command = Command.make(
  "agents",
  { retired: switchFlag("retired", "Draw the retired agents too") },
  Effect.fn(function* ({ retired }) {
    const agents = yield* Agents.use(({ status }) => status({ retired }))
    yield* printResult({ agents }, () =>
      agents.length === 0 ? ['No agents. Make one with "forkleaf start".'] : draw(agents),
    )
  }, Effect.provide(agentsLayer)),
).pipe(Command.withDescription("Draw the tree of live agents, with their roles, goals and states"))

export const json = "{ agents }"
