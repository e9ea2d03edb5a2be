// Runs core's tests against one mutant after another. vitest would load Effect again for each, which takes seconds;
// here only core and its tests are evaluated afresh, from memory, with vitest's own `expect` and properties.
import { readdirSync, readFileSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import { SourceTextModule, SyntheticModule } from "node:vm"
import { parentPort, workerData } from "node:worker_threads"
import { expect, makeMethods } from "@effect/vitest"
import { transformSync } from "rolldown/utils"

const { root } = workerData
const src = join(root, "packages/core/src")
const testDir = join(root, "packages/core/test")
const aliasOf = (name) =>
  name === "forkleaf/core" ? join(src, "index.ts") : name.replace(/^#core\/(.+)$/, (_, path) => join(src, `${path}.ts`))
const entry = [
  join(root, "test/support/setup.ts"),
  ...readdirSync(testDir).flatMap((name) => (name.endsWith(".test.ts") ? join(testDir, name) : [])),
]
  .map((path) => `import ${JSON.stringify(path)}`)
  .join("\n")

const memoised = (make, cache = new Map()) => {
  return (key) => cache.get(key) ?? cache.set(key, make(key)).get(key)
}

const compile = (path, source) => transformSync(path, source).code
const original = memoised((path) => compile(path, readFileSync(path, "utf8")))

let tests = []
const withEach = (define) =>
  Object.assign(define, {
    each: (cases) => (name, body) => cases.forEach((one) => define(name, () => body(...[one].flat()))),
  })
const it = withEach((name, ...rest) => tests.push({ name, run: rest.find((one) => typeof one === "function") }))
const vitest = { expect, it: makeMethods(it), describe: withEach((_, body) => body()) }

const library = memoised(async (specifier) => {
  const exports = specifier === "@effect/vitest" ? vitest : await import(specifier)
  return new SyntheticModule(Object.keys(exports), function () {
    for (const [name, value] of Object.entries(exports)) this.setExport(name, value)
  })
})

const collectTests = async (mutant) => {
  const codeOf = (path) => (mutant && path === join(src, mutant.file) ? compile(path, mutant.source) : original(path))
  const own = memoised((path) => new SourceTextModule(codeOf(path), { identifier: path }))
  const suite = new SourceTextModule(entry)
  await suite.link((name, { identifier }) => {
    const path = aliasOf(name)
    return path.endsWith(".ts") ? own(resolve(dirname(identifier), path)) : library(name)
  })
  tests = []
  await suite.evaluate()
  return tests
}

/** Neighbouring mutants tend to die of the same test, so the latest killers go first, and then the quickest. */
const lastKill = []
const duration = []
const likeliestFirst = (a, b) => (lastKill[b] ?? 0) - (lastKill[a] ?? 0) || (duration[a] ?? 0) - (duration[b] ?? 0)

const verdictOn = async (mutant) => {
  try {
    await collectTests(mutant)
  } catch (error) {
    return { verdict: "failed to load", detail: error }
  }
  for (const index of [...tests.keys()].toSorted(likeliestFirst)) {
    parentPort.postMessage({})
    const start = performance.now()
    try {
      await tests[index].run({ signal: new AbortController().signal })
      duration[index] = performance.now() - start
    } catch (error) {
      lastKill[index] = start
      return { verdict: "failed a test", detail: `${tests[index].name}: ${error.message}` }
    }
  }
  return { verdict: "survived", tests: tests.length, slowest: Math.max(...duration.filter(Boolean)) }
}

parentPort.on("message", async (mutant) => parentPort.postMessage(await verdictOn(mutant)))
