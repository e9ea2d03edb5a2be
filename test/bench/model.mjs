// What the benchmarks on the real embedding model share.
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { bin, runNode, scratch } from "./support.mjs"

if (!process.env.FORKLEAF_MODEL_CACHE) {
  console.log("skipped: set FORKLEAF_MODEL_CACHE, as CONTRIBUTING.md says")
  process.exit(0)
}
process.env.XDG_CACHE_HOME = process.env.FORKLEAF_MODEL_CACHE

const { XDG_CACHE_HOME, HF_ENDPOINT, HF_TOKEN, NODE_EXTRA_CA_CERTS } = process.env
export const home = scratch()
export const options = { home, env: { XDG_CACHE_HOME } }
export const bareModel = fileURLToPath(new URL("bareModel.mjs", import.meta.url))
export const forkleaf = (store, ...args) => runNode([bin, "--store", store, ...args], options)

// Downloads the model, so that no figure includes that.
runNode([bin, "embed", "--store", join(home, "empty.db")], {
  home,
  env: { XDG_CACHE_HOME, HF_ENDPOINT, HF_TOKEN, NODE_EXTRA_CA_CERTS },
})
