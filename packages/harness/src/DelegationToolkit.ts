import * as Tool from "effect/ai/Tool"
import * as Toolkit from "effect/ai/Toolkit"
import * as Effect from "effect/Effect"
import type * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { SinkError } from "forkleaf/archivist"
import { MalformedEntry } from "forkleaf/core"
import { Agents, GitError, RepositoryFileError } from "forkleaf/git-layer"
import { listed } from "#git-layer/repo/errors"
import { CurrentAgent } from "./CurrentAgent.ts"
import { DelegationError } from "./DelegationError.ts"
import type { ErrorOf } from "./ErrorOf.ts"
import { Harness } from "./Harness.ts"
import { RunsLast } from "./run/tools.ts"

const text = (description: string) => Schema.String.annotate({ description })
const paths = (description: string) => Schema.Array(Schema.String).annotate({ description })
const child = text("The id that spawn gave.")

type OfAgents = ErrorOf<"fork" | "append" | "transfer" | "conversation" | "remove">

/** A model can do nothing about a full disk or a broken git. These end the run, which can be resumed. */
const Breakdown = Schema.Union([
  Schema.declare((error): error is Extract<OfAgents, GitError> => error instanceof GitError),
  RepositoryFileError,
  MalformedEntry,
  SinkError,
])

const shared = { failure: Schema.Union([DelegationError, Breakdown]), dependencies: [CurrentAgent] }

const Report = Schema.Struct({
  child: Schema.String,
  answer: Schema.String,
  files: paths("The files that it changed. They are not yours until you take them."),
  conflicts: paths("The files that you have both changed. Ask it with follow_up to settle them."),
})

const Spawn = Tool.make("spawn", {
  description:
    "Give a task to a new sub-agent, and wait for its answer. It gets a copy of your files and none of this conversation. " +
    "Several calls in one step run at once. Afterwards review its work, then take it or discard it.",
  parameters: Schema.Struct({ goal: text("The whole task, with everything that the sub-agent needs to know.") }),
  success: Report,
  ...shared,
}).annotate(RunsLast, true)

const Review = Tool.make("review", {
  description: "Read the changes that taking a sub-agent's work would make to your files. Long patches come in pages.",
  parameters: Schema.Struct({
    child,
    offset: Schema.optional(Schema.Natural.annotate({ description: "The nextOffset of the last page." })),
  }),
  success: Schema.Struct({
    patch: Schema.String,
    conflicts: Schema.Array(Schema.String),
    nextOffset: Schema.optionalKey(Schema.Int),
  }),
  ...shared,
})

const FollowUp = Tool.make("follow_up", {
  description:
    "Send a sub-agent a message, and wait for its answer. It first gets your latest files, with any conflicts marked.",
  parameters: Schema.Struct({ child, message: text("What it should do next.") }),
  success: Report,
  ...shared,
}).annotate(RunsLast, true)

const Take = Tool.make("take", {
  description: "Bring a sub-agent's changes into your files, and retire it.",
  parameters: Schema.Struct({
    child,
    settled: Schema.optional(paths("Only if an earlier take said so: conflicting files to take as it has them.")),
  }),
  success: Schema.Struct({
    files: Schema.Array(Schema.String),
    leftOut: Schema.Array(Schema.String),
    note: Schema.optionalKey(Schema.String),
  }),
  ...shared,
})

const Discard = Tool.make("discard", {
  description: "Retire a sub-agent and its own sub-agents, without taking their changes.",
  parameters: Schema.Struct({ child }),
  success: Schema.String,
  ...shared,
})

/** Tools with which a model delegates: `spawn`, `review`, `follow_up`, `take` and `discard`. Merge it with your own. */
export const DelegationToolkit = Toolkit.make(Spawn, Review, FollowUp, Take, Discard)

/** In characters: about 5,000 tokens. */
const PAGE_LENGTH = 20_000

type Failure = DelegationError | SinkError | OfAgents

/** A refused transfer names commands for a terminal, which a model with these tools must not go and run. */
const forModel = (error: Failure): string => {
  switch (error._tag) {
    case "TransferConflict":
      return `Its work conflicts with yours in ${listed(error.paths)}. Use follow_up to have it settle them.`
    case "WorkTakenOut":
      return `You took its work in ${listed(error.paths)} before, and removed it. Use follow_up to have it undo that work, or discard it.`
    case "UnresolvedConflicts":
      return `It has not settled the conflicts in ${listed(error.paths)}. Use follow_up to have it settle them.${
        error.unmarked.length === 0
          ? ""
          : ` No markers show those in ${listed(error.unmarked)}, which can also be taken as settled.`
      }`
    default:
      return error.message
  }
}

/** The model is told of a refusal, and can choose another way. */
const toldToModel = Effect.mapError((error: Failure) =>
  Schema.is(Breakdown)(error) ? error : new DelegationError({ message: forModel(error) }),
)

/** The handlers of `DelegationToolkit`. A model reaches only its own children through them, and the fork limits hold. */
export const layerDelegationToolkit: Layer.Layer<
  Tool.HandlersFor<typeof DelegationToolkit.tools>,
  never,
  Agents | Harness
> = DelegationToolkit.toLayer(
  Effect.gen(function* () {
    const agents = yield* Agents
    const harness = yield* Harness

    const ownChild = Effect.fnUntraced(function* (wanted: string) {
      const found = yield* agents.get(wanted)
      if (found.parent === (yield* CurrentAgent).id) return found
      return yield* new DelegationError({ message: `${wanted} is not your sub-agent. Use an id that spawn gave you.` })
    })

    const runAndReport = Effect.fnUntraced(function* (id: string) {
      const answer = yield* (yield* CurrentAgent).run(id)
      const { files, conflicts } = yield* agents.diff(id)
      return { child: id, answer, files: files.map(({ path }) => path), conflicts }
    })

    return {
      spawn: Effect.fnUntraced(function* ({ goal }) {
        const { id: parent, callKey: key } = yield* CurrentAgent
        const { id } = yield* agents.fork(parent, { goal, key })
        return yield* runAndReport(id)
      }, toldToModel),

      review: Effect.fnUntraced(function* ({ child, offset = 0 }) {
        const { patch, conflicts } = yield* agents.diff((yield* ownChild(child)).id)
        const end = offset + PAGE_LENGTH
        return { patch: patch.slice(offset, end), conflicts, ...(end < patch.length && { nextOffset: end }) }
      }, toldToModel),

      follow_up: Effect.fnUntraced(function* ({ child, message }) {
        const { id } = yield* ownChild(child)
        const { id: from, callKey: key } = yield* CurrentAgent
        // When this call is made again after a crash, the update finds nothing new, and the key no second message.
        yield* agents.update(id)
        const { conflicts } = yield* agents.diff(id)
        const notice = conflicts.length === 0 ? "" : `\n\nSettle the conflict markers in: ${conflicts.join(", ")}`
        yield* agents.append(id, { kind: "message", sender: "parent", from, text: message + notice }, { key })
        return yield* runAndReport(id)
      }, toldToModel),

      take: Effect.fnUntraced(function* ({ child, settled }) {
        const { id, retired } = yield* ownChild(child)
        if (retired) return { files: [], leftOut: [], note: "It was taken or discarded already." }
        const { paths: files, leftOut } = yield* agents.transfer(id, { settled })
        return yield* harness.retire(id, { recursive: true }).pipe(
          Effect.as({ files, leftOut }),
          Effect.catchTag("RemoveRefused", ({ message }) => Effect.succeed({ files, leftOut, note: message })),
        )
      }, toldToModel),

      discard: Effect.fnUntraced(function* ({ child }) {
        yield* harness.retire((yield* ownChild(child)).id, { recursive: true, force: true })
        return "Discarded."
      }, toldToModel),
    }
  }),
)
