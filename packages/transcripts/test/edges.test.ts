// What plain JavaScript can pass.
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import * as Arbitrary from "effect/Arbitrary"
import * as Effect from "effect/Effect"
import * as Logger from "effect/Logger"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { findFiles, findSessions, readFile, readMessages, readStream } from "forkleaf/transcripts"
import { expectDoneOrRefused } from "../../../test/support/anyArguments.ts"
import { fixture, fixtures } from "./support.ts"

const json = Arbitrary.schema(Schema.Json)
const option = Arbitrary.schema(
  Schema.Literals(["format", "name", "onWarning", "sessionId", "sessionIds", "exclude", "include", "isWhole"]),
)
const damaged = "claude-code/glued-lines.jsonl"

const run = (call, ...args) => {
  const result = call(...args)
  return Stream.isStream(result) ? Stream.runDrain(result) : result
}

it.effect.prop(
  "any JSON, as any argument of any function, gives a result or InvalidInput",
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
        [findSessions, wrong],
      ]
      for (const [call, ...subjects] of calls)
        for (const subject of subjects)
          for (const options of [undefined, second, { [name]: second }]) {
            // A path may name nothing, a list may hold no messages, and a file may not be in the format that is named.
            const isAbsent = subject === join(fixtures, "absent")
            yield* expectDoneOrRefused(run(call, subject, options), isAbsent ? "CannotRead" : "NotUnderstood")
          }
    },
    Effect.provide(Logger.layer([])),
  ),
  { arbitrary: { runs: 40 } },
)

it.each([
  [readFile, [7], "readFile. Expected string"],
  [readFile, [join(fixtures, damaged), { format: "yaml" }], "format"],
  [readStream, [Buffer.from("{}")], "a Stream of Uint8Array"],
  [readStream, [Stream.succeed("{}")], "a Stream of Uint8Array"],
  [readMessages, [{ role: "user", content: "Hi" }], "Expected array"],
  [findFiles, [7], "findFiles"],
  [readMessages, [[], { sessionId: 812 }], "sessionId"],
])("a wrong shape is refused, and the message names it (%#)", async (call, args, words) => {
  await expect(Effect.runPromise(run(call, ...args))).rejects.toMatchObject({
    reason: { _tag: "InvalidInput" },
    message: expect.stringContaining(words),
  })
})
