// Fails if the source of a package has an import circle, type imports included. A folder counts as one thing among its
// neighbours, so two folders that need each other are a circle even if no two of their files are.
import { existsSync, readdirSync, readFileSync } from "node:fs"
import { dirname, join, sep } from "node:path"

const relativeImport = /\b(?:from|import)\s*\(?\s*"(\.\.?\/[^"]+)"/g

const importsUnder = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => /\.tsx?$/.test(name))
    .map((name) => join(folder, name))
    .flatMap((from) =>
      Array.from(readFileSync(from, "utf8").matchAll(relativeImport), ([, path]) => ({
        from,
        to: join(dirname(from), path),
      })),
    )

/** The two neighbours, each a file or a folder, that an import leads from and to. */
const neighboursOf = ({ from, to }) => {
  const paths = [from.split(sep), to.split(sep)]
  const depth = paths[0].findIndex((name, index) => name !== paths[1][index])
  return paths.map((names) => names.slice(0, depth + 1).join(sep))
}

/** Each circle as the imports that make it. */
const circlesIn = (imports) => {
  const needs = new Map()
  for (const anImport of imports) {
    const [from, to] = neighboursOf(anImport)
    needs.set(from, (needs.get(from) ?? new Map()).set(to, anImport))
  }

  const circles = []
  const visited = new Set()
  const visit = (node, trail) => {
    const start = trail.findIndex((step) => step.node === node)
    if (start >= 0) circles.push(trail.slice(start).map((step) => step.anImport))
    if (visited.has(node)) return
    visited.add(node)
    for (const [next, anImport] of needs.get(node) ?? []) visit(next, [...trail, { node, anImport }])
  }
  for (const node of needs.keys()) visit(node, [])
  return circles
}

const folders = readdirSync("packages").map((name) => join("packages", name, "src"))
const circles = circlesIn(folders.filter(existsSync).flatMap(importsUnder))
for (const circle of circles) {
  console.error(["An import circle:", ...circle.map(({ from, to }) => `  ${from} imports ${to}`)].join("\n"))
}
process.exitCode = circles.length > 0 ? 1 : 0
