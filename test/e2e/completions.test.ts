import { execFileSync } from "node:child_process"
import { expect, it } from "vitest"
import { slow } from "../support/effort.ts"
import { sandbox } from "../support/sandbox.ts"

it("completes commands and flags in bash, and has scripts for zsh and fish", slow, async () => {
  const { forkleaf } = sandbox()
  const { stdout: script } = await forkleaf(["--completions", "bash"])
  const complete = (...words: Array<string>) => {
    const typed = `COMP_WORDS=(${words.join(" ")}); COMP_CWORD=${words.length - 1}; COMP_LINE="${words.join(" ")}"; COMP_POINT=\${#COMP_LINE}`
    const input = `${script}\n${typed}\n$(complete -p forkleaf | sed 's/.*-F \\([^ ]*\\).*/\\1/') forkleaf ${words.at(-1)} ${words.at(-2)}\necho "\${COMPREPLY[@]}"`
    return execFileSync("bash", [], { input, encoding: "utf8" }).trim().split(" ").sort()
  }
  expect(complete("forkleaf", "sea")).toEqual(["seal", "search"])
  expect(complete("forkleaf", "search", "--s")).toEqual(["--since", "--source", "--store"])
  for (const shell of ["zsh", "fish"])
    expect((await forkleaf(["--completions", shell])).stdout).toMatch(/retire[^]*keeper|keeper[^]*retire/)
})
