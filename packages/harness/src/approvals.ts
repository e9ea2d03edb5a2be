// An approval is an entry of the record, so any process can give it, and any later run finds it.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { entryFromToolResults } from "forkleaf/core"
import { Agents } from "forkleaf/git-layer"
import { decodeRequest } from "#git-layer/repo/InvalidRequest"
import { approvalEntry, openCallsOf } from "./transcript.ts"

/** The agent has no call of that id which waits for a result. `open` has the ids of those that do. */
export class CallNotFound extends Schema.TaggedError<CallNotFound>()("CallNotFound", {
  agent: Schema.String,
  callId: Schema.String,
  open: Schema.Array(Schema.String),
}) {
  override get message(): string {
    const next =
      this.open.length === 0
        ? "It has none. Name the agent that RunStopped gave."
        : `Its open calls are ${this.open.join(", ")}.`
    return `${this.agent} has no open call ${JSON.stringify(this.callId)}. ${next}`
  }
}

const findOpenCall = Effect.fnUntraced(function* (agent: string, callId: string) {
  const calls = openCallsOf(yield* Agents.use((agents) => agents.context(agent)))
  const found = calls.find(({ block }) => block.id === callId)
  return found ?? (yield* new CallNotFound({ agent, callId, open: calls.map(({ block }) => block.id) }))
})

export const approve = Effect.fn("Harness.approve")(function* (agent: string, callId: string) {
  yield* decodeRequest("approve", Schema.Struct({ callId: Schema.String }), { callId })
  const agents = yield* Agents
  const note = Effect.gen(function* () {
    const { approval } = yield* findOpenCall(agent, callId)
    if (approval === undefined) yield* agents.append(agent, approvalEntry(callId, "approved"))
  })
  yield* agents.exclusively(agent, note)
})

const DenyInput = Schema.Struct({ callId: Schema.String, why: Schema.NullishOr(Schema.String) })

export const deny = Effect.fn("Harness.deny")(function* (agent: string, callId: string, why?: string) {
  yield* decodeRequest("deny", DenyInput, { callId, why })
  const agents = yield* Agents
  const answer = Effect.gen(function* () {
    const { block, approval } = yield* findOpenCall(agent, callId)
    const wasStarted = approval === "started"
    if (wasStarted) yield* agents.setAside(agent)
    const outcome = wasStarted ? "An earlier attempt did not finish, and may have taken effect." : "It was not run."
    const result = `This call was denied. ${outcome} ${why ?? ""}`.trim()
    yield* agents.append(agent, entryFromToolResults([{ id: callId, name: block.name, result, isFailure: true }]))
  })
  // Under the runner's lock, so that a call which is running is not said to be denied.
  yield* agents.exclusively(agent, answer)
})
