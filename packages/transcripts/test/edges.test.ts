// What plain JavaScript can pass.
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import * as Arbitrary from "effect/Arbitrary"
import * as Effect from "effect/Effect"
import * as Logger from "effect/Logger"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { findFiles, readFile, readMessages, readStream, TranscriptError } from "forkleaf/transcripts"
import { fixture, fixtures } from "./support.ts"

const json = Arbitrary.schema(Schema.Json)
const option = Arbitrary.schema(
  Schema.Literals(["format", "name", "onWarning", "sessionId", "exclude", "include", "isWhole"]),
)
const damaged = "claude-code/glued-lines.jsonl"

const run = (call, ...args) => {
  const result = call(...args)
  return Stream.isStream(result) ? Stream.runDrain(result) : result
}

it.effect.prop(
  "any JSON, as any argument of any function, gives a result or a typed error",
  [json, json, option],
  Effect.fnUntraced(
    function* ([first, second, name]) {
      // A path is only ever one of the tests' own.
      const wrong = typeof first === "string" ? join(fixtures, "absent") : first
      const calls = [
        [readFile, join(fixtures, damaged), wrong],
        [readStream, Stream.succeed(fixture(damaged)), first, Stream.succeed(first)],
        [readMessages, [{ role: "user", content: "Hi", timestamp: "soon" }], first, [first]],
        [findFiles, join(fixtures, "turns"), wrong],
      ]
      for (const [call, ...subjects] of calls)
        for (const subject of subjects)
          for (const options of [undefined, second, { [name]: second }]) {
            // A defect is not caught, and fails the test.
            const outcome: Effect.Effect<unknown, unknown> = run(call, subject, options)
            yield* Effect.catch(outcome, (error) => Effect.sync(() => expect(error).toBeInstanceOf(TranscriptError)))
          }
    },
    Effect.provide(Logger.layer([])),
  ),
  { arbitrary: { runs: 40 } },
)

it.each([
  [readFile, [7], "Give its path as a string"],
  [readFile, [join(fixtures, damaged), { format: "yaml" }], "format"],
  [readStream, [Buffer.from("{}")], "Give a Stream of Uint8Array"],
  [readStream, [Stream.succeed("{}")], "Give a Stream of Uint8Array"],
  [readMessages, [{ role: "user", content: "Hi" }], "Give the messages as an array"],
  [readMessages, [[], { sessionId: 812 }], "sessionId"],
])("a wrong shape is refused, and the message names it (%#)", async (call, args, words) => {
  await expect(Effect.runPromise(run(call, ...args))).rejects.toMatchObject({
    reason: { _tag: "CannotRead" },
    message: expect.stringContaining(words),
  })
})
