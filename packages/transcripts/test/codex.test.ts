import { describe, expect, it } from "vitest"
import { jsonl, read, readAmong } from "./support.ts"

const at = (seconds: number) => new Date(Date.UTC(2026, 2, 10) + seconds * 1000).toISOString()
const record = (type: string, payload: object, seconds = 0) => ({ timestamp: at(seconds), type, payload })
const meta = (id: string, more = {}, seconds = 0) => record("session_meta", { id, cwd: "/w", ...more }, seconds)
const message = (role: string, text: string, seconds = 0) =>
  record("response_item", { type: "message", role, content: [{ type: "input_text", text }] }, seconds)
const event = (type: string, more: object) => record("event_msg", { type, ...more })
const spawned = (depth: number) => ({ source: { subagent: { thread_spawn: { parent_thread_id: "p", depth } } } })

const said = async (...records: Array<object>) => (await read(jsonl(...records))).said

it("reports the directory and remote, and puts a sub-agent under its parent", async () => {
  const git = { repository_url: "git@example.com:a/b.git" }
  const { transcripts } = await read(jsonl(meta("c", { session_id: "p", git, ...spawned(1) }), message("user", "Go")))
  expect(transcripts).toMatchObject([
    { conversation: { sessionId: "p/c", parentSessionId: "p" }, cwd: "/w", remote: git.repository_url },
  ])
})

it("names the direct parent of a sub-agent's sub-agent, by the id that it is stored under", async () => {
  const { conversations } = await read(jsonl(meta("c", { session_id: "root", ...spawned(2) })))
  expect(conversations).toMatchObject([{ sessionId: "root/c", parentSessionId: "root/p" }])
})

describe("a fork leaves out its parent's history", () => {
  const fork = { forked_from_id: "p" }
  const copy = [meta("p"), message("user", "old"), message("assistant", "older")]
  const besideParent = async (...records: Array<object>) =>
    (await readAmong({ "rollout-c.jsonl": jsonl(...records), "rollout-p.jsonl": "" })).said

  it("by ordinal", async () => {
    const records = [meta("c", { subagent_history_start_ordinal: 4 }), ...copy, message("user", "new")]
    expect(await said(...records.map((each, ordinal) => ({ ordinal, ...each })))).toEqual(["user: new"])
  })

  it("by the age of its turn ids", async () => {
    const id = (time: string) => `019dbc03-${time}-7d53-8196-3167d9a32762`
    const turn = (time: string) => event("task_started", { turn_id: id(time) })
    const records = [meta(id("5000"), fork), turn("1000"), ...copy, turn("5001"), message("user", "new")]
    expect(await besideParent(...records)).toEqual(["user: new"])
  })

  it("by its own header coming again, or by the pause after the copy", async () => {
    expect(await besideParent(meta("c", fork), ...copy, meta("c"), message("user", "new"))).toEqual(["user: new"])
    expect(await besideParent(meta("c", fork), ...copy, message("user", "new", 9))).toEqual(["user: new"])
  })

  it("but not a sub-agent's task, which comes with the copy", async () => {
    const records = [
      meta("c", { ...fork, ...spawned(1) }),
      ...copy,
      message("user", "task"),
      message("assistant", "done", 9),
    ]
    expect(await said(...records)).toEqual(["user: task", "assistant: done"])
  })

  it("in a backup, only if its parent is there too", async () => {
    const parent = "019dbc03-1000-7d53-8196-3167d9a32762"
    const records = [meta("c", { forked_from_id: parent }), ...copy, message("user", "new", 9)]
    const alone = { "backup/2026/05/09/rollout-c.jsonl": jsonl(...records) }
    expect((await readAmong(alone)).transcripts).toMatchObject([{ inheritedTurns: 2 }])
    expect((await readAmong({ ...alone, [`backup/2026/04/23/rollout-${parent}.jsonl`]: "" })).said).toEqual([
      "user: new",
    ])
  })

  it("unless nothing marks its end", async () => {
    expect(await said(meta("c", fork), ...copy, message("user", "new"))).toHaveLength(3)
  })
})

it("reads the earliest files, which have no envelopes", async () => {
  const header = { id: "early", timestamp: at(0), instructions: null }
  const { conversations } = await read(jsonl(header, { record_type: "state" }, message("user", "Hi").payload))
  expect(conversations).toMatchObject([{ sessionId: "early", source: "codex", turns: [{ content: "Hi" }] }])
})

it("reads events when there are no items", async () => {
  const events = [event("user_message", { message: "Hi" }), event("agent_message", { message: "Hello" })]
  expect(await said(meta("c"), ...events)).toEqual(["user: Hi", "assistant: Hello"])
})

it("keeps the answers to the agent's questions, and no other output", async () => {
  const output = JSON.stringify({ answers: { colour: { answers: ["grün", "user_note: darker"] } } })
  const exchange = (name: string) => [
    record("response_item", { type: "function_call", name, call_id: name }),
    record("response_item", { type: "function_call_output", call_id: name, output }),
  ]
  expect(await said(meta("c"), ...exchange("request_user_input"), ...exchange("shell"))).toEqual(["user: grün\ndarker"])
})

it("counts a picture alone as a turn to roll back, and survives any count", async () => {
  const picture = record("response_item", { type: "message", role: "user", content: [{ type: "input_image" }] })
  const start = [meta("c"), message("user", "A"), picture, message("assistant", "A cat")]
  const after = (num_turns: unknown) => said(...start, event("thread_rolled_back", { num_turns }))
  expect(await after(1)).toEqual(["user: A"])
  expect(await after(99)).toEqual([])
  for (const count of [0, -1, null, {}]) expect(await after(count)).toHaveLength(2)
})

it.each([
  "<skill>\n<name>x</name>\n</skill>",
  '<codex_internal_context source="goal">x</codex_internal_context>',
  "<user_shell_command>ls</user_shell_command>",
  "<recommended_plugins>x</recommended_plugins>",
])("drops the injected %j", async (text) => {
  expect(await said(meta("c"), message("user", text))).toEqual([])
})

it("does not take the output of `codex exec --json` for a rollout", async () => {
  const item = { type: "item.completed", item: { type: "agent_message", text: "Hi" } }
  expect((await read(jsonl({ type: "thread.started", thread_id: "t" }, item))).error?.reason._tag).toBe("NotUnderstood")
})

describe("who wrote a part", () => {
  const marked = (text: string, type: string) =>
    record("response_item", {
      ...message("user", text).payload,
      internal_chat_message_metadata_passthrough: { content_item_metadata: [{ provenance: { type } }] },
    })
  const reply = '<send_user_message_question_reply>\n[{"answer":"Yes"}]\n</send_user_message_question_reply>'

  it.each([
    [marked("<skill>pasted</skill>", "user"), ["<skill>pasted</skill>"]],
    [marked("Wording that is new.", "harness"), []],
    [marked(reply, "user"), ["Yes"]],
    [message("user", "\n# Files mentioned by the user:\n\n## a.png: /a.png\n\n## My request:\nWiden it"), ["Widen it"]],
  ])("is told from its mark first, and then from its text: %#", async (prompt, expected) => {
    expect(await said(meta("c"), prompt)).toEqual(expected.map((words) => `user: ${words}`))
  })
})

describe("words outside a message", () => {
  const call = (name: string, input: object) =>
    record("response_item", { type: "function_call", name, arguments: JSON.stringify(input) })
  const goal = (objective: string, createdAt?: number) =>
    event("thread_goal_updated", { goal: { objective, createdAt } })
  const task = (encrypted_content: string) =>
    record("response_item", {
      type: "agent_message",
      content: [{ type: "input_text", text: "Message Type: NEW_TASK\nPayload:\n" }, { encrypted_content }],
    })

  it.each([
    [
      "a goal, once",
      [goal("Port it"), goal("Port it"), message("assistant", "OK")],
      ["user: Port it", "assistant: OK"],
    ],
    ["no goal that the model set", [call("create_goal", { objective: "Mine" }), goal("Mine")], []],
    ["a message at once", [call("send_message_to_user_async", { message: "Look" })], ["assistant: Look"]],
    ["a question", [call("request_user_input_async", { questions: [{ title: "Now?" }] })], ["assistant: Now?"]],
    ["a sub-agent's task", [task("Count the lines.")], ["user: Count the lines."]],
    ["no task that is encrypted", [task("gAAAAABo-x_9==")], []],
    ["a review's request", [event("entered_review_mode", { target: { instructions: "Be hard" } })], ["user: Be hard"]],
  ])("%s", async (_, records, expected) => {
    expect(await said(meta("c"), ...records)).toEqual(expected)
  })

  it("no goal that an earlier file of the thread has", async () => {
    const continued = meta("c", { history_base: {}, timestamp: at(60) })
    expect(await said(continued, goal("Port it", Date.parse(at(0)) / 1000))).toEqual([])
  })
})

it("leaves out of replies what nobody said", async () => {
  const { said, conversations } = await read(
    jsonl(
      meta("c"),
      { ...message("assistant", "A summary"), metadata: { compaction_output: true } },
      message("assistant", "Port 8443.\n\n<oai-mem-citation>\nMEMORY.md\n</oai-mem-citation>"),
      message("assistant", "Look.\n[external_agent_tool_call: Bash]\ncommand: ls\n[/external_agent_tool_call]\nSo."),
      message("assistant", "[external_agent_tool_result: error]\ncut\noff"),
      message("assistant", "<proposed_plan>\n# Index it\n</proposed_plan>"),
    ),
  )
  expect(said).toEqual(["assistant: Port 8443.", "assistant: Look.\n\nSo.", "assistant: # Index it"])
  expect(conversations[0]?.title).toBe("Index it")
})

it.each([
  { thread_source: "guardian_review" },
  { source: { subagent: { other: "guardian" } } },
  { source: { subagent: "review" } },
])("finds no dialog in the app's own reviewer %j", async (kind) => {
  const { conversations } = await read(jsonl(meta("c", { parent_thread_id: "p", ...kind }), message("user", "Dump")))
  expect(conversations).toMatchObject([{ sessionId: "p/c", turns: [] }])
})

describe("in Codex's folder", () => {
  const id = "019cd50a-0000-7000-8000-000000000001"
  const part = "019cd50b-0000-7000-8000-000000000002"
  const rollout = (name: string, day = "10") => `.codex/sessions/2026/03/${day}/rollout-time-${name}.jsonl`
  const numbered = (...records: Array<object>) => jsonl(...records.map((each, ordinal) => ({ ordinal, ...each })))

  it("a thread has its latest name, and not the turns that a later file rewound", async () => {
    const { conversations } = await readAmong({
      [rollout(id)]: numbered(meta(id), message("user", "A"), message("user", "wrong"), message("assistant", "so")),
      [rollout(`${id}_${part}`, "11")]: numbered(
        meta(id, { history_base: { thread_id: id, end_ordinal_exclusive: 2 } }),
      ),
      ".codex/session_index.jsonl": jsonl({ id, thread_name: "first" }, { id, thread_name: "VAT" }, { id: part }),
    })
    expect(conversations).toMatchObject([{ title: "VAT", turns: [{ content: "A" }] }])
  })

  it("a fork keeps its copy only if its parent's file is gone", async () => {
    const fork = jsonl(meta(part, { forked_from_id: id }), meta(id), message("user", "old"), message("user", "new", 9))
    const whole = await readAmong({ [rollout(part, "20")]: fork, [rollout(id)]: "" })
    expect(whole.conversations).toMatchObject([{ sessionId: part, parentSessionId: id, turns: [{ content: "new" }] }])
    expect((await readAmong({ [rollout(part, "20")]: fork })).said).toEqual(["user: old", "user: new"])
  })

  it("an imported session is a fork of the one that it came from", async () => {
    const turn = (turn_id: string, words: string) => [event("task_started", { turn_id }), message("user", words)]
    const records = [{ imported_thread_id: id, source_path: "/old/home/.claude/projects/w/s.jsonl" }]
    const files = {
      [rollout(id)]: jsonl(meta(id), ...turn("external-import-turn-1", "old"), ...turn(part, "new")),
      ".codex/external_agent_session_imports.json": JSON.stringify({ records }),
    }
    expect((await readAmong(files)).said).toEqual(["user: old", "user: new"])
    const { conversations } = await readAmong({ ...files, ".claude/projects/w/s.jsonl": "" })
    expect(conversations).toMatchObject([{ parentSessionId: "s", turns: [{ content: "new" }] }])
  })
})

it("lists the folder of each turn", async () => {
  const { transcripts } = await read(jsonl(meta("c"), record("turn_context", { cwd: "/diary" }), message("user", "Go")))
  expect(transcripts[0]?.folders).toEqual(["/w", "/diary"])
})

it.each([
  ["## Referenced ChatGPT conversation:\nApp words\n{}\n## My request for Codex:\nFire it", "Fire it"],
  ['<in-app-browser-context source="ui">\nURL\n</in-app-browser-context>\n\n## My request:\nFire it', "Fire it"],
  ['<in-app-browser-context source="ui">\nURL\n</in-app-browser-context>\nFire it', "Fire it"],
  ["# A kind that is new:\n- App words\n\n## My request:\nFire it", "Fire it"],
  ["## My request:\nFire it", "Fire it"],
  ["# Diff comments:\n\n## Comment 1\nFile: a.ts\nComment:\nToo hot\n\n## My request:\nFire it", "Too hot\n\nFire it"],
  [
    '# Response annotations:\n<response-annotations>\n[{"text":"Old","annotation":"Why?"}]\n</response-annotations>\n## My request:\n',
    "Why?",
  ],
  ["# Kiln\nIt is cold.\n## My request:\nFire it", "# Kiln\nIt is cold.\n## My request:\nFire it"],
])("keeps only the person's words of %j", async (text, typed) => {
  expect(await said(meta("c"), message("user", text))).toEqual([`user: ${typed}`])
})

describe("a script of calls", () => {
  const done = "Script completed\nOutput:\n"
  const footprintOf = async (input: string, output = [done], ...between: Array<object>) => {
    const parts = output.map((text) => ({ type: "input_text", text }))
    const call = record("response_item", { type: "custom_tool_call", name: "exec", call_id: "c1", input })
    const result = record("response_item", { type: "custom_tool_call_output", call_id: "c1", output: parts })
    return (await read(jsonl(meta("c"), call, ...between, result))).conversations[0]?.footprint
  }

  it.each([
    [`await tools.exec_command({"workdir": "/w", "cmd": "echo \\"a\\"\\nls"})`, ['echo "a"\nls']],
    ["await Promise.all([tools.exec_command({ cmd: 'a' }), tools.shell_command({ command: `b` })])", ["a", "b"]],
    ["const cmd = String.raw`grep '\\n' a`; text(await tools.exec_command({ cmd, workdir }))", ["grep '\\n' a"]],
    ['const all = ["a", "b"]\nawait Promise.all(all.map(async (c) => tools.exec_command({ cmd: c })))', ["a", "b"]],
    ['for (const cmd of ["a", "b"]) await tools.exec_command({ cmd })', ["a", "b"]],
    ['const jobs = [{ name: "x", cmd: "a" }]; jobs.map((job) => tools.exec_command({ cmd: job.cmd }))', ["a"]],
    [`// don't tools.exec_command({cmd:"a"})\ntext('tools.exec_command({cmd:"b"})')`, []],
    ['await tools.mcp__db__run({ command: "a" })', []],
  ])("has the commands of %s", async (script, commands) => {
    expect((await footprintOf(script))?.commands).toEqual(commands)
  })

  it("has the files of a patch, and a commit from a result that was printed as JSON", async () => {
    const patch = JSON.stringify("*** Begin Patch\n*** Add File: /w/kiln.ts\n+hot\n*** End Patch")
    const script = `const patch = ${patch}; await tools.apply_patch(patch); text(await tools.exec_command({cmd:"git commit"}))`
    const printed = JSON.stringify({ exit_code: 0, output: "[main 1a2b3c4] Fire\n" })
    expect(await footprintOf(script, [done, printed])).toMatchObject({ files: ["kiln.ts"], commits: ["1a2b3c4"] })
  })

  it("leaves out what was refused, by its output or by an event", async () => {
    const script = 'await tools.exec_command({cmd:"rm -r kiln"})'
    const declined = event("exec_command_end", { command: "rm -r kiln", status: "declined" })
    expect((await footprintOf(script, ['Script failed\nScript error:\nRejected("no")']))?.commands).toEqual([])
    expect((await footprintOf(script, [done], declined))?.commands).toEqual([])
  })
})
