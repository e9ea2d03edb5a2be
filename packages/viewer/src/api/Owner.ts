import * as HttpApiMiddleware from "effect/http-api/HttpApiMiddleware"
import * as HttpApiSecurity from "effect/http-api/HttpApiSecurity"
import { Unauthorized } from "./errors.ts"

/** Lets in only who has the token. It travels in a header, since a cookie would go to every other port on localhost. */
export class Owner extends HttpApiMiddleware.Service<Owner>()("forkleaf/viewer/Owner", {
  requiredForClient: true,
  security: { bearer: HttpApiSecurity.bearer },
  error: Unauthorized,
}) {}
