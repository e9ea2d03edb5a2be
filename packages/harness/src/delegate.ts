import type * as Tool from "effect/ai/Tool"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Agents, type Diff, type ForkOptions } from "forkleaf/git-layer"
import { Options } from "#core/input/decode"
import { decodeRequest, invalid } from "#git-layer/repo/InvalidRequest"
import { answerFormOf } from "./run/answerForm.ts"
import { runAgent } from "./run/loop.ts"
import { type RunOptions, settingsOf } from "./run/options.ts"

/** A child's goal and birth, and how it is run. With a `key`, a task is delegated once, however often it is asked for. */
export interface DelegateOptions<T extends Record<string, Tool.Any> = {}, A = string>
  extends Omit<ForkOptions, "once" | "worktree">, RunOptions<T> {
  /** The child is asked for JSON of this form, and is asked again until it fits. Without it, the answer is its text. */
  readonly answer?: Schema.Codec<A, unknown> | undefined
}

/** A child that has answered. Its work is still its own: review `diff`, then transfer it or retire the child. */
export interface Delegated<A = string> {
  readonly id: string
  readonly answer: A
  readonly diff: Diff
  /** Whether its `key` had been delegated before, and that child is retired. Its `diff` is then empty. */
  readonly retired: boolean
}

const DelegateInput = Options({ answer: Schema.optional(Schema.declare(Schema.isSchema, { expected: "a Schema" })) })

const NO_CHANGES = { files: [], patch: "", conflicts: [], unresolved: [], needsCommits: [], leftOut: [], takenOut: [] }

const lastAnswerOf = Effect.fnUntraced(function* (id: string) {
  const history = yield* Agents.use((agents) => agents.history(id))
  return history.findLast(({ role }) => role === "assistant")?.content ?? ""
})

export const delegate = Effect.fn("Harness.delegate")(function* <T extends Record<string, Tool.Any>, A>(
  parent: string,
  options: DelegateOptions<T, A>,
) {
  // All is checked first, so that a bad option leaves no child behind.
  const settings = yield* settingsOf("delegate", options)
  yield* decodeRequest("delegate", DelegateInput, options)
  const answerForm = options?.answer ? yield* answerFormOf(options.answer) : undefined

  const agents = yield* Agents
  const { id } = yield* agents.fork(parent, { ...options, once: true })
  const { retired, work, parent: ownParent } = yield* agents.get(id)
  const text = retired ? yield* lastAnswerOf(id) : (yield* runAgent(id, { ...settings, answerForm })).answer
  const unfit = (problem: string) =>
    invalid(`${id} is retired, and its answer does not fit. ${problem} Use another key.`)
  const answer = answerForm === undefined ? (text as A) : yield* Effect.mapError(answerForm.decode(text), unfit)
  const diff = retired ? { ...NO_CHANGES, commit: work, into: ownParent ?? parent } : yield* agents.diff(id)
  const delegated: Delegated<A> = { id, answer, diff, retired }
  return delegated
})
