import { it } from "@effect/vitest"
import * as Arbitrary from "effect/Arbitrary"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { followLog, readLog, runProgram } from "forkleaf/harness"
import { around, expectDoneOrRefused } from "../../../test/support/anyArguments.ts"
import { atLeast, slow } from "../../../test/support/effort.ts"
import { withHarness } from "./support.ts"

const json = Arbitrary.schema(Schema.Json)
const ofRun = ["toolkit", "maxSteps", "concurrency", "retry", "budget", "compactAt"]

/** A text may be a well-formed name of nothing, and a number a limit that is reached. */
const TRUE_OF_GOOD_INPUT = ["AgentNotFound", "CallNotFound", "TooManySteps", "OverBudget", "ProgramNotStarted"]

it.live.prop(
  "any JSON, as any argument of any method, gives a result or InvalidInput",
  [json],
  ([value]) =>
    Effect.promise(() =>
      withHarness(
        () => "Done.",
        function* ({ agents, harness }) {
          const calls: Array<[any, Array<unknown>]> = [
            [harness.run, [...around(value, {}, ...ofRun), { budget: { tokens: value } }]],
            [harness.stream, around(value, {}, ...ofRun)],
            [harness.delegate, around(value, { goal: "g" }, "answer", "key", "retry")],
            [harness.approve, [value]],
            [harness.deny, [value]],
            [(agent, why) => harness.deny(agent, "call", why), [value]],
            [runProgram, around(value, { command: ["true"] }, "app", "args", "message", "signal", "onStderr")],
            [readLog, [value]],
            [followLog, [value]],
            [harness.retire, around(value, {}, "recursive", "force")],
          ]
          for (const [method, seconds] of calls) {
            const { id } = yield* agents.start({ goal: "g" })
            yield* expectDoneOrRefused(method(value, seconds.at(-1)), ...TRUE_OF_GOOD_INPUT)
            for (const second of seconds) yield* expectDoneOrRefused(method(id, second), ...TRUE_OF_GOOD_INPUT)
          }
        },
      ),
    ),
  { ...slow, arbitrary: { runs: atLeast(4) } },
)
