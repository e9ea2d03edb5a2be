import { execFileSync, spawnSync } from "node:child_process"
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import { beforeAll, describe, expect, it } from "vitest"
import { commandHelp } from "../support/commandHelp.ts"
import { slow } from "../support/effort.ts"
import { bin, pathWithOnly, root, sandbox } from "../support/sandbox.ts"

const pages = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(root, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
]
const read = (page: string) => readFileSync(join(root, page), "utf8")
const blocks = (page: string, language: string) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, "gm"))].map((match) => match[1]!)

describe("the TypeScript blocks", slow, () => {
  const dir = join(root, "build/docs")

  // A block that starts with a file's name is saved under it, so that others can import it.
  beforeAll(() => {
    rmSync(dir, { recursive: true, force: true })
    mkdirSync(dir, { recursive: true })
    for (const page of pages) {
      for (const [index, code] of blocks(page, "ts").entries())
        writeFileSync(join(dir, /^\/\/ (\S+\.ts)\n/.exec(code)?.[1] ?? `${basename(page, ".md")}-${index}.ts`), code)
    }
    const compilerOptions = { composite: false, noUnusedLocals: false, rootDir: ".", paths: {} }
    writeFileSync(join(dir, "tsconfig.json"), JSON.stringify({ extends: "../../tsconfig.base.json", compilerOptions }))
    const compiled = spawnSync(join(root, "node_modules/.bin/tsc"), ["-p", dir], { encoding: "utf8" })
    expect(compiled).toMatchObject({ stdout: "", status: 0 })
  })

  it("of the README print what their comments say", async () => {
    for (const [index, code] of blocks("README.md", "ts").entries()) {
      const stdout = `${/console\.log.* \/\/ (.*)/.exec(code)![1]}\n`
      expect(await sandbox().startNode([join(dir, `README-${index}.js`)]).done).toEqual({ code: 0, stdout, stderr: "" })
    }
    expect(await sandbox().startNode([join(dir, "harness-1.js")]).done).toEqual({ code: 0, stdout: "", stderr: "" })
  })

  it("of the tutorial do what it says, with its own commands", () => {
    const { env, home } = sandbox()
    // The install is left out, so this stands for the programs that it brings.
    const npx = `git config --global user.name n; git config --global user.email n@example.com
      npx() { if [ $1 = forkleaf ]; then node "${bin}" "\${@:2}"; else node "${dir}/$(basename "\${@: -1}" .ts).js"; fi; }`
    const run = (script: string) =>
      execFileSync("bash", ["-ec", `${npx}\n${script}`], { env, cwd: home, encoding: "utf8", stdio: "pipe" })

    const [rules, test] = Array.from(read("docs/tutorial.md").matchAll(/`(npx tsx .*?)`/g), (match) => run(match[1]!))
    expect(rules).toBe(blocks("docs/tutorial.md", "text")[0])
    expect(test).toMatch(/ pass 2\n. fail 0/)
    expect(run(blocks("docs/tutorial.md", "sh").slice(1).join("\n"))).toMatch(/^plants.txt\n[^]*water the fern/)
  })
})

it("every JSON block parses", () => {
  for (const block of pages.flatMap((page) => blocks(page, "json"))) expect(JSON.parse(block)).toBeTypeOf("object")
})

it("the README's commands run as written", slow, () => {
  const { env, home } = sandbox()
  env.PATH = pathWithOnly("bash", "cat", "cp", "git", "sh")
  writeFileSync(
    join(home, "conversations.json"),
    JSON.stringify([{ role: "user", content: "Why did we drop the tax cache?" }]),
  )
  mkdirSync(join(home, "bin"))
  writeFileSync(join(home, "bin/claude"), "#!/bin/sh\n[ $1 = mcp ] && exit\ncat >> task.txt; echo Done.\n", {
    mode: 0o755,
  })
  const setUp = `PATH="$HOME/bin:$PATH"; forkleaf() { "${process.execPath}" "${bin}" "$@"; }; git init -q -b main shop; cp conversations.json shop; cd shop
    git config user.name n; git config user.email n@example.com; git commit -q --allow-empty -m start`
  const script = blocks("README.md", "sh").filter((block) => block.startsWith("forkleaf"))
  const run = spawnSync("bash", ["-ec", [setUp, ...script].join("\n")], { env, cwd: home, encoding: "utf8" })
  expect(run).toMatchObject({ status: 0, stdout: expect.stringContaining("tax cache") })
  expect(readFileSync(join(home, "shop/task.txt"), "utf8")).toBe("Cache the tax tableExpire it at midnight")
  expect(script).toHaveLength(2)
})

it("the docs show only commands and flags that exist", slow, async () => {
  const commands = await commandHelp()
  const flagsOf = (name: string) => commands.get(name)?.flags.map((flag) => `--${flag.name}`) ?? []
  const shown = pages
    .flatMap((page) => blocks(page, "sh"))
    .join("\n")
    .replace(/"[^"\n]*"|#.*| -- .*/g, "")
  for (const [, name, rest] of shown.matchAll(/(?<![\w/-]|user )forkleaf ([a-z]+)([^|\n]*)/g)) {
    expect([...commands.keys()]).toContain(name)
    const known = [...flagsOf(name!), ...flagsOf("")].flatMap((flag) => [flag, flag.replace("--", "--no-")])
    expect(known).toEqual(expect.arrayContaining(rest!.match(/--[\w-]+/g) ?? []))
  }
})

it("every link between pages leads somewhere", () => {
  for (const page of [...pages, "CHANGELOG.md", "test/bench/README.md"]) {
    for (const [link, path, anchor] of read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const target = path ? join(dirname(page), path) : page
      expect(existsSync(join(root, target)), `${page} ${link}`).toBe(true)
      if (anchor === undefined) continue
      const anchors = [...read(target).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
        title!
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-"),
      )
      expect.soft(anchors, `${page} ${link}`).toContain(anchor)
    }
  }
})
