import { readFileSync } from "node:fs"
import * as Effect from "effect/Effect"
import * as HttpRouter from "effect/http/HttpRouter"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import type * as Layer from "effect/Layer"

/** No part of a request ever becomes a path on disk: these are all the files that there are. */
const FILES = [
  { route: "/", name: "index.html", type: "text/html" },
  { route: "/page.js", name: "page.js", type: "text/javascript" },
  { route: "/page.css", name: "page.css", type: "text/css" },
  { route: "/icon.svg", name: "icon.svg", type: "image/svg+xml" },
  { route: "/licences.txt", name: "licences.txt", type: "text/plain" },
] as const

/** Serves the built page. It is read once, so an upgrade cannot give this server a page that is not its own. */
export const layerPageFiles = (folder: URL): Layer.Layer<never, never, HttpRouter.HttpRouter> =>
  HttpRouter.use((router) =>
    Effect.forEach(FILES, ({ route, name, type }) => {
      const bytes = readFileSync(new URL(name, folder))
      return router.add("GET", route, HttpServerResponse.uint8Array(bytes, { contentType: `${type}; charset=utf-8` }))
    }),
  )
