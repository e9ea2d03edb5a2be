import { chmodSync, readFileSync } from "node:fs"
import type { OutputBundle, Plugin, RolldownOptions } from "rolldown"
import { page } from "./packages/viewer/rolldown.config.ts"

const entriesOf = (bundle: OutputBundle) =>
  Object.values(bundle).flatMap((file) => (file.type === "chunk" && file.isEntry ? file : []))

let searchChunk = ""

const noteSearchChunk: Plugin = {
  name: "note-search-chunk",
  generateBundle(_, bundle) {
    for (const { fileName } of entriesOf(bundle)) searchChunk = fileName
  },
}

/** For each entry, writes the file that Node runs, which loads the entry's chunk. */
const launcher: Plugin = {
  name: "launcher",
  generateBundle(_, bundle) {
    const template = readFileSync("packages/cli/src/launcher.cjs", "utf8")
    for (const file of entriesOf(bundle)) {
      this.emitFile({
        type: "asset",
        fileName: `${file.name}.js`,
        source: template.replace("ENTRY_CHUNK", file.fileName).replace("SEARCH_CHUNK", searchChunk),
      })
    }
    this.emitFile({ type: "asset", fileName: "package.json", source: '{ "type": "commonjs" }\n' })
  },
  writeBundle: () => chmodSync("dist/bin/forkleaf.js", 0o755),
}

/** To use a module as a value, as in `const { Union } = Schema`, keeps all of it. For Schema that slows every start. */
const noWholeSchema: Plugin = {
  name: "no-whole-schema",
  renderChunk(code) {
    if (code.includes("Schema_exports")) this.error("Some file uses Schema as a value. Write Schema.Union and so on.")
  },
}

// The command is bundled because loading Effect file by file takes three times as long.
const bundle = (input: Record<string, string>, plugin: Plugin, { cleanDir = false } = {}): RolldownOptions => ({
  input,
  platform: "node",
  external: ["@photostructure/sqlite"],
  tsconfig: "tsconfig.base.json",
  // Effect's `Config` also looks in `import.meta.env`, which only a web bundler fills.
  transform: { define: { "import.meta.env": "undefined" } },
  plugins: [plugin, noWholeSchema],
  output: {
    dir: "dist/bin",
    cleanDir,
    minify: true,
    // Text that is all ASCII is read and compiled sooner.
    charset: "ascii",
    format: "cjs",
    strict: true,
    dynamicImportInCjs: false,
    entryFileNames: "[name]-[hash].js",
    // The bundles run under different flags, so they cannot share a chunk and its code cache.
    chunkFileNames: `${Object.keys(input)[0]}.[name]-[hash].js`,
  },
})

// They are built in this order.
export default [
  bundle({ search: "packages/cli/src/binForSearch.ts" }, noteSearchChunk, { cleanDir: true }),
  bundle(
    { forkleaf: "packages/cli/src/bin.ts", "read-ahead": "packages/cli/src/archiving/readAhead/thread.ts" },
    launcher,
  ),
  page,
]
