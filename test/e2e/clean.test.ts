import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { slow } from "../support/effort.ts"
import { root, sandbox } from "../support/sandbox.ts"

const fixture = (path: string) => join(root, "packages/transcripts/test/fixtures", path)

it("prints the Markdown that would be archived", async () => {
  expect(await sandbox().forkleaf(["clean", fixture("openai-chat/legacy-function-role.json")])).toEqual({
    code: 0,
    stdout: "## user\nHow high is the tide at six?\n\n## assistant\nA little over four metres.\n",
    stderr: "",
  })
})

it("prints turns lines that archive to the same memory as the file does", async () => {
  const { forkleaf, json } = sandbox()
  const file = fixture("claude-code/queue-records.jsonl")
  const { stdout } = await forkleaf(["clean", "-", "--json"], { stdin: readFileSync(file) })
  expect(await json(["archive", "-"], { stdin: stdout })).toMatchObject({ added: 1 })
  expect(await json(["archive", file])).toMatchObject({ unchanged: 1 })
  expect((await forkleaf(["clean", "-", "--json"], { stdin: stdout })).stdout).toContain(
    '"project":"/home/dev/orchard"',
  )
})

it("redacts as archive does, unless told not to", async () => {
  const { forkleaf } = sandbox()
  const token = `ghp_${"a1B2".repeat(9)}`
  const stdin = JSON.stringify({ sessionId: "s", title: token, turns: [{ role: "user", content: `use ${token}` }] })
  expect((await forkleaf(["clean", "-", "--json"], { stdin })).stdout).not.toContain(token)
  expect((await forkleaf(["clean", "-", "--no-redact"], { stdin })).stdout).toContain(token)
})

it("warns of a damaged line on stderr, and succeeds", async () => {
  const { code, stderr } = await sandbox().forkleaf(["clean", fixture("claude-code/glued-lines.jsonl")])
  expect([code, stderr]).toEqual([0, expect.stringMatching(/^warning: .*glued-lines.jsonl: line 3: [^\n]*\n$/)])
})

it("tells no dialog, a success, from not understood", slow, async () => {
  const { forkleaf, home } = sandbox()
  writeFileSync(join(home, "empty.json"), "")
  const clean = (file: string) => forkleaf(["clean", file])
  const outcome = (code: number, words: string) => ({ code, stdout: "", stderr: expect.stringContaining(words) })
  expect(await clean(fixture("claude-code/tool-only.jsonl"))).toEqual(outcome(0, "holds no dialog"))
  expect(await clean("empty.json")).toEqual(outcome(0, "is empty"))
  expect(await clean(fixture("not-a-transcript/server-log.jsonl"))).toEqual(outcome(1, "not in any known format"))
  expect(await clean("absent.json")).toEqual(outcome(1, "there is no such file"))
  expect(await clean(".")).toEqual(outcome(1, "it is a folder"))
})
