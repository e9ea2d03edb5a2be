import { gzipSync } from "node:zlib"
import { describe, expect, it } from "vitest"
import { fixture, read, readAmong } from "./support.ts"

describe("aider", () => {
  const text = fixture("aider/history.md").toString()

  it.each([
    ["with CRLF", text.replaceAll("\n", "\r\n")],
    ["in UTF-16", Buffer.from(`\ufeff${text}`, "utf16le")],
    ["with spaces after its code", text.replace(/^(```\w*|<+ SEARCH|>+ REPLACE)$/gm, "$1  ")],
    ["packed", gzipSync(text)],
    ["with no final newline", text.trimEnd()],
  ])("reads the same %s", async (_, saved) => {
    expect((await read(saved)).conversations).toEqual((await read(text)).conversations)
  })

  it("still tells prompts from replies when an editor has trimmed the lines", async () => {
    const trimmed = "# aider chat started at 2026-03-10 09:00:00\n\n> Aider\n\n#### Why?\n\nBecause.\n\n> Tokens: 5\n"
    expect((await read(trimmed)).said).toEqual(["user: Why?", "assistant: Because."])
  })

  it("takes the folder of its usual file for the directory", async () => {
    const { transcripts } = await readAmong({ "farm/.aider.chat.history.md": text })
    expect(transcripts.at(-1)?.cwd).toMatch(/farm$/)
  })
})

/** One launch. `~` stands for the two spaces that end a line. */
const said = async (text: string) =>
  (await read(`# aider chat started at 2026-03-10 09:00:00\n\n#### Go~\n\n${text}\n`.replaceAll("~", "  "))).said.slice(
    1,
  )
const tokens = "> Tokens: 2.0k sent, 90 received.~"

describe("the app's own words", () => {
  it.each([
    ["a report over two lines", "> Tokens: 2.0k sent, 90 received.\nCost: $0.01 message.~"],
    [
      "a failed edit",
      `${tokens}\n> # 1 block failed\n\n<<<<<<< SEARCH\na~\n\nb\n>>>>>>> REPLACE\n\n\`\`\`\nc~\n\nd\n\`\`\`\nAdvice~`,
    ],
    ["a linter's output", `${tokens}\n> ## Running: lint\n\n1│a~\n2│b\n\nMore~`],
    ["the plan that it hands to the editor", `${tokens}\n\n#### Round once,~\n#### ~\n#### at the very end.~`],
    ["the prompt of /lint", `${tokens}\n\n#### # Fix any errors below, if possible.~\n#### E501~`],
  ])("are not kept: %s", async (_, between) => {
    expect(await said(`Round once,\n\nat the very end.\n\n${between}\n\nDone.`)).toEqual([
      "assistant: Round once,\n\nat the very end.",
      "assistant: Done.",
    ])
  })
})

it("keeps a model's headings and quotes that end in two spaces", async () => {
  const reply = "So:\n\n#### Steps~\n- One\n\n#### **Why**~\n\n> A quote~\nof mine\n\nThe end."
  expect(await said(`${reply}\n\n${tokens}`)).toEqual([`assistant: ${reply.replaceAll("~", "  ")}`])
})

it("keeps a command that the model answers", async () => {
  const commands = "#### /diff~\n\n#### /test make~\n> Added 2 lines of output to the chat.~"
  expect(await said(`Yes.\n\n${tokens}\n\n${commands}\n\nA typo.`)).toEqual([
    "assistant: Yes.",
    "user: /test make",
    "assistant: A typo.",
  ])
})

it.each([
  ["a whole file", "**gate.ts**\n```ts\nEDIT\n```"],
  ["a whole file that has fences", "src/gate.ts\n````\n```\nEDIT\n```\nEDIT\n````"],
  ["a whole file between tags", "gate.ts\n<source>\nEDIT\n</source>"],
  ["a whole file with no name", "```ts\nEDIT\n```"],
  ["a diff", "```diff\n--- src/gate.ts\n+++ src/gate.ts\n@@ ... @@\n+EDIT\n```"],
  ["a patch", "*** Begin Patch\n*** Update File: src/gate.ts\n+EDIT\n*** End Patch"],
])("drops an edit that is %s, and keeps an example", async (_, edit) => {
  const example = "Call it so:\n\n```ts\nshut()\n```"
  const [reply] = await said(`It shuts.\n\n${edit}\n\n${example}\n\n${tokens}\n> Applied edit to src/gate.ts~`)
  expect(reply).toContain("It shuts.")
  expect(reply).toContain(example)
  expect(reply).not.toContain("EDIT")
})
