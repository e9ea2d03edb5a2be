import { mkdirSync, writeFileSync } from "node:fs"
import { request } from "node:http"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import * as Effect from "effect/Effect"
import * as HttpApi from "effect/http-api/HttpApi"
import * as Layer from "effect/Layer"
import * as ManagedRuntime from "effect/ManagedRuntime"
import * as Scope from "effect/Scope"
import { Archivist, type TreeLeafSink } from "forkleaf/archivist"
import type { Conversation } from "forkleaf/core"
import { Agents } from "forkleaf/git-layer"
import { readLog } from "forkleaf/harness"
import { MemoryTree, type StoreError } from "forkleaf/memory-tree"
import { type Commands, serve } from "forkleaf/viewer"
import { onTestFinished } from "vitest"
import { tempDir } from "../../../test/support/sandbox.ts"
import type { Repo } from "../../git-layer/test/support.ts"
import { Api } from "../src/api/Api.ts"
import { linkOf } from "../src/api/links.ts"

/** Every route of the API's definition. */
export const routes: Array<{ method: string; path: string }> = []
HttpApi.reflect(Api, {
  onGroup: () => {},
  onEndpoint: ({ endpoint: { method, path } }) => routes.push({ method, path }),
})

export const tokenOf = (url: string) => linkOf(new URL(url).hash).params.get("token")!

const commands: Commands = {
  resume: ({ command }) => command.join(" "),
  forget: (id) => `forget ${id}`,
  sync: "sync",
  archive: "archive",
  transfer: (id, { at, into }) => `transfer ${id} ${at} ${into}`,
  commit: (id) => `commit ${id}`,
  logs: (id) => `logs ${id}`,
  update: (id, from) => `update ${id} ${from}`,
  retire: (id) => `retire ${id}`,
}

const standInPage = () => {
  const folder = join(tempDir(), "page")
  mkdirSync(folder)
  for (const name of ["index.html", "page.js", "page.css", "icon.svg", "licences.txt", "stray.txt", "../beside.txt"])
    writeFileSync(join(folder, name), `the file ${name}`)
  return pathToFileURL(`${folder}/`)
}

interface Sent {
  method?: string
  headers?: Record<string, string>
  body?: unknown
}

/** A viewer in this process, until the test ends. */
export const viewerOf = async (
  store: Layer.Layer<MemoryTree | TreeLeafSink, StoreError>,
  repository?: Pick<Repo, "repo" | "runner">,
) => {
  const runtime = ManagedRuntime.make(Layer.provideMerge(Archivist.layer, store))
  const opening = repository
    ? Effect.provide(Agents, Layer.provide(Agents.layer({ repo: repository.repo }), repository.runner))
    : Effect.fail({ _tag: "GitError", message: "It is not a git repository." })
  const agents = await Effect.runPromise(
    Effect.result<Agents["Service"], { _tag: string; message: string }, never>(opening),
  )
  const serving = serve({
    port: 0,
    page: standInPage(),
    first: linkOf(""),
    agents,
    commands,
    readLog,
    why: () => Effect.succeed(null),
  })
  const viewer = await runtime.runPromise(Effect.provideService(serving, Scope.Scope, runtime.scope))
  onTestFinished(() => runtime.dispose())
  const token = tokenOf(viewer.url)

  /** Not `fetch`, which sets the Host itself and tidies the path. */
  const send = (path: string, { method, headers, body }: Sent = {}) =>
    new Promise<{ status: number; text: string; headers: Record<string, unknown> }>((resolve, reject) => {
      const all = { "content-type": "application/json", ...headers }
      request(new URL(viewer.url).origin, { path, method, headers: all }, async (response) => {
        const text = Buffer.concat(await response.toArray()).toString()
        resolve({ status: response.statusCode!, text, headers: response.headers })
      })
        .on("error", reject)
        .end(body === undefined ? undefined : JSON.stringify(body))
    })

  const get = async (path: string, query: Record<string, string> = {}) => {
    const headers = { authorization: `Bearer ${token}` }
    const { status, text } = await send(`${path}?${new URLSearchParams(query).toString()}`, { headers })
    return { status, text, body: JSON.parse(text) }
  }

  const archive = (conversation: Conversation, namespace = "default") =>
    runtime.runPromise(
      Archivist.use((archivist) => archivist.archiveConversation(conversation)).pipe(MemoryTree.inNamespace(namespace)),
    )

  return { ...viewer, token, send, get, archive, runtime, agents }
}
