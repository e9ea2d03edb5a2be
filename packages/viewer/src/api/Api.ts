import * as HttpApi from "effect/http-api/HttpApi"
import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as Schema from "effect/Schema"
import { AgentsApi } from "./agents.ts"
import { Unauthorized } from "./errors.ts"
import { MemoryApi } from "./memory.ts"
import { Owner } from "./Owner.ts"

/** Trades the key in a link for the token. The key is the token itself, or a ticket that works once. */
class AuthApi extends HttpApiGroup.make("auth").add(
  HttpApiEndpoint.post("enter", "/enter", {
    payload: Schema.Struct({ key: Schema.String }),
    success: Schema.String,
    error: Unauthorized,
  }),
) {}

/** All that passes between the page and the server. It types the handlers, the client and the errors of both. */
export class Api extends HttpApi.make("viewer")
  .add(MemoryApi, AgentsApi)
  // It guards the groups above it.
  .middleware(Owner)
  .add(AuthApi)
  .prefix("/api") {}
