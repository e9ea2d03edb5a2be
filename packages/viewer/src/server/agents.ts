import { stripVTControlCharacters } from "node:util"
import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import * as Result from "effect/Result"
import { Agents } from "forkleaf/git-layer"
import { Api } from "../api/Api.ts"
import { BadInput, NoRepository, NotFound, Unreadable } from "../api/errors.ts"
import type { Owner } from "../api/Owner.ts"
import type { Commands } from "./Commands.ts"
import { dialogOfContext, dialogOfTimeline } from "./dialogs.ts"
import type { Extras, Failure } from "./Extras.ts"
import type { Handlers } from "./Handlers.ts"
import { reviewOf } from "./review.ts"

type Service = Agents["Service"]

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

/** A page that follows a run asks for this much again and again. */
const LOG_CHARACTERS = 20_000

/** The end of a log, as a terminal would leave it: with no colours, and only the last state of a progress bar. */
const endOf = (log: string): { readonly text: string; readonly isCut: boolean } => ({
  text: stripVTControlCharacters(log.slice(-LOG_CHARACTERS)).replace(/^[^\n]*\r(?=[^\r\n])/gm, ""),
  isCut: log.length > LOG_CHARACTERS,
})

/** Answers from `Agents`. */
export const layerAgents = (
  opened: OpenedAgents,
  commands: Commands,
  readLog: Extras["readLog"],
): Handlers<"agents", Owner> => {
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
        ask((agents) => Effect.map(agents.timeline(id), (timeline) => dialogOfTimeline(timeline, last))),
      log: ({ query: { id } }) =>
        ask((agents) =>
          readLog(id).pipe(
            Effect.map(({ text }) => ({ ...endOf(text), command: commands.logs(id) })),
            Effect.provideService(Agents, agents),
          ),
        ),
      diff: ({ query }) => ask((agents) => reviewOf(agents, commands, query)),
    }),
  )
}
