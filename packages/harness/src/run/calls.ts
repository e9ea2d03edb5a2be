// Runs the calls that are open, in three turns: the ordinary ones, each approved one, and those that start children.
import * as Arr from "effect/Array"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Logger from "effect/Logger"
import { type AgentContext, contextToPrompt } from "forkleaf/core"
import { Agents } from "forkleaf/git-layer"
import type { CurrentAgent } from "../CurrentAgent.ts"
import { DelegationError } from "../DelegationError.ts"
import { RunStopped } from "../RunStopped.ts"
import { approvalEntry, type OpenCall, openCallsOf } from "../transcript.ts"
import { type Job, runBatch } from "./batch.ts"
import { emit } from "./family.ts"
import type { Settings } from "./options.ts"
import { type Turn, turnOf } from "./tools.ts"

/** An agent in a run. `runChild` runs another in the same way, and gives its answer. */
export interface Runner<E, R> {
  readonly id: string
  readonly settings: Settings<E, R>
  readonly runChild: (agent: string) => Effect.Effect<string, E, R>
}

/** A parent's model can do something about these. */
const forTheParent = (error: unknown): DelegationError | undefined => {
  if (!(error instanceof RunStopped)) return undefined
  const { agent, reason } = error
  if (reason._tag !== "TooManySteps" && reason._tag !== "OutputUnfinished") return undefined
  const what = reason._tag === "TooManySteps" ? `has not answered after ${reason.limit} steps` : "was cut off"
  return new DelegationError({ message: `${agent} ${what}. Follow up to have it go on, or discard it.` })
}

const runCall = Effect.fn("Harness.tool")(function* <E, R>(
  { id, settings, runChild }: Runner<E, R>,
  { block, key }: OpenCall,
  worktree: () => string,
) {
  yield* Effect.annotateCurrentSpan("forkleaf.agent", id)
  const services = yield* Effect.context<R>()
  // What stops a child passes the handler by, so that no handler's types must name it, and none can swallow it.
  const childStopped = yield* Deferred.make<never, E>()
  const stop = (error: E) => Effect.andThen(Deferred.fail(childStopped, error), Effect.never)
  const agent: CurrentAgent["Service"] = {
    id,
    callKey: key,
    get worktree() {
      return worktree()
    },
    run: (child) =>
      runChild(child).pipe(
        Effect.catch((error): Effect.Effect<never, DelegationError> => forTheParent(error) ?? stop(error)),
        Effect.provideContext(services),
      ),
  }
  yield* emit({ _tag: "Call", agent: id, id: block.id, name: block.name, input: block.input })
  return yield* Effect.raceFirst(settings.tools.run(block, agent), Deferred.await(childStopped))
})

/** A tool that never asked where the worktree is has not edited it. */
const jobOf = <E, R>(runner: Runner<E, R>, call: OpenCall, folder: string): Job<E, R> => {
  let hasAsked = false
  const worktree = (): string => {
    hasAsked = true
    return folder
  }
  return { run: runCall(runner, call, worktree), mayHaveEdited: () => hasAsked }
}

const setAside = Effect.fnUntraced(function* (agent: string) {
  const { paths, ref } = yield* Agents.use((agents) => agents.setAside(agent))
  if (ref === null) return
  // Standard output may be the program's answer, or a protocol.
  yield* Effect.logWarning(`A step of ${agent} did not finish, and is made again. Its edits are kept in ${ref}.`).pipe(
    Effect.provideService(Logger.LogToStderr, true),
  )
  yield* emit({ _tag: "SetAside", agent, paths, ref })
})

/** `isResumed` says that an earlier run recorded the calls, and may have begun them. */
export const answerCalls = Effect.fnUntraced(function* <E, R>(
  runner: Runner<E, R>,
  context: AgentContext,
  { isResumed }: { readonly isResumed: boolean },
) {
  const agents = yield* Agents
  const { id, settings } = runner
  const calls = openCallsOf(context)
  const prompt = () => contextToPrompt(context)
  const turns = yield* Effect.forEach(calls, (call) => turnOf(settings.tools.definitions, call, prompt))
  const callsOf = (turn: Turn) => calls.filter((_, at) => turns[at] === turn)
  const { worktree } = yield* agents.checkout(id)
  const together = (some: ReadonlyArray<OpenCall>) =>
    runBatch(
      id,
      some.map((call) => jobOf(runner, call, worktree)),
      settings.concurrency,
    )

  const mayHaveBegun = callsOf("first").length > 0 || calls.some(({ approval }) => approval === "started")
  if (isResumed && mayHaveBegun) yield* setAside(id)
  yield* together(callsOf("first"))
  // Alone, so that its result is recorded as soon as it is there. What a person edited while it waited is kept.
  for (const call of callsOf("approved")) {
    yield* agents.append(id, approvalEntry(call.block.id, "started"), { all: true })
    yield* together([call])
  }
  const left = callsOf("left").map(({ block }) => block)
  if (Arr.isArrayNonEmpty(left)) yield* new RunStopped({ agent: id, reason: { _tag: "CallsLeftToYou", calls: left } })
  yield* together(callsOf("last"))
})
