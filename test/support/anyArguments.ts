import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { expect } from "vitest"

/** The value itself, and the value in each field of a good argument, which gets it past the first check. */
export const around = (value, good, ...optional) => [
  value,
  ...[...Object.keys(good), ...optional].map((field) => ({ ...good, [field]: value })),
]

/** An error comes back from JSON as the same class, with the same fields and message. */
export const expectRoundTrip = (error) => {
  const codec = Schema.fromJsonString(Schema.toCodecJson(error.constructor))
  const json = Schema.encodeSync(codec as any)(error)
  const back: any = Schema.decodeSync(codec as any)(json)
  expect([back.constructor, back.message, back.reason?._tag]).toEqual([
    error.constructor,
    error.message,
    error.reason?._tag,
  ])
  expect(Schema.encodeSync(codec as any)(back)).toBe(json)
}

/** Runs an effect or a stream, which must succeed or fail for the reason `InvalidInput`, or for one of those `allowed`. */
export const expectDoneOrRefused = (attempt, ...allowed: Array<string>): Effect.Effect<unknown> =>
  Effect.catch(Effect.isEffect(attempt) ? attempt : Stream.runDrain(attempt), (error: any) =>
    Effect.sync(() => {
      expect(["InvalidInput", ...allowed], error.message).toContain(error.reason?._tag ?? error.kind ?? error._tag)
      expectRoundTrip(error)
    }),
  ) as Effect.Effect<unknown>
