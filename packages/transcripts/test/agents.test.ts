// What the other coding agents' files say beyond their dialog, and the traps that need more than one file.
import { mkdirSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import { findFiles } from "forkleaf/transcripts"
import { describe, expect, it } from "vitest"
import { tempDir } from "../../../test/support/sandbox.ts"
import { expectationsIn, fixture, fixtures, jsonl, read, readAmong, readAt } from "./support.ts"

const uuid = "5e55a0a1-0000-4000-8000-000000000009"
const at = (minute: number) => `2026-03-10T09:0${minute}:00.000Z`
const commit = 'git commit -am "Shut at dusk"'
const said = async (...records: Array<object>) => (await read(jsonl(...records))).said

it.each([
  ["gemini-cli/journal.jsonl", [commit], ["1a2b3c4"]],
  ["pi/attachments.jsonl", [commit], ["1a2b3c4"]],
  ["copilot-cli/hidden-words.jsonl", [commit], ["1a2b3c4"]],
  ["opencode/export.json", [commit], ["1a2b3c4"]],
  ["cursor/query-and-context.jsonl", [commit], []],
  ["aider/history.md", ["npm test"], ["1a2b3c4"]],
])("%s has a footprint, without what failed or was refused", async (file, commands, commits) => {
  const { conversations } = await read(fixture(file))
  expect(conversations.at(-1)?.footprint).toMatchObject({ files: ["gate.ts"], commands, commits })
})

it.each(expectationsIn(fixtures).filter(({ file }) => /^(cline|copilot-chat|qwen-code)/.test(file)))(
  "$file has its id, directory and commands, also when its format is named",
  async ({ file }) => {
    const [format] = file.split("/") as ["cline"]
    const [{ sessionId, footprint }] = (await readAt(join(fixtures, file), { format })).conversations as [any]
    expect(file).toMatch(new RegExp(`/${sessionId}[./]`))
    // In the tasks, the person refused the command.
    const commands = file.includes("/tasks/") ? [] : ["npm test -- timetable"]
    expect(footprint).toMatchObject({ cwd: "/home/dev/ferry", commands })
  },
)

describe("Gemini CLI", () => {
  const header = { sessionId: "s", projectHash: "h" }
  const user = (id: string, content: string) => ({ id, type: "user", content })
  const reply = (id: string, content: string) => ({ id, type: "gemini", content })
  const start = [header, user("1", "A"), reply("2", "a"), user("3", "B")]

  it("obeys a rewind, even to the new id that compression gave a message", async () => {
    const compressed = { $set: { messages: [user("8", "B"), reply("9", "b")] } }
    expect(await said(...start, reply("4", "b"), compressed, { $rewindTo: "8" })).toEqual(["user: A", "assistant: a"])
  })

  it("keeps a prompt whose request failed, until another is sent", async () => {
    expect((await said(...start, { $rewindTo: "3" })).at(-1)).toBe("user: B")
    expect(await said(...start, { $rewindTo: "3" }, user("4", "C"))).toEqual(["user: A", "assistant: a", "user: C"])
  })

  it("finds a sub-agent's parent, directory and answer", async () => {
    const answer = { ...reply("1", ""), toolCalls: [{ name: "complete_task", args: { result: "One line." } }] }
    const { conversations } = await readAmong({
      [`farm/chats/${uuid}/s.jsonl`]: jsonl({ ...header, kind: "subagent" }, answer),
      "farm/.project_root": "/srv/farm\n",
    })
    expect(conversations).toMatchObject([
      {
        sessionId: `${uuid}/s`,
        parentSessionId: uuid,
        footprint: { cwd: "/srv/farm" },
        turns: [{ content: "One line." }],
      },
    ])
  })
})

describe("a fork holds only its own turns, unless its parent's file is gone", () => {
  const qwen = (text: string, more: object) => ({
    sessionId: "f",
    type: "user",
    message: { parts: [{ text }] },
    ...more,
  })
  const pi = (content: string, minute: number) => ({
    type: "message",
    timestamp: at(minute),
    message: { role: "user", content },
  })
  const cline = (content: string, minute: number) => ({ role: "user", content, ts: Date.parse(at(minute)) })

  it.each([
    [
      "qwen-code",
      {
        "f.jsonl": jsonl(
          qwen("old", { uuid: "1", parentUuid: null, forkedFrom: { sessionId: "p" } }),
          qwen("new", { uuid: "2", parentUuid: "1" }),
        ),
      },
      "p.jsonl",
    ],
    [
      "pi",
      {
        "w/time_f.jsonl": jsonl(
          { type: "session", id: "f", cwd: "/w", timestamp: at(5), parentSession: "/old/home/w/time_p.jsonl" },
          pi("old", 1),
          pi("new", 6),
        ),
      },
      "w/time_p.jsonl",
    ],
    [
      "cline",
      {
        "f/f.messages.json": jsonl({
          version: 1,
          agent: "lead",
          sessionId: "f",
          messages: [cline("old", 1), cline("new", 6)],
        }),
        "f/f.json": jsonl({ metadata: { fork: { forkedFromSessionId: "p", forkedAt: at(5) } } }),
      },
      "p/p.messages.json",
    ],
  ])("in %s", async (source, files, parentFile) => {
    const { conversations } = await readAmong({ ...files, [parentFile]: "" })
    expect(conversations).toMatchObject([{ source, sessionId: "f", parentSessionId: "p", turns: [{ content: "new" }] }])
    expect((await readAmong(files)).said).toEqual(["user: old", "user: new"])
  })
})

describe("pi", () => {
  const header = { type: "session", id: "s", cwd: "/w" }
  const entry = (id: string, parentId: string | null) => ({
    type: "message",
    id,
    parentId,
    message: { role: "user", content: id },
  })

  it("follows the last branch, and gets past an entry that is lost", async () => {
    const entries = [entry("A", null), entry("B", "A"), entry("C", "A"), entry("E", "lost")]
    expect(await said(header, ...entries)).toEqual(["user: A", "user: C", "user: E"])
  })

  it("refuses another app's log that has the same header", async () => {
    const { error } = await read(jsonl(header, { type: "user/message", data: { text: "Hi" } }))
    expect(error?.message).toContain("opens like pi's")
  })
})

describe("Copilot CLI", () => {
  it("takes the title from beside the log", async () => {
    const files = {
      "s/events.jsonl": fixture("copilot-cli/hidden-words.jsonl"),
      "s/workspace.yaml": "name: 'It''s: shut'\r\n",
    }
    expect((await readAmong(files)).transcripts).toMatchObject([
      { conversation: { title: "It's: shut" }, remote: "https://github.com/farm/gates" },
    ])
  })

  it("leaves a chat of VS Code's to the chat's own file, if that is there", async () => {
    const start = { type: "session.start", data: { sessionId: "s", vscodeVersion: "1" } }
    const twin = {
      "w/GitHub.copilot-chat/transcripts/s.jsonl": jsonl(start, { type: "user.message", data: { content: "Hi" } }),
    }
    expect((await readAmong(twin)).said).toEqual(["user: Hi"])
    expect((await readAmong({ ...twin, "w/chatSessions/s.jsonl": "" })).said).toEqual([])
  })
})

describe("Copilot Chat", () => {
  const chat = (...requests: Array<object>) => ({
    kind: 0,
    v: { sessionId: "s", responderUsername: "Copilot", requests },
  })
  const request = (response: Array<object>, more = {}) => ({ message: { text: "Q" }, response, ...more })

  it("puts references into the sentence, and leaves out the fences around an edit", async () => {
    const uri = { path: "/w/a.ts" }
    const edit = [
      { value: "\n```\n" },
      { kind: "codeblockUri", uri },
      { kind: "textEditGroup", uri },
      { value: "\n```\n" },
    ]
    const sentence = [{ value: "See " }, { kind: "inlineReference", inlineReference: uri }, { value: " now." }]
    const { conversations } = await read(jsonl(chat(request([{ value: "Editing." }, ...edit, ...sentence]))))
    expect(conversations).toMatchObject([
      { turns: [{}, { content: "Editing.\n\nSee a.ts now." }], footprint: { files: ["/w/a.ts"] } },
    ])
  })

  it("keeps a question with its answer", async () => {
    const carousel = {
      kind: "questionCarousel",
      questions: [{ title: "Which?" }],
      data: { 1: { selectedValues: ["a", "b"] } },
    }
    expect(await said(chat(request([carousel, { value: "Done." }])))).toEqual([
      "user: Q",
      "assistant: Which?",
      "user: a\nb",
      "assistant: Done.",
    ])
  })

  it("leaves out a button press, an undone request and a reply that has not ended", async () => {
    const answer = (value: string, more: object) => request([{ value }], more)
    const requests = [
      answer("again", { confirmation: "Try Again" }),
      answer("undone", { shouldBeRemovedOnSend: {} }),
      answer("half", { modelState: { value: 0 } }),
    ]
    expect(await said(chat(...requests))).toEqual(["assistant: again", "user: Q"])
  })

  it("follows no path out of the chat", async () => {
    const paths = [
      ["__proto__", "planted"],
      ["constructor", "prototype", "planted"],
      ["requests", 4e9],
      ["requests", "length"],
    ]
    const { said, warnings } = await read(jsonl(chat(request([])), ...paths.map((k) => ({ kind: 1, k, v: 0 }))))
    expect([said, warnings.length]).toEqual([["user: Q"], paths.length])
    expect({}).not.toHaveProperty("planted")
  })

  it("reads a Windows folder's URI", async () => {
    const workspace = jsonl({ folder: "file:///c%3A/My%20work" })
    const { transcripts } = await readAmong({ "w/chatSessions/s.jsonl": jsonl(chat()), "w/workspace.json": workspace })
    expect(transcripts[0]?.cwd).toBe("c:/My work")
  })
})

it("finds Cursor's ids in the path, its directory on the disk, and its time in the prompt", async () => {
  const cwd = join(tempDir(), "my-farm", "gates.v2")
  mkdirSync(cwd, { recursive: true })
  mkdirSync(join(cwd, "../../my"))
  const slug = cwd.slice(1).replace(/\W/g, "-")
  const file = `${slug}/agent-transcripts/p/subagents/c.jsonl`
  const { transcripts } = await readAmong({ [file]: fixture("cursor/query-and-context.jsonl") })
  expect(transcripts).toMatchObject([{ cwd, conversation: { sessionId: "p/c", parentSessionId: "p" } }])
  expect(transcripts[0]?.conversation.timestamp?.toJSON()).toBe(at(0))
})

describe("Cline", () => {
  it("has one conversation in a task's folder", async () => {
    const task = join(fixtures, "cline/saoudrizwan.claude-dev/tasks/1788000000000")
    const found = await Effect.runPromise(findFiles(dirname(task)))
    expect(found.map(({ path }) => basename(path))).toEqual(["ui_messages.json"])
    expect((await readAt(task)).conversations).toMatchObject([{ sessionId: "1788000000000" }])
  })

  it("takes the person's words from no file or output that holds its tags", async () => {
    const texts = (role: string, ...all: Array<string>) => ({
      role,
      content: all.map((text) => ({ type: "text", text })),
    })
    const { said, conversations } = await read(
      jsonl(
        texts(
          "user",
          "<task>\nSee 'a' (see below for file content)\n</task>\n<task>file</task>",
          "<environment_details>x",
        ),
        texts("assistant", "<read_file>\n<path>a</path>\n</read_file>"),
        texts("user", "[read_file for 'a'] Result:", "<feedback>file</feedback>"),
        texts(
          "assistant",
          "Writing.\n<write_to_file>\n<path>b</path>\n<content><path>c</path></content>\n</write_to_file>",
        ),
        texts("user", "[write_to_file for 'b'] Result:\n<answer>file</answer>"),
      ),
    )
    expect([said, conversations[0]?.footprint?.files]).toEqual([["user: See 'a'", "assistant: Writing."], ["b"]])
  })

  it("tells from the screen's log what ran, and waits for a reply that is being written", async () => {
    const entry = (type: string, kind: string, text: unknown, more = {}) => ({
      ts: 1788000000000,
      type,
      [type]: kind,
      text: typeof text === "string" ? text : JSON.stringify(text),
      ...more,
    })
    const edit = (path: string, request: string) => [
      entry("ask", "tool", { tool: "editedExistingFile", path }),
      entry("say", "api_req_started", { request }),
    ]
    const { conversations } = await read(
      jsonl(
        entry("say", "text", "Go"),
        ...edit("a.ts", "[replace_in_file for 'a.ts'] Result:\nSaved"),
        ...edit("no.ts", "[replace_in_file for 'no.ts'] Result:\nThe user denied this operation."),
        entry("ask", "command", `${commit}REQ_APP`),
        entry("ask", "command_output", "[main 1a2b3c4] Shut at dusk"),
        entry("say", "text", "Half a", { partial: true }),
      ),
    )
    expect(conversations).toMatchObject([
      {
        turns: [{ role: "user", content: "Go" }],
        footprint: { files: ["a.ts"], commands: [commit], commits: ["1a2b3c4"] },
      },
    ])
  })
})

describe("Cline's messages to the model", () => {
  const details = { type: "text", text: "<environment_details>\nNone\n</environment_details>" }
  const prompt = (text: string) => ({ role: "user", content: [{ type: "text", text }, details] })
  const task = prompt("<task>\nGo\n</task>")

  it.each([
    ["execute_command", '{"status":"approved","feedback":"Mind the geese"}\n\nExit code: 0\n<feedback>No</feedback>'],
    [
      "execute_command",
      "Command is still running in terminal.\nOutput\n<user_message>\nMind the geese\n</user_message>",
    ],
    [
      "plan_mode_respond",
      "[The user has switched to ACT MODE.]\n\nAlso:\n<user_message>\nMind the geese\n</user_message>",
    ],
  ])("keeps the words in a result of %s", async (name, content) => {
    const call = { role: "assistant", content: [{ type: "tool_use", id: "t", name, input: {} }] }
    const result = { role: "user", content: [{ type: "tool_result", tool_use_id: "t", content }] }
    expect(await said(task, call, result)).toEqual(["user: Go", "user: Mind the geese"])
  })

  it("keeps the words after an introduction that names a tag, and after a slash command's text", async () => {
    const workflow = '<explicit_instructions type="a.md">\nSteps\n</explicit_instructions>\n<task>\nGo\n</task>'
    const resumed = "New message (answer in the <response> parameter):\n<user_message>\nDock seven\n</user_message>"
    expect(await said(prompt(workflow), prompt(resumed))).toEqual(["user: Go", "user: Dock seven"])
  })
})

it("keeps the replies of two requests that Qwen Code ran at once", async () => {
  const record = (uuid: string, parentUuid: string | null, type: string) => ({
    uuid,
    parentUuid,
    type,
    sessionId: "s",
    message: { parts: [{ text: uuid }] },
  })
  const prompts = [record("one", null, "user"), record("two", "one", "user")]
  const replies = [record("first", "one", "assistant"), record("second", "two", "assistant")]
  expect(await said(...prompts, ...replies)).toEqual([
    "user: one",
    "user: two",
    "assistant: first",
    "assistant: second",
  ])
})

it("keeps the name of a skill that was called in pi with no words", async () => {
  const message = { role: "user", content: '<skill name="review" location="/s">\nSteps\n</skill>' }
  expect(await said({ type: "session", id: "s", cwd: "/w" }, { type: "message", message })).toEqual([
    "user: /skill:review",
  ])
})

describe("Cursor", () => {
  const prompt = (text: string) => ({ role: "user", message: { content: [{ type: "text", text }] } })
  const notification = "<system_notification>\nA task has ended.\n</system_notification>\n"

  it.each([
    [`${notification}<user_query>Some new wording of the app.</user_query>`, []],
    ["<user_query>Briefly inform the user about the task result.</user_query>", []],
    [`${notification}<user_query>\nMind the geese\n</user_query>`, ["user: Mind the geese"]],
  ])("tells the app's queries from the person's: %j", async (text, expected) => {
    expect(await said(prompt(text))).toEqual(expected)
  })

  it("gives the slug of a folder that is gone, and the footprint of a text transcript", async () => {
    const file = `projects/no-such-farm/agent-transcripts/${uuid}.txt`
    const { transcripts } = await readAmong({ [file]: fixture("cursor/text.txt") })
    const footprint = { files: ["gate.ts"], commands: ["npm test &&\nnpm run lint"] }
    expect(transcripts).toMatchObject([{ folders: ["no-such-farm"], conversation: { sessionId: uuid, footprint } }])
  })

  it("does not take YAML for a text transcript", async () => {
    expect((await read("user:\n  name: a\nassistant:\n  name: b\n")).error?.reason._tag).toBe("NotUnderstood")
  })
})
