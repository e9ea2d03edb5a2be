import { expect, it } from "vitest"
import { repository } from "../../packages/git-layer/test/support.ts"
import { slow } from "../support/effort.ts"

const lead = async () => {
  const box = repository()
  const run = (args: Array<string>, input?: unknown) =>
    box.forkleaf(args, { cwd: box.repo, stdin: JSON.stringify(input) })
  const { record } = await box.json(["start", "--goal", "Count", "--name", "lead", "--no-worktree"], { cwd: box.repo })
  return { run, file: (name: string) => JSON.parse(box.git("show", `${record}:.forkleaf/messages/${name}`)) }
}

it("takes one SDK's messages, stores them as litany reads them, and prints them for another SDK", slow, async () => {
  const { run, file } = await lead()
  const call = { type: "tool_use", id: "a", name: "stock", input: {}, caller: { type: "direct" } }
  const message = { role: "assistant", content: [{ type: "thinking", thinking: "Hm", signature: "s" }, call] }
  const output = { type: "json", value: { jars: 12 } }
  await run(["append", "lead", "--model", "m"], message)
  await run(["append", "lead", "--tool"], {
    role: "tool",
    content: [{ type: "tool-result", toolCallId: "a", toolName: "stock", output }],
  })
  expect([file("001-m.json"), file("002-tool.json")]).toMatchObject([
    [{ text: "Hm" }, call],
    [{ content: '{"jars":12}' }],
  ])

  const printed = async (...flags: Array<string>) => JSON.parse((await run(["context", "lead", ...flags])).stdout)
  expect((await printed("--format", "anthropic")).messages[1]).toEqual(message)
  expect(await printed("--format", "openai-chat", "--json")).toMatchObject({
    messages: [{ role: "user", content: "Count" }, { tool_calls: [{ id: "a" }] }, { content: '{"jars":12}' }],
  })
  expect((await printed("--json")).transcript[0].content).toEqual(message.content)
})

it("refuses a message of an unknown shape, and warns of a block that no prompt will show", async () => {
  const { run } = await lead()
  const append = (input: unknown) => run(["append", "lead", "--model", "m"], input)
  expect(await append({ role: "model", parts: [] })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("not stored"),
  })
  expect(await append([{ type: "note" }])).toMatchObject({
    code: 0,
    stdout: ".forkleaf/messages/001-m.json\n",
    stderr: expect.stringContaining('no prompt will show its "note" blocks'),
  })
})
