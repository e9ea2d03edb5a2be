import { createServer } from "node:http"
import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import * as Effect from "effect/Effect"
import type { HttpServer } from "effect/http/HttpServer"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"

/** "leaf" on a telephone's keys. */
const DEFAULT_PORT = 5323
const ANY_FREE_PORT = 0

/** The port is taken, or is not ours to use. */
export class CannotListen extends Schema.TaggedError<CannotListen>()("CannotListen", {
  port: Schema.Int,
  reason: Schema.Union([Schema.TaggedStruct("InUse", {}), Schema.TaggedStruct("Refused", { detail: Schema.String })]),
}) {
  override get message(): string {
    const why = this.reason._tag === "InUse" ? "another program has it" : this.reason.detail
    return `Cannot listen on port ${this.port}: ${why}. Choose another, or ask for a free one with --port 0.`
  }
}

const reasonOf = (cause: unknown): CannotListen["reason"] =>
  Predicate.hasProperty(cause, "code") && cause.code === "EADDRINUSE"
    ? { _tag: "InUse" }
    : { _tag: "Refused", detail: String(cause) }

type Listening = Effect.Effect<HttpServer["Service"], CannotListen, Scope.Scope>

const listenOn = Effect.fnUntraced(function* (port: number) {
  const server = createServer()
  const options = { host: "127.0.0.1", port, disablePreemptiveShutdown: true }
  const service = yield* Effect.mapError(
    NodeHttpServer.make(() => server, options),
    ({ cause }) => new CannotListen({ port, reason: reasonOf(cause) }),
  )
  // A browser keeps connections open, and Ctrl-C must not wait for them.
  yield* Effect.addFinalizer(() => Effect.sync(() => server.closeAllConnections()))
  return service
})

/** Listens on this machine alone. A port that was asked for is insisted on; the default gives way to a free one. */
export const listen = (port: number | undefined): Listening =>
  port === undefined ? Effect.catch(listenOn(DEFAULT_PORT), () => listenOn(ANY_FREE_PORT)) : listenOn(port)
