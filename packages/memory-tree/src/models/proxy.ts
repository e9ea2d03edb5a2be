// Node's own `fetch` takes no notice of HTTP_PROXY, HTTPS_PROXY and NO_PROXY. undici's does, and is loaded only then.
import * as Effect from "effect/Effect"
import { setting } from "./environment.ts"
import { whyOf } from "./Model.ts"

type Fetch = typeof fetch

/** As for curl, the lower-case name comes first. */
const inEitherCase = Effect.fnUntraced(function* (name: string) {
  return (yield* setting(name.toLowerCase())) ?? (yield* setting(name)) ?? ""
})

const proxyIn = (name: string): Effect.Effect<string> =>
  Effect.map(inEitherCase(name), (proxy) => (proxy === "" || proxy.includes("://") ? proxy : `http://${proxy}`))

const noting =
  (note: string, request: Fetch): Fetch =>
  (url, init) =>
    request(url, init).catch((error: unknown) => Promise.reject(new Error(`${whyOf(error)}; ${note}`)))

/** A `fetch` that heeds the proxy variables, unless it is to `bypass` them. The failure is a sentence for the user. */
export const proxiedFetch = Effect.fnUntraced(function* ({ bypass = false } = {}): Effect.fn.Return<Fetch, string> {
  const httpProxy = yield* proxyIn("HTTP_PROXY")
  const httpsProxy = yield* proxyIn("HTTPS_PROXY")
  const noProxy = yield* inEitherCase("NO_PROXY")
  if (httpProxy === "" && httpsProxy === "") return fetch
  if (bypass) return noting("no proxy is used for this address", fetch)

  const undici = yield* Effect.promise(() => import("undici"))
  const dispatcher = yield* Effect.try({
    // Many proxies open a tunnel only for https, so plain http asks for none.
    try: () => new undici.EnvHttpProxyAgent({ httpProxy, httpsProxy, noProxy, proxyTunnel: false }),
    // The cause would quote the proxy's password.
    catch: () => "HTTP_PROXY and HTTPS_PROXY must be URLs, as in http://proxy.example.com:3128.",
  })
  // It is the same `fetch` as Node's, but for the types of its release.
  const request = undici.fetch as (url: unknown, init: object) => Promise<Response>
  return noting("the proxy in HTTPS_PROXY or HTTP_PROXY is used for hosts that are not in NO_PROXY", (url, init) =>
    request(url, { ...init, dispatcher }),
  )
})
