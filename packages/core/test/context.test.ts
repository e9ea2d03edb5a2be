import { describe, expect, it } from "@effect/vitest"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { AgentContext, Arbitraries, contextToPrompt, type Entry } from "forkleaf/core"
import { assembleContext } from "#core/context/AgentContext"
import { entryPath, printEntry } from "#core/context/entryFile"
import { pairToolCalls } from "#core/context/pairing"
import { inReadingOrder } from "../src/context/AgentContext.ts"
import { call, model, result, say, text, tool } from "./support.ts"

const filesOf = (entries: ReadonlyArray<Entry>, others: Record<string, string> = {}) => [
  ...entries.map((entry) => ({ path: entryPath(entry), text: printEntry(entry) })).toReversed(),
  ...Object.entries(others).map(([path, content]) => ({ path, text: content })),
]
const contextOf = (...args: Parameters<typeof filesOf>) => Result.getOrThrow(assembleContext(filesOf(...args)))
const promptOf = (...args: Parameters<typeof filesOf>) => contextToPrompt(contextOf(...args)).content

describe("pairToolCalls", () => {
  it("gives a result to the newest open call of its id, and to an entry's calls in order", () => {
    const { calls, orphans } = pairToolCalls([
      tool(0, result("a")),
      model(1, call("a", "old")),
      say(2, "hm"),
      model(3, call("a", "first"), call("a", "second"), result("a")),
      tool(4, result("a", "1"), result("a", "2"), call("b")),
      tool(5, result("a", "3"), result("a", "4"), result("b")),
    ])
    expect(
      calls.map((pair) => [pair.call.block.name, pair.call.at, pair.result?.block.content, pair.result?.at]),
    ).toEqual([
      ["old", 1, "3", 5],
      ["first", 3, "1", 4],
      ["second", 3, "2", 4],
    ])
    expect(orphans).toEqual([
      { at: 0, block: result("a") },
      { at: 3, block: result("a") },
      { at: 5, block: result("a", "4") },
      { at: 5, block: result("b") },
    ])
  })

  it("takes no result from a model's entry", () => {
    expect(pairToolCalls([model(1, call("a")), model(2, result("a"))]).calls[0]?.result).toBeUndefined()
  })
})

it("the reading order compares every number of a path by its value, and puts digits before letters", () => {
  const files = ["2/9", "2/10", "10/1", "9".repeat(19), `1${"0".repeat(19)}`, "a"].map((path) => ({ path }))
  expect(inReadingOrder(files.toReversed())).toEqual(files)
})

describe("assembleContext", () => {
  const own = {
    "goal.md": "goal",
    "soul.md": "soul",
    ".pins/a": "pin",
    "summary/1000.md": "later",
    "summary/999.md": "earlier",
    "skills/x/SKILL.md": "skill",
    "messages/notes.txt": "stray",
    "summary.md": "work",
    "src/skills/y.md": "work",
  }

  it("reads an agent's own files, in numeric order, in either layout", () => {
    const entries = [say(2, "a"), say(999, "b"), say(1000, "c")]
    const expected = {
      goal: "goal",
      soul: "soul",
      pins: [{ name: "a", text: "pin" }],
      summaries: [
        { name: "999.md", text: "earlier" },
        { name: "1000.md", text: "later" },
      ],
      skills: [{ name: "x/SKILL.md", text: "skill" }],
      transcript: entries,
      pending: [],
    }
    expect(Schema.encodeSync(AgentContext)(contextOf(entries, own))).toEqual(expected)
    const nested = filesOf(entries, own).map((file) => ({ ...file, path: `.forkleaf/${file.path}` }))
    const project = filesOf([say(1, "the project's")], { "goal.md": "the project's" })
    expect(assembleContext([...project, ...nested], "nested")).toEqual(Result.succeed(expected))
  })

  it("is empty for an empty tree", () => {
    expect(contextOf([])).toEqual({
      goal: "",
      soul: "",
      pins: [],
      summaries: [],
      skills: [],
      transcript: [],
      pending: [],
    })
  })

  it("puts results right after their call, drops those without one, and lists open calls", () => {
    const { transcript, pending } = contextOf([
      model(1, call("a"), call("b"), call("c"), call("open"), result("misplaced")),
      say(2, "meanwhile"),
      tool(3, result("b"), result("lost"), result("c"), call("misplaced")),
      tool(4, result("a"), text("aside")),
    ])
    expect(transcript).toEqual([
      model(1, call("a"), call("b"), call("c"), call("open")),
      tool(3, result("b"), result("c")),
      tool(4, result("a")),
      say(2, "meanwhile"),
      tool(4, text("aside")),
    ])
    expect(pending).toEqual([call("open")])
  })

  it("names a malformed entry", () => {
    expect(assembleContext([{ path: "messages/001-m.json", text: "{" }])).toMatchObject({
      failure: { path: "messages/001-m.json" },
    })
  })
})

describe("contextToPrompt", () => {
  const user = (words: string) => ({ role: "user", content: [{ type: "text", text: words }] })

  it("opens with soul, pins, summaries and skills, and then the goal", () => {
    const own = {
      "skills/k": "K",
      "skills/logo.png": "\0",
      "summary/s": "S",
      ".pins/p": " P\n",
      "soul.md": "O",
      "goal.md": "G",
    }
    expect(promptOf([say(1, "hi")], own)).toMatchObject([
      {
        role: "system",
        content: "# Soul\n\nO\n\n# Pin: p\n\n P\n\n# Summary: s\n\nS\n\n# Skill: k\n\nK",
      },
      user("G"),
      user("hi"),
    ])
  })

  it("always has a user speak first", () => {
    expect(promptOf([], { "goal.md": "G" })).toMatchObject([user("G")])
    expect(promptOf([say(1, " \n"), model(2, text("ok"))], { "goal.md": "G", "soul.md": "O" })).toMatchObject([
      { role: "system", content: "# Soul\n\nO" },
      user("G"),
      { role: "assistant", content: [{ type: "text", text: "ok" }] },
    ])
    expect(promptOf([model(1, text("ok")), say(2, "hi")])).toMatchObject([
      user("Begin."),
      { role: "assistant" },
      user("hi"),
    ])
  })

  it("leaves out what is empty or not interpreted", () => {
    expect(promptOf([model(1, text(" "), { type: "note", text: "x" }), tool(2, text(""))])).toEqual([])
  })

  it("keeps an open call, and closes it with an error", () => {
    const entries = [
      model(1, call("a"), text("and"), call("b"), call("c", "spawn")),
      tool(2, result("a"), { ...result("b"), is_error: true }),
    ]
    const unknown = "No result was recorded for this call, so its outcome is unknown. It may have taken effect."
    expect(promptOf(entries).slice(1)).toMatchObject([
      {
        role: "assistant",
        content: [
          { type: "tool-call", id: "a", name: "run", params: { id: "a" }, providerExecuted: false },
          { type: "text", text: "and" },
          { id: "b" },
          { id: "c" },
        ],
      },
      {
        role: "tool",
        content: [
          { type: "tool-result", id: "a", name: "run", result: "answer a", isFailure: false, providerExecuted: false },
          { id: "b", result: "answer b", isFailure: true },
          { id: "c", name: "spawn", result: unknown, isFailure: true },
        ],
      },
    ])
  })

  it("gives a repeated id a new one", () => {
    expect(promptOf([model(1, call("a"), call("a_2"), call("a"))])[1]?.content).toMatchObject([
      { id: "a" },
      { id: "a_2" },
      { id: "a_3" },
    ])
  })

  it.prop(
    "pairs every call with one result, directly after it",
    [Arbitraries.transcript],
    ([entries]) => {
      const ids = promptOf(entries).map(({ role, content }) => ({
        role,
        ids: typeof content === "string" ? [] : content.flatMap((part) => ("id" in part ? [part.id] : [])),
      }))
      ids.forEach((message, index) => {
        if (message.ids.length === 0) return expect(message.role).not.toBe("tool")
        const [other, role] = message.role === "tool" ? [index - 1, "assistant"] : [index + 1, "tool"]
        expect(ids[other]).toEqual({ role, ids: message.ids })
      })
      expect(new Set(ids.flatMap((message) => message.ids)).size).toBe(pairToolCalls(entries).calls.length)
    },
    { arbitrary: { runs: 300 } },
  )

  it.prop("is given the results that the transcript's calls had", [Arbitraries.transcript], ([entries]) => {
    const pairs = (some: ReadonlyArray<Entry>) =>
      pairToolCalls(some).calls.map((pair) => [pair.call.block, pair.result?.block])
    const { transcript } = contextOf(entries)
    expect(pairs(transcript)).toEqual(pairs(entries))
    expect(pairToolCalls(transcript).orphans).toEqual([])
  })
})
