// Downloads from the Hugging Face hub, or from the mirror that HF_ENDPOINT names.
import { createHash, randomUUID } from "node:crypto"
import { createReadStream } from "node:fs"
import { appendFile, mkdir, rename, rm, stat } from "node:fs/promises"
import { dirname } from "node:path"
import { pipeline } from "node:stream/promises"
import * as Effect from "effect/Effect"
import type { EmbedError } from "../domain/embedding.ts"
import { keySetting, urlSetting } from "./environment.ts"
import { attempt, type Downloading, unavailable } from "./Model.ts"
import { proxiedFetch } from "./proxy.ts"

/** One file of a model at one revision. */
export interface HubFile {
  readonly model: string
  readonly revision: string
  readonly file: string
  /** SHA-256 for a large file, and git's SHA-1 for a small one. A mirror may give neither. */
  readonly checksum?: string | undefined
}

const MAX_RENAMES = 3

const ask = Effect.fnUntraced(function* ({ model, revision, file }: HubFile, init: RequestInit) {
  const settings = Effect.all([
    urlSetting("HF_ENDPOINT", "https://huggingface.co"),
    keySetting("HF_TOKEN"),
    proxiedFetch(),
  ])
  const [hub = "https://huggingface.co", token, fetch] = yield* Effect.mapError(settings, (why) =>
    unavailable(model, why),
  )
  // `fetch` drops the token when it follows a redirect to another host.
  const headers = token === undefined ? {} : { authorization: `Bearer ${token}` }
  const request = (url: URL): Effect.Effect<Response, EmbedError> =>
    attempt(model, `asking ${url.host} for ${file}`, (signal) => fetch(url, { ...init, headers, signal }))

  let response = yield* request(new URL(`${hub}/${model}/resolve/${revision}/${file}`))
  // A model that was renamed redirects within the hub, and only the last answer there describes the file.
  for (let renames = 0; renames < MAX_RENAMES && isRename(response); renames++) {
    response = yield* request(new URL(response.headers.get("location") ?? "", response.url))
  }
  return response
})

const isRename = ({ headers }: Response): boolean =>
  /^\/[^/\\]/.test(headers.get("location") ?? "") && !headers.has("x-linked-etag")

const refusal = ({ model, file }: HubFile, { status }: Response): EmbedError => {
  const advice = status === 401 || status === 403 ? "Check the name, and set HF_TOKEN if it is private" : "Try again"
  return unavailable(model, `the hub answered ${status} for ${file}. ${advice}.`)
}

/** The file with its commit and checksum, or nothing if the model has no such file. */
export const lookUp = Effect.fnUntraced(function* (wanted: HubFile) {
  const response = yield* ask(wanted, { method: "HEAD", redirect: "manual" })
  if (response.status === 404) return undefined
  if (response.status >= 400) return yield* refusal(wanted, response)
  const { headers, ok } = response
  const tag = headers.get("x-linked-etag") ?? (ok ? headers.get("etag") : null) ?? ""
  const checksum = /\b(?:[\da-f]{64}|[\da-f]{40})\b/.exec(tag)?.[0]
  const revision = /^[\da-f]{40}$/.exec(headers.get("x-repo-commit") ?? "")?.[0] ?? wanted.revision
  return { ...wanted, revision, checksum } satisfies HubFile
})

/** A file's SHA-256, or with `asGitBlob` the id that git gives it. */
export const checksumOf = async (path: string, { asGitBlob = false } = {}): Promise<string> => {
  const hash = asGitBlob ? createHash("sha1").update(`blob ${(await stat(path)).size}\0`) : createHash("sha256")
  await pipeline(createReadStream(path), hash)
  return hash.digest("hex")
}

/** Whether the file at `path` is there and has its checksum. */
export const isIntact = ({ checksum }: HubFile, path: string): Effect.Effect<boolean> =>
  Effect.tryPromise(() => checksumOf(path, { asGitBlob: checksum?.length === 40 })).pipe(
    Effect.map((found) => checksum === undefined || found === checksum),
    Effect.orElseSucceed(() => false),
  )

/** Puts the file at `path` whole and verified, or not at all. */
export const download = Effect.fnUntraced(function* (
  wanted: HubFile,
  path: string,
  onProgress: (event: Downloading) => Effect.Effect<void>,
) {
  const { model, file } = wanted
  const step = <A>(action: () => Promise<A>) => attempt(model, `downloading ${file}`, action)
  const response = yield* ask(wanted, {})
  if (!response.ok || response.body === null) return yield* refusal(wanted, response)
  const totalBytes = Number(response.headers.get("content-length")) || undefined

  const reader = response.body.getReader()
  const partial = `${path}.${randomUUID()}.partial`
  yield* Effect.addFinalizer(() => Effect.ignore(step(() => reader.cancel())))
  yield* Effect.addFinalizer(() => Effect.ignore(step(() => rm(partial, { force: true }))))
  yield* step(() => mkdir(dirname(path), { recursive: true }))
  let bytes = 0
  while (true) {
    const { done, value } = yield* step(() => reader.read())
    if (done) break
    yield* step(() => appendFile(partial, value))
    bytes += value.length
    yield* onProgress({ _tag: "Downloading", file, bytes, totalBytes })
  }

  if (!(yield* isIntact(wanted, partial))) {
    return yield* unavailable(model, `${file} came with the wrong checksum, and was not kept. Try again.`)
  }
  yield* step(() => rename(partial, path))
}, Effect.scoped)
