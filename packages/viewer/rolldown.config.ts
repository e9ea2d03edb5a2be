// Builds the page into dist/viewer. Its libraries are bundled, so users install none of them.
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import type { Plugin, RolldownOptions } from "rolldown"

const SOURCE = join(import.meta.dirname, "src/page")

const read = (...path: Array<string>): string => readFileSync(join(...path), "utf8")

const licenceOf = (folder: string): string => {
  const { name, version, license } = JSON.parse(read(folder, "package.json"))
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry))
  // A package that ships no such file has its notice here.
  const text = file === undefined ? read(import.meta.dirname, "notices", `${name}.txt`) : read(folder, file)
  return `${name} ${version} (${license})\n\n${text.trim()}\n`
}

const packageFolderOf = (module: string): ReadonlyArray<string> =>
  /^.*node_modules[/\\](?:@[^/\\]+[/\\])?[^/\\]+/.exec(module) ?? []

const otherFiles: Plugin = {
  name: "other-files",
  generateBundle(_, bundle) {
    const emit = (fileName: string, source: string): string => this.emitFile({ type: "asset", fileName, source })
    for (const name of ["index.html", "icon.svg"]) emit(name, read(SOURCE, name))

    const styles = readdirSync(join(SOURCE, "styles")).sort()
    emit("page.css", styles.map((name) => read(SOURCE, "styles", name)).join("\n"))

    const chunks = Object.values(bundle).filter((file) => file.type === "chunk")
    const ofNode = chunks.flatMap(({ imports }) => imports)
    if (ofNode.length > 0) this.error(`The page uses ${ofNode.join(", ")}, which only Node has.`)
    const folders = new Set(chunks.flatMap(({ moduleIds }) => moduleIds.flatMap(packageFolderOf)))
    emit(
      "licences.txt",
      [...folders]
        .sort()
        .map(licenceOf)
        .join(`\n${"-".repeat(80)}\n\n`),
    )
  },
}

/** The page's part of the build. */
export const page: RolldownOptions = {
  input: { page: join(SOURCE, "main.tsx") },
  platform: "browser",
  tsconfig: "tsconfig.base.json",
  transform: { jsx: { runtime: "automatic", importSource: "preact" } },
  plugins: [otherFiles],
  output: {
    dir: "dist/viewer",
    cleanDir: true,
    minify: true,
    postBanner: "/*! The licences of the libraries in this file are in licences.txt. */",
  },
}
