// The API reference: a page for each entry point, from the built package's declarations and their JSDoc.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { format } from "oxfmt"
import { type Node, SyntaxKind } from "typescript/ast"
import { API, type Checker, ModuleKind, type Symbol, SymbolFlags } from "typescript/sync"
import { root } from "../support/sandbox.ts"
import { isOurs, typePrinter } from "./printType.ts"

const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"))

/** Each entry point, such as `memory-tree/ai`, and its declarations. */
const entryPoints = Object.entries<{ types?: string }>(manifest.exports).flatMap(([path, { types }]) =>
  types === undefined ? [] : [{ entry: path.slice(2), file: join(root, types) }],
)

interface Export {
  readonly name: string
  readonly symbol: Symbol
  readonly doc: string
}

const has = (symbol: Symbol, flags: SymbolFlags): boolean => (symbol.flags & flags) !== 0

/** The JSDoc of the statement that first declares a symbol. A Schema and its type share a name, and each has one. */
const docOf = (symbol: Symbol): string => {
  let statement: Node = symbol.declarations[0]!.resolve()!
  while (statement.parent.kind !== SyntaxKind.SourceFile) statement = statement.parent
  const [, doc = ""] = /^\s*\/\*\*([^]*?)\*\//.exec(statement.getFullText()) ?? []
  return doc.replace(/^ *\* ?/gm, "").trim()
}

const exportsOf = (checker: Checker, module: Symbol): ReadonlyArray<Export> =>
  checker.getExportsOfModule(module).map((exported) => {
    const symbol = has(exported, SymbolFlags.Alias) ? checker.getAliasedSymbol(exported) : exported
    const doc = docOf(has(symbol, SymbolFlags.ValueModule) ? exported : symbol)
    return { name: exported.name, symbol, doc }
  })

const kinds = ["Services", "Functions and values", "Types", "Errors"] as const

const describer = (checker: Checker, all: ReadonlyArray<Export>) => {
  const types = all.filter(({ symbol }) => has(symbol, SymbolFlags.TypeAlias | SymbolFlags.Interface))
  const { print, definition, field } = typePrinter(
    checker,
    types.map(({ name, symbol }) => [name, checker.getDeclaredTypeOfSymbol(symbol)]),
  )

  /** Its name with its type parameters, as they are written. */
  const headOf = ({ name, symbol }: Export): string => {
    const declarations = symbol.declarations.map((handle) => handle.resolve()!)
    const parameters = declarations.flatMap(
      (node) => ("typeParameters" in node && Array.from((node.typeParameters ?? []) as Array<typeof node>)) || [],
    )
    return parameters.length === 0 ? name : `${name}<${parameters.map((node) => node.getText()).join(", ")}>`
  }

  const ofClass = (one: Export): [kind: (typeof kinds)[number], code: string] => {
    const statics = checker.getTypeOfSymbol(one.symbol)
    const service = statics.getProperty("Service")
    const instance = service ? checker.getTypeOfSymbol(service) : checker.getDeclaredTypeOfSymbol(one.symbol)
    const members = [
      ...instance
        .getProperties()
        .filter((member) => service || member.name === "_tag" || isOurs(member))
        .map((member) => field(member)),
      ...statics
        .getProperties()
        .filter((member) => member.name !== "prototype" && isOurs(member))
        .map((member) => field(member, "static ")),
    ]
    return [service ? "Services" : "Errors", `class ${headOf(one)} { ${members.join(" ")} }`]
  }

  return (one: Export): [kind: (typeof kinds)[number], code: string] => {
    const { name, symbol } = one
    if (has(symbol, SymbolFlags.Class)) return ofClass(one)
    const value = has(symbol, SymbolFlags.Value) && `declare const ${name}: ${print(checker.getTypeOfSymbol(symbol))}`
    if (!has(symbol, SymbolFlags.Type)) return ["Functions and values", value || ""]
    return ["Types", `type ${headOf(one)} = ${definition(checker.getDeclaredTypeOfSymbol(symbol))}\n${value || ""}`]
  }
}

const notice = "<!-- Made by `npm run docs`. Change the JSDoc, not this page. -->"

const formatted = async (code: string): Promise<string> => {
  const result = await format("api.ts", code, { printWidth: 110, semi: false })
  if (result.errors.length > 0) throw new Error(`This is no TypeScript:\n${code}`)
  return result.code.replaceAll(/^declare /gm, "")
}

const pageOf = async (entry: string, exports: ReadonlyArray<Export>, describe: ReturnType<typeof describer>) => {
  const described = exports
    .map((one) => ({ ...one, described: describe(one) }))
    .toSorted((a, b) => a.name.localeCompare(b.name, "en"))
  const contents: Array<string> = []
  const sections: Array<string> = []
  for (const kind of kinds) {
    const ofKind = described.filter((one) => one.described[0] === kind)
    if (ofKind.length === 0) continue
    contents.push(`- **${kind}:** ${ofKind.map(({ name }) => `[${name}](#${name.toLowerCase()})`).join(", ")}`)
    sections.push(`## ${kind}`)
    for (const { name, doc, described } of ofKind)
      sections.push(`### ${name}`, doc, `\`\`\`ts\n${await formatted(described[1])}\`\`\``)
  }
  return `${[notice, `# forkleaf/${entry}`, contents.join("\n"), ...sections].join("\n\n")}\n`
}

const fileNameOf = (entry: string): string => `${entry.replace("/", "-")}.md`

const index = `${notice}

# API reference

${entryPoints.map(({ entry }) => `- [forkleaf/${entry}](${fileNameOf(entry)})`).join("\n")}

Every field is \`readonly\`, and an optional one may be \`undefined\`. A service is shown as a class: \`yield*\` it to get its
methods, and find its Layers among its static members. \`Schema<A>\` stands for a Schema that decodes to \`A\`.
`

/** The pages by file name, and the exports that have no JSDoc. */
export const apiReference = async () => {
  const api = new API({ cwd: root })
  try {
    const files = entryPoints.map(({ file }) => file)
    const options = { module: ModuleKind.NodeNext, strict: true, exactOptionalPropertyTypes: true, types: ["node"] }
    const { checker } = api.createProgram(files, options).getProject()
    const modules = entryPoints.map(({ entry, file }) => ({
      entry,
      exports: exportsOf(checker, checker.getSymbolOfSourceFile(file)!),
    }))
    const describe = describer(
      checker,
      modules.flatMap(({ exports }) => exports),
    )
    const pages = new Map([["README.md", index]])
    for (const { entry, exports } of modules) pages.set(fileNameOf(entry), await pageOf(entry, exports, describe))
    const undocumented = modules.flatMap(({ entry, exports }) =>
      exports.flatMap(({ name, doc }) => (doc ? [] : `${entry}: ${name}`)),
    )
    return { pages, undocumented }
  } finally {
    api.close()
  }
}
