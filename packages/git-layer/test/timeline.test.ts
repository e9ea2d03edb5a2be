import { expect, it } from "vitest"
import { answers, calls, family, output, say } from "./support.ts"

it("a timeline has every entry, and says what each compaction replaced, though numbers are used again", async () => {
  const { agents } = await family()
  await agents.append("root", output({ type: "text", text: "One" }))
  await agents.compact("root", { summary: "First." })
  for (const entry of [say("Two"), calls("c"), answers("c")]) await agents.append("root", entry)
  await agents.compact("root", { summary: "Second.", keep: 2 })
  const { entries, compactions } = await agents.timeline("root")
  expect(entries.map(({ entry }) => `${entry.seq} ${entry.kind}`).join()).toBe(
    "1 message,2 model,1 message,2 model,3 tool",
  )
  expect(compactions).toMatchObject([
    { after: 2, replaced: [0, 1], summaries: [{ name: "001.md", text: "First." }] },
    { after: 5, replaced: [2], summaries: [{ name: "002.md", text: "Second." }] },
  ])
})

it.each([
  [[], "waiting", null],
  [[calls("c"), answers("c")], "waiting", null],
  [[output({ type: "text", text: "Done." })], "answered", "Done."],
])("a compaction of every entry leaves the state as it was: %#", async (entries, state, answer) => {
  const { agents } = await family()
  for (const entry of entries) await agents.append("root", entry)
  await agents.compact("root", { summary: "All of it." })
  expect(await agents.status("root")).toMatchObject({ state, answer })
})
