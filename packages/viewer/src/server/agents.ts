import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import * as Result from "effect/Result"
import type { Agents } from "forkleaf/git-layer"
import { Api } from "../api/Api.ts"
import { BadInput, NoRepository, NotFound, Unreadable } from "../api/errors.ts"
import type { Owner } from "../api/Owner.ts"
import type { Commands } from "./Commands.ts"
import { dialogOfContext, dialogOfHistory } from "./dialogs.ts"
import type { Handlers } from "./Handlers.ts"
import { filesOf } from "./patches.ts"

type Service = Agents["Service"]

interface Failure {
  readonly _tag: string
  readonly message: string
}

/** The repository's agents, or why there are none. The memory can be read either way. */
export type OpenedAgents = Result.Result<Service, Failure>

const explain = ({ _tag, message }: Failure): BadInput | NotFound | Unreadable => {
  if (_tag === "AgentNotFound" || _tag === "AmbiguousName") return new NotFound({ message })
  return _tag === "InvalidRequest" || _tag === "RevisionNotFound"
    ? new BadInput({ message })
    : new Unreadable({ message })
}

const nameOf = (agents: Service, id: string | null): Effect.Effect<string | null> =>
  id === null
    ? Effect.succeed(null)
    : Effect.match(agents.get(id), { onSuccess: ({ name }) => name, onFailure: () => null })

const diffInto = (agents: Service, id: string, into: string | undefined) =>
  Effect.map(agents.diff(id, { into }), (diff) => ({ ...diff, into }))

/** An agent's work goes to its parent. With no live parent, the usual names of a project's branch are tried. */
const usualDiff = Effect.fnUntraced(function* (agents: Service, id: string) {
  const { parent } = yield* agents.get(id)
  const live = yield* agents.list()
  if (live.some((agent) => agent.id === parent)) return yield* diffInto(agents, id, undefined)
  return yield* diffInto(agents, id, "main").pipe(
    Effect.catchTag("RevisionNotFound", () => diffInto(agents, id, "master")),
    // Its refusal asks for a branch's name.
    Effect.catchTag("RevisionNotFound", () => diffInto(agents, id, undefined)),
  )
})

/** Answers from `Agents`. */
export const layerAgents = (opened: OpenedAgents, commands: Commands): Handlers<"agents", Owner> => {
  const ask = <A>(
    question: (agents: Service) => Effect.Effect<A, Failure>,
  ): Effect.Effect<A, BadInput | NoRepository | NotFound | Unreadable> =>
    Result.isSuccess(opened)
      ? Effect.mapError(question(opened.success), explain)
      : Effect.fail(new NoRepository({ message: opened.failure.message }))

  return HttpApiBuilder.group(Api, "agents", (handlers) =>
    handlers.handleAll({
      revision: () => ask((agents) => agents.revision()),
      list: ({ query }) => ask(({ repo, status }) => Effect.map(status(query), (agents) => ({ repo, agents }))),
      status: ({ query: { id } }) =>
        ask(
          Effect.fnUntraced(function* (agents) {
            const agent = yield* agents.status(id)
            return { agent, parentName: yield* nameOf(agents, agent.parent), retire: commands.retire(agent.id) }
          }),
        ),
      context: ({ query: { id, last } }) =>
        ask((agents) =>
          Effect.map(agents.context(id), (context) => ({
            ...dialogOfContext(context, last),
            inheritedThrough: context.inherited?.through,
            pending: context.pending.map(({ name }) => name),
          })),
        ),
      withheld: ({ query: { id, last } }) =>
        ask((agents) => Effect.map(agents.withheld(id), (withheld) => dialogOfContext(withheld, last))),
      history: ({ query: { id, last } }) =>
        ask((agents) => Effect.map(agents.history(id), (turns) => dialogOfHistory(turns, last))),
      diff: ({ query: { id, into: named } }) =>
        ask(
          Effect.fnUntraced(function* (agents) {
            const diff = yield* named === undefined ? usualDiff(agents, id) : diffInto(agents, id, named)
            const { into, commit, conflicts, takenOut, leftOut } = diff
            const toCopy = { transfer: commands.transfer(id, commit, into), update: commands.update(id, into) }
            return { into, conflicts, takenOut, leftOut, files: filesOf(diff), commands: toCopy }
          }),
        ),
    }),
  )
}
