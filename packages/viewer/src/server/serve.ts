import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import * as HttpRouter from "effect/http/HttpRouter"
import * as HttpServer from "effect/http/HttpServer"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import type { MemoryTree } from "forkleaf/memory-tree"
import { Api } from "../api/Api.ts"
import { hashOf, type Link, withParams } from "../api/links.ts"
import { layerAgents, type OpenedAgents } from "./agents.ts"
import { layerAuth, layerOwner, newKeys } from "./auth.ts"
import type { Commands } from "./Commands.ts"
import type { Extras } from "./Extras.ts"
import { layerGuard } from "./guard.ts"
import { type CannotListen, listen } from "./listen.ts"
import { layerMemory } from "./memory.ts"
import { layerPageFiles } from "./pageFiles.ts"

/** What to serve, and where. */
export interface ViewerOptions extends Extras {
  /** 0 asks for a free one. */
  readonly port: number | undefined
  /** The folder of the built page. */
  readonly page: URL
  /** The view that the links open. */
  readonly first: Link
  readonly agents: OpenedAgents
  readonly commands: Commands
}

/** The ways into a running viewer. */
export interface Viewer {
  /** For its owner's eyes. It works as long as the server runs. */
  readonly url: string
  /** For a program's arguments, which others can see. It works once, and only for two minutes. */
  readonly oneTimeUrl: string
  /** Ends that link sooner. */
  readonly revoke: Effect.Effect<void>
}

/** Serves the page and its API until the scope closes. */
export const serve = Effect.fnUntraced(function* (
  options: ViewerOptions,
): Effect.fn.Return<Viewer, CannotListen, MemoryTree | Scope.Scope> {
  const { port, page, first, agents, commands, readLog, why } = options
  const keys = yield* newKeys
  const server = yield* listen(port)

  const api = HttpApiBuilder.layer(Api).pipe(
    Layer.provide([layerAuth(keys), layerMemory(commands, why), layerAgents(agents, commands, readLog)]),
    Layer.provide(layerOwner(keys)),
  )
  const routes = Layer.mergeAll(layerGuard, api, layerPageFiles(page))
  yield* HttpRouter.serve(routes, { disableLogger: true, disableListenLog: true }).pipe(
    Layer.provide([Layer.succeed(HttpServer.HttpServer, server), NodeHttpServer.layerHttpServices]),
    Layer.build,
  )

  const origin = HttpServer.formatAddress(server.address)
  const urlWith = (token: string): string => new URL(hashOf(withParams(first, { token })), origin).href
  return { url: urlWith(keys.token), oneTimeUrl: urlWith(keys.ticket), revoke: Effect.asVoid(keys.spendTicket) }
})
