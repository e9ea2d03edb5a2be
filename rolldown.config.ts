import { chmodSync, readFileSync } from "node:fs"
import { defineConfig, type Plugin } from "rolldown"
import { page } from "./packages/viewer/rolldown.config.ts"

/** For each entry, writes the file that Node runs, which loads the entry's chunk. */
const launcher: Plugin = {
  name: "launcher",
  generateBundle(_, bundle) {
    const template = readFileSync("packages/cli/src/launcher.cjs", "utf8")
    for (const file of Object.values(bundle)) {
      if (file.type !== "chunk" || !file.isEntry) continue
      this.emitFile({
        type: "asset",
        fileName: `${file.name}.js`,
        source: template.replace("ENTRY_CHUNK", file.fileName),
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
const command = defineConfig({
  input: {
    forkleaf: "packages/cli/src/bin.ts",
    "read-ahead": "packages/cli/src/archiving/readAhead/thread.ts",
  },
  platform: "node",
  external: ["@photostructure/sqlite"],
  tsconfig: "tsconfig.base.json",
  // Effect's `Config` also looks in `import.meta.env`, which only a web bundler fills.
  transform: { define: { "import.meta.env": "undefined" } },
  plugins: [launcher, noWholeSchema],
  output: {
    dir: "dist/bin",
    cleanDir: true,
    minify: true,
    // Text that is all ASCII is read and compiled sooner.
    charset: "ascii",
    format: "cjs",
    strict: true,
    dynamicImportInCjs: false,
    entryFileNames: "[name]-[hash].js",
  },
})

export default [command, page]
