import { createHash } from "node:crypto"
import { readdirSync, readFileSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import * as ConfigProvider from "effect/ConfigProvider"
import * as Effect from "effect/Effect"
import { expect, it } from "vitest"
import { serve } from "../../../test/support/loopback.ts"
import { tempDir } from "../../../test/support/sandbox.ts"
import { DEFAULT_MODEL } from "../src/models/Model.ts"
import { findModelFiles } from "../src/models/modelFiles.ts"

const commit = "c".repeat(40)
const weights = "weights ".repeat(50_000)
const digest = (algorithm: string, text: string) => createHash(algorithm).update(text).digest("hex")

/** A hub like the real one: small files carry git's id, and the weights are on another host. */
const setUp = async (sendWeights = (response) => response.end(weights)) => {
  const seen: Array<{ host: string; token: unknown }> = []
  const storage = await serve((request, response) => {
    seen.push({ host: "storage", token: request.headers.authorization })
    sendWeights(response.setHeader("content-length", weights.length).setHeader("etag", `"${"0".repeat(64)}"`))
  })
  const hub = await serve(({ url = "", headers }, response) => {
    seen.push({ host: "hub", token: headers.authorization })
    if (url.startsWith("/old/")) return void response.writeHead(307, { location: url.replace("old", "new") }).end()
    response.setHeader("x-repo-commit", commit)
    if (url.endsWith(".json")) return void response.setHeader("etag", `W/"${digest("sha1", "blob 2\0{}")}"`).end("{}")
    if (!url.endsWith("onnx/model.onnx")) return void response.writeHead(404).end()
    response.writeHead(302, { location: storage, "x-linked-etag": `"${digest("sha256", weights)}"` }).end()
  })
  const cache = tempDir()
  const env = ConfigProvider.fromEnvRecord({ HF_ENDPOINT: `${hub}/`, HF_TOKEN: "hf_mock", XDG_CACHE_HOME: cache })
  const progress: Array<unknown> = []
  const download = { onProgress: (event) => Effect.sync(() => void progress.push(event)) }
  const find = (settings, options: object = { download }) =>
    Effect.runPromise(Effect.provideService(findModelFiles(settings, options), ConfigProvider.ConfigProvider, env))
  const kept = () => readdirSync(cache, { recursive: true, encoding: "utf8" }).filter((name) => name.includes("."))
  return { find, seen, progress, kept }
}

it("downloads a model once, with progress, and shows the token only to the hub", async () => {
  const { find, seen, progress } = await setUp()
  await expect(find({ name: "old/model" }, {})).rejects.toThrow("not on this machine")
  expect(seen).toEqual([])

  const files = await find({ name: "old/model" })
  expect([files.revision, readFileSync(files.weights, "utf8")]).toEqual([commit, weights])
  expect(progress.at(-1)).toMatchObject({ file: "onnx/model.onnx", bytes: weights.length, totalBytes: weights.length })
  for (const { host, token } of seen) expect(token).toBe(host === "hub" ? "Bearer hf_mock" : undefined)

  seen.length = 0
  expect([await find({ name: "old/model", revision: commit }), seen]).toEqual([files, []])
})

it.each([
  ["is cut short", (response) => response.write("weights", () => response.destroy()), /model.onnx failed/],
  ["has the wrong checksum", (response) => response.end(weights.toUpperCase()), /wrong checksum/],
])("keeps no download that %s", async (_, sendWeights, message) => {
  const { find, kept } = await setUp(sendWeights)
  await expect(find({ name: "new/model" })).rejects.toThrow(message)
  expect(kept().filter((name) => !name.endsWith(".json"))).toEqual([])
  await expect(find({ name: "new/model", revision: commit }, {})).rejects.toThrow("not on this machine")
})

/** A hub whose one model has its weights in these files. As a proxy, it answers for any host and forwards nothing. */
const hubWithData = async (names: Array<string>, env: (url: string) => Record<string, string>) => {
  const onnx = names.map((name) => `\n\blocation\x12${String.fromCodePoint(name.length)}${name}`).join("tensor")
  const state = { isDown: false, asked: [] as Array<string> }
  const hub = await serve(({ url = "" }, response) => {
    state.asked.push(url)
    if (url.includes("quantized")) response.writeHead(404).end()
    else if (/\.(?:onnx|json)$/.test(url)) response.setHeader("x-repo-commit", commit).end(onnx)
    else response.writeHead(state.isDown ? 503 : 200).end(url.split("/").at(-1))
  })
  const settings = ConfigProvider.fromEnvRecord({ XDG_CACHE_HOME: tempDir(), ...env(hub) })
  const files = findModelFiles({ name: "big/model", revision: commit }, { download: { onProgress: () => Effect.void } })
  return { state, find: () => Effect.runPromise(Effect.provideService(files, ConfigProvider.ConfigProvider, settings)) }
}

it("downloads the files that the weights refer to, also after a run that did not get them", async () => {
  const names = ["model.onnx_data", "model.onnx_data_1", "./Constant_7_attr__value"]
  const { state, find } = await hubWithData([...names, ...names], (url) => ({ HF_ENDPOINT: url }))
  state.isDown = true
  await expect(find()).rejects.toThrow("503")
  state.isDown = false
  const folder = dirname((await find()).weights)
  for (const name of names) expect(readFileSync(join(folder, name), "utf8")).toBe(basename(name))
  state.asked.length = 0
  await find()
  expect(state.asked).toEqual([])

  const outside = await hubWithData(["../../elsewhere"], (url) => ({ HF_ENDPOINT: url }))
  await expect(outside.find()).rejects.toThrow("need ../elsewhere")
})

it("goes through the proxy, unless NO_PROXY names the hub", async () => {
  const hub = await serve((_, response) => response.writeHead(418).end())
  const proxied = await hubWithData(["data"], (url) => ({ HF_ENDPOINT: hub, http_proxy: url.replace("http://", "") }))
  await proxied.find()
  expect(proxied.state.asked[0]).toContain(`${hub}/big/model/`)

  const direct = await hubWithData([], (url) => ({ HF_ENDPOINT: hub, HTTP_PROXY: url, NO_PROXY: "127.0.0.1" }))
  await expect(direct.find()).rejects.toThrow("418")
  const malformed = await hubWithData([], () => ({ HF_ENDPOINT: hub, HTTP_PROXY: "http://me:secret@127.0.0.1:port" }))
  await expect(malformed.find()).rejects.toThrow(/^(?!.*secret).*HTTP_PROXY/)
})

it("trusts only its own checksums for the default model, and refuses a name that is a path", async () => {
  const { find, kept } = await setUp()
  await expect(find({ name: DEFAULT_MODEL })).rejects.toThrow("wrong checksum")
  for (const name of ["a/../b", "model", "a/b?c"]) await expect(find({ name })).rejects.toThrow("owner/name")
  expect(kept()).toEqual([])
})
