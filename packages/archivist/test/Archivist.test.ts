import { readFileSync } from "node:fs"
import { describe, expect, it } from "@effect/vitest"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as TestClock from "effect/testing/TestClock"
import { Archivist, chunkIdForSession, RecordingSink, SinkError } from "forkleaf/archivist"

const recording = (options?) => Effect.provide(Layer.provideMerge(Archivist.layer, RecordingSink.layer(options)))
const leaves = RecordingSink.use((sink) => sink.leaves)
const archiveToTree = (id, turns, options?) => Archivist.use((archivist) => archivist.archiveToTree(id, turns, options))
const archive = (conversation, options?) =>
  Archivist.use((archivist) => archivist.archiveConversation(conversation, options))

const token = `ghp_${"aB3".repeat(12)}`
const user = (content) => ({ role: "user", content })

describe("tinycortex's vectors", () => {
  const vectors = JSON.parse(readFileSync(new URL("fixtures/archivist.json", import.meta.url), "utf8"))
  const toTurn = ({ role, content, toolCallsJson, timestamp }) => ({
    role,
    content,
    ...(toolCallsJson === null ? {} : { toolCallsJson }),
    ...(timestamp === null ? {} : { timestamp: DateTime.makeUnsafe(timestamp) }),
  })

  for (const { name, sessionId, turns, expected } of vectors) {
    it.effect(name, () =>
      Effect.gen(function* () {
        const now = "2031-02-03T04:05:06.000Z"
        yield* TestClock.setTime(Date.parse(now))
        const { chunkId, tokenCount, markdown, cleaned, timestamp } = expected
        const outcome = yield* archiveToTree(sessionId, turns.map(toTurn))
        expect(outcome).toEqual({ chunkId, status: "added", newSummaryIds: [], sealPending: false })
        const time = DateTime.makeUnsafe(timestamp ?? now)
        expect(yield* leaves).toStrictEqual([
          { markdown, meta: { chunkId, sessionId, tokenCount, timestamp: time, turns: cleaned.map(toTurn) } },
        ])
      }).pipe(recording()),
    )
  }
})

it("hashes a lone surrogate as U+FFFD, and keeps the id apart from the text", () => {
  expect(chunkIdForSession("\ud800", "\udc00")).toBe(chunkIdForSession("\ufffd", "\ufffd"))
  expect(chunkIdForSession("a", "bc")).not.toBe(chunkIdForSession("ab", "c"))
})

it.effect("passes on the sink's scripted answers and failures", () => {
  const full = new SinkError({ message: "full" })
  const script = [{ newSummaryIds: ["s1"], status: "updated", sealPending: true }, full]
  return Effect.gen(function* () {
    expect(yield* archiveToTree("a", [])).toMatchObject(script[0])
    expect(yield* Effect.flip(archiveToTree("b", []))).toBe(full)
    expect(yield* archiveToTree("c", [])).toMatchObject({ newSummaryIds: ["s2"], status: "added" })
    expect((yield* leaves).map(({ meta }) => meta.sessionId)).toEqual(["a", "c"])
  }).pipe(recording({ script, sealIds: ["s2"] }))
})

describe("archiveConversation", () => {
  const conversation = {
    sessionId: "s",
    title: `Rotate ${token}`,
    project: "shop",
    source: "codex",
    parentSessionId: "parent",
    timestamp: DateTime.makeUnsafe("2024-05-06"),
    turns: [user(`Use ${token}`), { role: "tool", content: token }],
  }

  it.effect("redacts the turns and the title, and counts only what would have been stored", () =>
    Effect.gen(function* () {
      expect((yield* archive(conversation)).redacted).toBe(2)
      const [leaf] = yield* leaves
      expect(leaf.meta).toMatchObject({
        ...conversation,
        title: "Rotate [REDACTED token]",
        turns: [user("Use [REDACTED token]")],
      })
      expect(JSON.stringify(leaf)).not.toContain(token)
    }).pipe(recording()),
  )

  it.effect("keeps secrets when told to, as archiveToTree does", () =>
    Effect.gen(function* () {
      const { chunkId, redacted } = yield* archive(conversation, { redact: false })
      expect(redacted).toBe(0)
      expect((yield* archiveToTree("s", conversation.turns, { redact: false })).chunkId).toBe(chunkId)
      yield* archiveToTree("s", conversation.turns, { title: token })
      expect((yield* leaves).map((leaf) => JSON.stringify(leaf).includes(token))).toEqual([true, true, false])
    }).pipe(recording()),
  )

  it.effect("prefers the details in its options, where they are set", () =>
    Effect.gen(function* () {
      yield* archive(conversation, { project: "blog", source: undefined })
      expect((yield* leaves)[0].meta).toMatchObject({ project: "blog", source: "codex" })
    }).pipe(recording()),
  )
})

describe("input from untyped code", () => {
  it.effect.each([
    ['["turns"][1]["timestamp"]', { turns: [user("a"), { ...user("b"), timestamp: new Date(0) }] }],
    ['["turns"][0]["timestamp"]', { turns: [{ ...user("a"), timestamp: "2025-01-01T00:00:00Z" }] }],
    ['["turns"][0]["content"]', { turns: [user(null)] }],
    ['["turns"][0]["content"]', { turns: [user([{ type: "text", text: token }])] }],
    ['["turns"]', { turns: undefined }],
    ['["sessionId"]', { sessionId: 7 }],
    ['["title"]', { title: 7 }],
    ['["timestamp"]', { timestamp: new Date(0) }],
  ] as const)("is refused, naming %j, before it reaches the sink", ([field, fault]) =>
    Effect.gen(function* () {
      const conversation = { sessionId: "s", turns: [user("a")], ...fault }
      const { sessionId, turns, ...details } = conversation
      const byParts = Archivist.use((archivist) => archivist.archiveToTree(sessionId, turns, details))
      for (const attempt of [archive(conversation), byParts]) {
        const error = yield* Effect.flip(attempt)
        expect(error).toMatchObject({ _tag: "SinkError", message: expect.stringContaining(field) })
        expect(error.message).not.toContain(token)
      }
      expect(yield* leaves).toEqual([])
    }).pipe(recording()),
  )

  it.effect("may have anything as its tool calls", () =>
    Effect.gen(function* () {
      expect((yield* archiveToTree("s", [{ ...user("a"), toolCallsJson: null }])).status).toBe("added")
    }).pipe(recording()),
  )
})

it.effect("hands the footprint on, redacted and outside the Markdown, unless it is to be left out", () =>
  Effect.gen(function* () {
    const footprint = { files: ["a.ts"], commands: [`gh auth login ${token}`], commits: ["4be1f09"], cwd: "/work" }
    const conversation = { sessionId: "s", turns: [user("Log in")], footprint }
    const outcomes = yield* Effect.forEach([{}, { redact: false }, { keepFootprint: false }], (options) =>
      archive(conversation, options),
    )
    expect(outcomes.map(({ redacted }) => redacted)).toEqual([1, 0, 0])
    expect(new Set(outcomes.map(({ chunkId }) => chunkId)).size).toBe(1)
    expect((yield* leaves).map(({ meta }) => meta.footprint)).toEqual([
      { ...footprint, commands: ["gh auth login [REDACTED token]"] },
      footprint,
      undefined,
    ])
  }).pipe(recording()),
)
