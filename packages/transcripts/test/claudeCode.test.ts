import { describe, expect, it } from "vitest"
import { jsonl, read, readAmong } from "./support.ts"

/** Records that each hang from the one before, unless they say otherwise. */
const log = (...records: Array<object>) => {
  let parentUuid: string | null = null
  return jsonl(
    ...records.map((record, place) => {
      if ("operation" in record || "summary" in record) return record
      const linked = { sessionId: "s", cwd: "/w", uuid: `u${place}`, parentUuid, ...record }
      parentUuid = linked.uuid
      return linked
    }),
  )
}
const user = (content: unknown, more = {}) => ({ type: "user", message: { role: "user", content }, ...more })
const assistant = (content: unknown, more = {}, id?: string) => ({
  type: "assistant",
  message: {
    role: "assistant",
    id,
    content: typeof content === "string" ? [{ type: "text", text: content }] : content,
  },
  ...more,
})
const call = (name: string, input: object) => assistant([{ type: "tool_use", id: name, name, input }])
const result = (id: string, content: unknown, toolUseResult?: unknown, is_error = false) =>
  user([{ type: "tool_result", tool_use_id: id, content, is_error }], { toolUseResult })
const queue = (operation: string, content?: unknown) => ({ type: "queue-operation", operation, content })
const attached = (prompt: string, more = {}) => ({
  type: "attachment",
  attachment: { type: "queued_command", prompt, ...more },
})
const refusal = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"

const said = async (...records: Array<object>) => (await read(log(...records))).said

describe("words outside a prompt", () => {
  it("keeps a plan once, as the agent's turn, and what the person added to it", async () => {
    const plan = "# Plan\nGraft the pears."
    const start = `Implement the following plan:\n\n${plan}\n\nRead the transcript.\n\nUser feedback on this plan: pears first`
    expect(
      await said(
        call("ExitPlanMode", { plan }),
        result("ExitPlanMode", "ok", { plan }),
        user(start, { planContent: plan }),
      ),
    ).toEqual([`assistant: ${plan}`, "user: pears first"])
  })

  it("keeps a plan that only the result or a new session has, but no other tool's", async () => {
    expect(await said(call("ExitPlanMode", {}), result("ExitPlanMode", "ok", { plan: "Pläne" }))).toEqual([
      "assistant: Pläne",
    ])
    expect(await said(user("Implement the following plan:\n\nP", { planContent: "P" }))).toEqual(["assistant: P"])
    expect(
      await said(call("Explain", { plan: "x" }), result("Explain", "x", { plan: "x", answers: { q: "x" } })),
    ).toEqual([])
  })

  it("keeps answers and their notes in any script", async () => {
    const answers = { answers: { a: "東", b: ["né", "so"] }, annotations: { a: { notes: "größer" } } }
    expect(await said(call("AskUserQuestion", {}), result("AskUserQuestion", "…", answers))).toEqual([
      "user: 東\nné\nso\ngrößer",
    ])
  })

  it("keeps only the answers from the app's text about clarifying", async () => {
    const text = `${refusal}The user wants to clarify these questions.\n- "Which?"\n  Answer: the red\n- "When?"\n  (No answer provided)`
    expect(await said(result("t", text, text, true))).toEqual(["user: the red"])
  })

  it("takes feedback from a rejection in blocks, and none from a tool that printed one", async () => {
    const blocks = [{ type: "text", text: `${refusal}später\n<system-reminder>x</system-reminder>` }]
    expect(await said(result("t", blocks, undefined, true), result("t", `${refusal}a log`))).toEqual(["user: später"])
  })
})

describe("the queue", () => {
  it.each([
    ["removed, then attached", [queue("enqueue", "B"), queue("remove"), attached("B")], ["B"]],
    ["attached, then removed", [queue("enqueue", "B"), attached("B"), queue("remove")], ["B"]],
    ["said twice", [queue("enqueue", "B"), queue("remove"), queue("enqueue", "B"), queue("remove")], ["B", "B"]],
    ["as blocks", [queue("enqueue", [{ type: "text", text: "B" }]), queue("remove")], ["B"]],
    ["recalled to the editor", [queue("enqueue", "B"), queue("popAll", "B"), user("C")], ["C"]],
    ["that is only a slash command", [queue("enqueue", "/exit"), queue("remove")], []],
    ["removed by name", [queue("enqueue", "B"), queue("enqueue", "C"), queue("remove", "C")], ["C"]],
    [
      "behind a dequeued one",
      [queue("enqueue", "B"), queue("enqueue", "C"), queue("dequeue"), user("B"), queue("remove")],
      ["B", "C"],
    ],
    [
      "after a killed process",
      [queue("enqueue", "lost"), user("B"), queue("enqueue", "C"), queue("remove")],
      ["B", "C"],
    ],
    ["from another agent", [attached("B", { origin: { kind: "peer" } }), user("C", { origin: { kind: "peer" } })], []],
  ])("a prompt %s", async (_, records, expected) => {
    expect(await said(user("A"), ...records)).toEqual(["A", ...expected].map((words) => `user: ${words}`))
  })
})

describe("rewinds", () => {
  const start = [user("A"), assistant("a")]

  it("drops every prompt below the abandoned one, across a compaction", async () => {
    const boundary = { type: "system", parentUuid: null, logicalParentUuid: "u3" }
    const records = [...start, user("B"), assistant("b"), boundary, user("C"), user("D", { parentUuid: "u1" })]
    expect(await said(...records)).toEqual(["user: A", "assistant: a", "user: D"])
  })

  it("keeps a branch that someone went on with", async () => {
    const records = [...start, user("B"), user("C", { parentUuid: "u1" }), user("D", { parentUuid: "u2" })]
    expect(await said(...records)).toEqual(["user: A", "assistant: a", "user: B", "user: C", "user: D"])
  })
})

describe("sessions", () => {
  it("merges a reply's records into one turn that keeps its first time", async () => {
    const first = assistant("One.", { timestamp: "2026-03-10T09:00:00.000Z" }, "m")
    const { conversations } = await read(log(first, assistant("Two.", { timestamp: "2026-03-10T09:00:09.000Z" }, "m")))
    expect(JSON.stringify(conversations[0]?.turns)).toBe(
      '[{"role":"assistant","content":"One.\\n\\nTwo.","timestamp":"2026-03-10T09:00:00.000Z"}]',
    )
  })

  it("drops inline sidechains, even before the first prompt", async () => {
    const side = { isSidechain: true }
    const { said, conversations } = await read(log(user("x", side), user("A"), assistant("y", side)))
    expect(said).toEqual(["user: A"])
    expect(conversations[0]?.sessionId).toBe("s")
  })

  it("puts a sub-agent under its parent, by its id or else its file's name", async () => {
    const byId = await read(log(user("Look", { isSidechain: true, agentId: "a1" })))
    const byName = await read(log(user("Look", { isSidechain: true })), { name: "s/subagents/agent-b2.jsonl" })
    expect(byId.conversations).toMatchObject([{ sessionId: "s/a1", parentSessionId: "s" }])
    expect(byName.conversations).toMatchObject([{ sessionId: "s/b2", parentSessionId: "s" }])
  })

  it("finds no dialog in the agents that the app runs for itself", async () => {
    expect(await said(user("Warmup", { isSidechain: true }), assistant("Ready", { isSidechain: true }))).toEqual([])
    expect(await said(user("Sum up", { isSidechain: true, agentId: "acompact-1" }))).toEqual([])
  })

  it("keeps the id and directory of its first words, but splits logs that were joined", async () => {
    const resumed = log(user("A", { cwd: "/wö" }), user("B", { sessionId: "t", cwd: "/x" }))
    const { transcripts } = await read(resumed + log(user("C", { sessionId: "v" })))
    expect(transcripts.map(({ conversation, cwd }) => [conversation.sessionId, cwd])).toEqual([
      ["s", "/wö"],
      ["v", "/w"],
    ])
  })

  it("prefers a given title, and takes a summary only if its leaf is in the file", async () => {
    const title = async (...records: Array<object>) => (await read(log(...records))).conversations[0]?.title
    const summary = (leafUuid: string) => ({ type: "summary", summary: "Sum", leafUuid })
    expect(await title(summary("elsewhere"), user("A"))).toBeUndefined()
    expect(await title(summary("u1"), user("A"))).toBe("Sum")
    expect(
      await title(user("A"), { type: "custom-title", customTitle: "Mine" }, { type: "ai-title", aiTitle: "AI" }),
    ).toBe("Mine")
  })
})

it.each([
  ["<bash-stdout>a</bash-stdout>leak</bash-stdout><bash-stderr></bash-stderr>", []],
  ["<task-notification>x</task-notification>\nRead the output file to retrieve the result: /tmp/o", []],
  ["<command-name>/fix</command-name><command-args>the <b> tag</command-args>", ["/fix the <b> tag"]],
  ["<bash-input> is which tag?", ["<bash-input> is which tag?"]],
  ["Why `<system-reminder>` and `</system-reminder>`?", ["Why `<system-reminder>` and `</system-reminder>`?"]],
  ["    indented code\n", ["    indented code\n"]],
])("tells the app's text from the person's in %j", async (text, expected) => {
  expect(await said(user(text))).toEqual(expected.map((words) => `user: ${words}`))
})

describe("who wrote a record", () => {
  const notification = "<task-notification>x</task-notification>"
  const channel = { isMeta: true, origin: { kind: "channel" } }
  const fromChannel = '<channel source="chat" chat_id="1">\nMove it\n</channel>'

  it.each([
    ["a channel's prompt", user(fromChannel, channel), ["Move it"]],
    ["a channel's prompt in mid-turn", attached(fromChannel, channel), ["Move it"]],
    ["a pasted notification", user(notification, { origin: { kind: "human" } }), [notification]],
    ["a reminder beside a prompt", user("A<system-reminder>x</system-reminder>", { origin: { kind: "human" } }), ["A"]],
    ["new wording of the app's", user("Carry on now.", { rowSource: "harness" }), []],
    ["an agent's notification", user("<agent-notification>\n<id>1</id>\n</agent-notification>"), []],
    ["a fork's task", user("<fork-boilerplate>\nRules\n</fork-boilerplate>\n\nYour directive: Count"), ["Count"]],
    ["a workflow's task", user("[Workflow harness — task] It follows:\n  Count\n    twice"), ["Count\n  twice"]],
  ])("%s", async (_, record, expected) => {
    expect(await said(record)).toEqual(expected.map((words) => `user: ${words}`))
  })
})

describe("what the agent says", () => {
  it("has its question before the answer, even if the call is missing", async () => {
    const questions = [{ question: "Round how?", options: [{ label: "Half up" }, { label: "Half even" }] }]
    const answer = result("AskUserQuestion", "…", { questions, answers: { "Round how?": "Half up" } })
    const expected = ["assistant: Round how?", "user: Half up"]
    expect(await said(call("AskUserQuestion", { questions }), answer)).toEqual(expected)
    expect(await said(answer)).toEqual(expected)
  })

  it("has a sub-agent's report once", async () => {
    const report = call("SubagentHandback", { message: "One line." })
    expect(await said(report)).toEqual(["assistant: One line."])
    expect(await said(assistant("One line."), report)).toEqual(["assistant: One line."])
  })

  it("has no reasoning that was written into the text", async () => {
    expect(await said(assistant("<thinking>\nHm.\n</thinking>\n\nFixed."))).toEqual(["assistant: Fixed."])
  })
})

describe("a prompt queued behind a notification", () => {
  const notification = "<task-notification>x</task-notification>"
  const queued = [user("A"), queue("enqueue", notification), queue("enqueue", "B"), queue("remove"), queue("dequeue")]

  it.each([
    ["the notification comes later", user(notification)],
    ["it was the notification that was removed", user("B")],
  ])("is kept once if %s", async (_, last) => {
    expect(await said(...queued, last)).toEqual(["user: A", "user: B"])
  })
})

describe("a session that starts from an accepted plan", () => {
  const id = "c84d09f3-72be-4a55-8e02-91b6a4c3d702"
  const closing = "If you need specific details from before exiting plan mode, read the full transcript at: /x"
  const handover = user(`Implement the following plan:\n\n# Coupons\n\n\n${closing}`, { sessionId: "planning" })

  it("has the plan, its heading and its own id, from its first line on", async () => {
    const expected = { sessionId: id, title: "Coupons", turns: [{ role: "assistant", content: "# Coupons" }] }
    expect((await read(log(handover), { name: `${id}.jsonl` })).conversations).toMatchObject([expected])
    expect((await read(log(handover, assistant([], { sessionId: id })))).conversations).toMatchObject([expected])
  })
})

describe("a fork", () => {
  const at = (minute: number) => ({ timestamp: `2026-03-10T09:0${minute}:00.000Z` })
  const edit = [call("Write", { file_path: "/w/a" }), result("Write", "ok")]
  const copy = [user("old", at(1)), ...edit, assistant("older", at(2))]
  const own = [user("new", at(6)), assistant("newer", at(7))]
  const marked = log(...copy.map((record) => ({ ...record, forkedFrom: { sessionId: "p" } })), ...own)
  const unmarked = log(
    { ...queue("enqueue", "new"), ...at(5) },
    queue("dequeue"),
    ...copy.map((record) => (record.type === "assistant" ? { ...record, requestSessionId: "p" } : record)),
    ...own,
  )

  it.each([
    ["marked", marked],
    ["unmarked", unmarked],
  ])("that is %s holds only its own turns, unless its parent's file is gone", async (_, text) => {
    for (const parentFile of ["projects/a/p.jsonl", "projects/b/p.jsonl"]) {
      const { said, conversations } = await readAmong({ "projects/a/s.jsonl": text, [parentFile]: "" })
      expect(said).toEqual(["user: new", "assistant: newer"])
      expect(conversations).toMatchObject([{ sessionId: "s", parentSessionId: "p", footprint: { files: [] } }])
    }
    const orphan = await readAmong({ "projects/a/s.jsonl": text })
    expect(orphan.said).toHaveLength(4)
    expect(orphan.transcripts).toMatchObject([{ inheritedTurns: 2, conversation: { parentSessionId: "p" } }])
  })

  it("gives none of the copy while it is being written", async () => {
    const lines = unmarked.split("\n")
    for (let count = 1; count <= 6; count++) {
      expect((await readAmong({ "s.jsonl": lines.slice(0, count).join("\n"), "p.jsonl": "" })).said).toEqual([])
    }
  })

  it("spans the times of all its records", async () => {
    const { period } = (await readAmong({ "s.jsonl": marked, "p.jsonl": "" })).transcripts[0]!
    expect(period).toEqual({ from: Date.parse(at(1).timestamp), to: Date.parse(at(7).timestamp) })
  })
})

it("lists every folder that a session ran in", async () => {
  const { transcripts } = await read(log(user("Go"), assistant("Here", { cwd: "/diary" }), user("Back")))
  expect(transcripts).toMatchObject([{ cwd: "/w", folders: ["/w", "/diary"] }])
})

describe("a slash command with no arguments", () => {
  const command = (name: string) => user(`<command-message>x</command-message>\n<command-name>${name}</command-name>`)

  it("is the person's turn if the model answers it", async () => {
    const expansion = user("Follow the checklist.", { isMeta: true })
    expect(await said(command("/review"), expansion, call("Read", {}), assistant("Off by one."))).toEqual([
      "user: /review",
      "assistant: Off by one.",
    ])
  })

  it.each([
    user("<local-command-stdout></local-command-stdout>"),
    { type: "system", subtype: "local_command" },
    user("<task-notification>Done</task-notification>"),
  ])("is not if the app answered it, or the reply is to something else", async (between) => {
    expect(await said(command("/clear"), between, assistant("Going on."))).toEqual(["assistant: Going on."])
  })
})

it.each([
  user('<cross-session-message from="a">\nBuilt\n</cross-session-message>'),
  user('Another Claude session sent a message:\n<agent-message from="a">Built</agent-message>\nAdvice from the app'),
  user("Your usage limit has reset.", { promptSource: "system" }),
])("does not take $message.content for the person's words", async (record) => {
  expect(await said(user("Watch"), record)).toEqual(["user: Watch"])
})

it("takes the planning session from the file that the hand-over names, and moves no turns", async () => {
  const planner = "5e55a0a1-0000-4000-8000-000000000009"
  const closing = `If you need specific details from before exiting plan mode, read the full transcript at: C:\\p\\${planner}.jsonl`
  const { transcripts } = await read(
    log(user(`Implement the following plan:\n\n# Pears\n\n${closing}`), assistant("On it")),
  )
  expect(transcripts[0]?.conversation).toMatchObject({ sessionId: "s", parentSessionId: planner })
  expect(transcripts[0]?.formerSessionId).toBeUndefined()
})

it("gives the time of a record that is not kept", async () => {
  const timestamp = "2026-03-10T09:00:00.000Z"
  const { transcripts } = await read(log(user("Go"), user("Injected", { isMeta: true, timestamp })))
  expect(transcripts[0]?.recordTimes).toEqual([timestamp])
})

describe("the app's report beside a result", () => {
  const long = 'a line, with "toolUseResult": and é\n'.repeat(100)
  const reported = (id: string, report: object) => ({ ...result(id, "Done", report), sourceToolAssistantUUID: "u1" })

  it("is not even parsed if it is a copy of a file", async () => {
    const edit = reported("Edit", { filePath: "/w/a.ts", oldString: "MARK", originalFile: long })
    const text = log(user("Go"), call("Edit", { file_path: "/w/a.ts" }), { ...edit, cwd: "/w", gitBranch: "pears" })
    const { conversations, warnings } = await read(text.replace('"MARK"', "not JSON"))
    expect(conversations[0]?.footprint).toMatchObject({ files: ["a.ts"], branch: "pears" })
    expect(warnings).toEqual([])
  })

  it("is read if it holds a plan or a commit, however long", async () => {
    const { conversations, said: turns } = await read(
      log(
        call("ExitPlanMode", {}),
        reported("ExitPlanMode", { filePath: "/plan.md", plan: long }),
        call("Bash", { command: "./ship" }),
        reported("Bash", { stdout: long, gitOperation: { commit: { sha: "1a2b3c4" } } }),
      ),
    )
    expect(turns).toEqual([`assistant: ${long.trim()}`])
    expect(conversations[0]?.footprint?.commits).toEqual(["1a2b3c4"])
  })
})
