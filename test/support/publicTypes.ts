import { readFileSync } from "node:fs"
import { dirname, join } from "node:path"

interface Module {
  /** Top-level declarations by name. A value and a type may share one. */
  readonly declared: Map<string, string>
  /** Names that come from our other modules: the file, and the name there (`*` for all). */
  readonly linked: Map<string, readonly [string, string]>
  readonly exported: Array<string>
}

const parse = (file: string): Module => {
  const text = readFileSync(file, "utf8").replace(/^\s*\/\*\*[^]*?\*\/\n/gm, "")
  const module: Module = { declared: new Map(), linked: new Map(), exported: [] }
  for (const statement of text.split(/\n(?=[a-z])/)) {
    const [, keyword, names, from] = /^(import|export) (?:type )?(.*) from "(\..*)\.ts";/.exec(statement) ?? []
    const [, name] = /^(?:export )?(?:declare )?(?:const|class|interface|type|function) (\w+)/.exec(statement) ?? []
    const found: Array<string> = []
    if (from !== undefined) {
      const target = join(dirname(file), `${from}.d.ts`)
      const list = names === "*" ? parse(target).exported : names!.replace(/[{}]|\btype /g, "").split(",")
      for (const [original, alias = original] of list.flatMap((item) =>
        item.trim() ? [item.trim().split(" as ")] : [],
      )) {
        module.linked.set(alias!, [target, original!])
        found.push(alias!)
      }
    } else if (name !== undefined) {
      module.declared.set(
        name,
        `${module.declared.get(name) ?? ""}${statement.trimEnd().replace(/^(export )?(declare )?/, "")}\n`,
      )
      found.push(name)
    }
    if (keyword === "export" || statement.startsWith("export ")) module.exported.push(...found)
  }
  return module
}

/** What an entry point exports, and every declaration of ours that those refer to, in an order that moving files keeps. */
export const publicTypes = (entry: string) => {
  const declarations = new Set<string>()
  const seen = new Set<string>()
  const visit = (file: string, name: string) => {
    if (seen.has(`${file} ${name}`)) return
    seen.add(`${file} ${name}`)
    const { declared, linked, exported } = parse(file)
    const text = declared.get(name)
    const link = linked.get(name)
    if (name === "*") for (const each of exported) visit(file, each)
    else if (link) visit(...link)
    else if (text !== undefined) {
      for (const [, from, other] of text.matchAll(/import\("(\..*?)\.ts"\)\.(\w+)/g))
        visit(join(dirname(file), `${from}.d.ts`), other!)
      declarations.add(text.replace(/import\("\..*?"\)\./g, ""))
      // Not a member's or a parameter's name.
      for (const [word] of text.matchAll(/(?<![\w."])\w+\b(?!\??:)/g)) visit(file, word)
    }
  }
  visit(entry, "*")
  const nameOf = (declaration: string) => declaration.split(/\W+/)[1]!
  const sorted = [...declarations].sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1))
  return `// exports: ${[...new Set(parse(entry).exported)].sort().join(", ")}\n\n${sorted.join("\n")}`
}
