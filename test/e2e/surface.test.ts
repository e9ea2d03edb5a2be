// What is listed under test/surface must be supported for good. To change it on purpose: npx vitest run surface -u
import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { publicTypes } from "../support/publicTypes.ts"
import { root, sandbox } from "../support/sandbox.ts"

const { exports } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"))

it.each(Object.keys(exports).filter((entry) => exports[entry].types))(
  "the public types of %s are as listed",
  async (entry) => {
    await expect(publicTypes(join(root, exports[entry].types))).toMatchFileSnapshot(
      `../surface/${entry.slice(2).replace("/", "-")}.txt`,
    )
  },
)

it("completes commands and flags in bash, and has scripts for zsh and fish", async () => {
  const { forkleaf } = sandbox()
  const { stdout: script } = await forkleaf(["--completions", "bash"])
  const complete = (...words: Array<string>) => {
    const typed = `COMP_WORDS=(${words.join(" ")}); COMP_CWORD=${words.length - 1}; COMP_LINE="${words.join(" ")}"; COMP_POINT=\${#COMP_LINE}`
    const input = `${script}\n${typed}\n$(complete -p forkleaf | sed 's/.*-F \\([^ ]*\\).*/\\1/') forkleaf ${words.at(-1)} ${words.at(-2)}\necho "\${COMPREPLY[@]}"`
    return execFileSync("bash", [], { input, encoding: "utf8" }).trim().split(" ").sort()
  }
  expect(complete("forkleaf", "se")).toEqual(["seal", "search"])
  expect(complete("forkleaf", "search", "--s")).toEqual(["--since", "--source", "--store"])
  for (const shell of ["zsh", "fish"])
    expect((await forkleaf(["--completions", shell])).stdout).toMatch(/retire[^]*keeper|keeper[^]*retire/)
})
