#!/usr/bin/env node
// Loads the bundled command with V8's code cache, as compiling it takes longer than a search does. Node 20 has no such
// cache of its own. It is kept beside the code, like Python's .pyc files; where that is read-only, we go without.
const fs = require("node:fs")
const path = require("node:path")
const { Script } = require("node:vm")

// The command prints no stack, and Effect would capture one for each function and service that it defines.
Error.stackTraceLimit = 0

const modules = new Map()
const scripts = new Map()
// A cache holds only the functions that have run, and the first run may have done little. So now and then one adds its own.
let savesCaches = Math.random() < 0.02

const attempt = (action) => {
  try {
    return action()
  } catch {
    return undefined
  }
}

// Every chunk's cache gets the functions that this run compiled. A rename lets no one read half of one.
process.once("exit", () => {
  for (const [cacheFile, script] of savesCaches ? scripts : []) {
    const partial = `${cacheFile}.${process.pid}${Math.random()}`
    attempt(() => {
      fs.accessSync(__dirname, fs.constants.W_OK)
      fs.writeFileSync(partial, script.createCachedData())
      fs.renameSync(partial, cacheFile)
    })
    attempt(() => fs.unlinkSync(partial))
  }
})

const load = (name) => {
  // The same class, without the loader of ES modules that comes with it.
  if (name === "node:module") return module.constructor
  if (!name.startsWith("./")) return require(name)
  if (modules.has(name)) return modules.get(name).exports
  // A chunk's name holds a hash of its code, so a cache is never stale.
  const filename = path.join(__dirname, name)
  const cacheFile = `${filename}.${process.version}-${process.arch}.cache`
  const cachedData = attempt(() => fs.readFileSync(cacheFile))
  const source = `(function (exports, require, module, __filename, __dirname) {${fs.readFileSync(filename, "utf8")}\n})`
  const script = new Script(source, { filename, cachedData })
  scripts.set(cacheFile, script)
  // V8 rejects a cache that was made under other flags, such as those of a large archive.
  savesCaches ||= cachedData === undefined || script.cachedDataRejected
  const chunk = { exports: {} }
  modules.set(name, chunk)
  script.runInThisContext()(chunk.exports, load, chunk, filename, __dirname)
  return chunk.exports
}

const isSearch = process.argv[2] === "search"

// A process cannot end while V8 optimises, and a search is over before that pays. So only code that runs 15 times as
// long as usual is optimised. It is set before any cache is read, and later versions of Node have no such flag.
if (isSearch && process.version.startsWith("v20.")) require("node:v8").setFlagsFromString("--interrupt-budget=1000000")

load(isSearch ? "./SEARCH_CHUNK" : "./ENTRY_CHUNK")
