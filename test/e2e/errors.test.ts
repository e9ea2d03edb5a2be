import * as Schema from "effect/Schema"
import { expect, it } from "vitest"
import { AlreadyReported, UnreadableInput, UsageError } from "../../packages/cli/src/failure.ts"
import * as ApiErrors from "../../packages/viewer/src/api/errors.ts"
import { CannotListen } from "../../packages/viewer/src/server/listen.ts"

it.each([
  new AlreadyReported(),
  new CannotListen({ port: 80, reason: { _tag: "InUse" } }),
  new CannotListen({ port: 80, reason: { _tag: "Refused", detail: "EACCES" } }),
  ...[UnreadableInput, UsageError, ...Object.values(ApiErrors)].map((Class) => new Class({ message: "Do this." })),
])("the command's or the viewer's $_tag crosses a wire whole", (error) => {
  const codec = Schema.fromJsonString(Schema.toCodecJson(error.constructor as unknown as Schema.Codec<unknown>))
  const arrived = Schema.decodeSync(codec)(Schema.encodeSync(codec)(error))
  expect(arrived).toBeInstanceOf(error.constructor)
  expect(arrived).toEqual(error)
})
