// What holds for every request and every response, whatever the route.
import * as Effect from "effect/Effect"
import * as HttpRouter from "effect/http/HttpRouter"
import { HttpServerRequest } from "effect/http/HttpServerRequest"
import * as HttpServerResponse from "effect/http/HttpServerResponse"

/** Any port will do, so that `ssh -L` works. A site whose name was rebound to this machine still sends its own name. */
const LOOPBACK_HOST = /^(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])(?::\d+)?$/i

const foreignHost = HttpServerResponse.text(
  "The viewer answers only to the names 127.0.0.1, localhost and [::1]. " +
    'Open the link that "forkleaf view" printed. From another machine, forward the port with "ssh -L".\n',
  { status: 403 },
)

/** Stored text is never made into HTML. If it ever were, it could still run nothing and load nothing. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
]

const HEADERS = {
  "content-security-policy": POLICY.join("; "),
  // A forgotten session must not live on in the browser's cache.
  "cache-control": "no-store",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "x-dns-prefetch-control": "off",
}

/** Refuses a foreign `Host`, and adds the headers that confine the page. */
export const layerGuard = HttpRouter.middleware(
  (respond) =>
    Effect.gen(function* () {
      const { headers } = yield* HttpServerRequest
      const response = LOOPBACK_HOST.test(headers["host"] ?? "") ? yield* respond : foreignHost
      return HttpServerResponse.setHeaders(response, HEADERS)
    }),
  { global: true },
)
