import type { TimeoutError } from "effect/Cause"
import * as Effect from "effect/Effect"
import * as HttpApiClient from "effect/http-api/HttpApiClient"
import * as HttpApiMiddleware from "effect/http-api/HttpApiMiddleware"
import * as FetchHttpClient from "effect/http/FetchHttpClient"
import type { HttpClientError } from "effect/http/HttpClientError"
import * as HttpClientRequest from "effect/http/HttpClientRequest"
import type { SchemaError } from "effect/Schema"
import { Api } from "../../api/Api.ts"
import type { BadInput, NoRepository, NotFound, Unauthorized, Unreadable } from "../../api/errors.ts"
import { hashOf, linkOf, withParams } from "../../api/links.ts"
import { Owner } from "../../api/Owner.ts"

/** Every way in which a call can fail. */
export type Failure =
  | BadInput
  | NoRepository
  | NotFound
  | Unauthorized
  | Unreadable
  | HttpClientError
  | SchemaError
  | TimeoutError

/** How long the cheapest of calls may take, before the server is said to hang. */
export const QUICK_ANSWER = "5 seconds"

const TOKEN = "forkleaf-token"

// It is read for each request, so when one tab gets a new run's token, the others come back to life.
const sendToken = HttpApiMiddleware.layerClient(Owner, ({ next, request }) =>
  next(HttpClientRequest.bearerToken(request, localStorage.getItem(TOKEN) ?? "")),
)

/** The server, with the types of its definition. */
export const api: HttpApiClient.ForApi<typeof Api> = HttpApiClient.make(Api).pipe(
  Effect.provide([sendToken, FetchHttpClient.layer]),
  Effect.runSync,
)

/** Takes the key out of the address bar, and keeps the token that it buys. A stale key leaves a good token in place. */
export const admit: Effect.Effect<void> = Effect.gen(function* () {
  const link = linkOf(location.hash)
  const key = link.params.get("token")
  if (key === null) return
  history.replaceState(null, "", hashOf(withParams(link, { token: undefined })))
  localStorage.setItem(TOKEN, yield* api.auth.enter({ payload: { key } }))
}).pipe(
  Effect.timeout(QUICK_ANSWER),
  // The first request for data then fails too, and that is what the page reports.
  Effect.ignore,
)
