import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import * as TestClock from "effect/testing/TestClock"
import { ArchivedTurn, entriesToTurns, EpisodicStore } from "forkleaf/archivist"
import { tempDir } from "../../../test/support/sandbox.ts"

const fixture = (name) => join(import.meta.dirname, "fixtures", name)
const folderOf = (root, ...names) => join(root, "memory_tree/content/episodic", ...names)
const at = (root) => Effect.provide(EpisodicStore.layer({ root }))
const record = (turn) => EpisodicStore.use((store) => store.recordTurn(turn))
const say = (sessionId, content = "hello") => record({ sessionId, role: "user", content })
const entriesOf = (sessionId) => EpisodicStore.use((store) => store.sessionEntries(sessionId))
const conversations = EpisodicStore.use((store) => Stream.runCollect(store.conversations))

const expectedOf = (name) => JSON.parse(readFileSync(fixture(`${name}-expected.json`), "utf8"))
const fromRust = (turn) => ({
  sessionId: turn.session_id,
  seq: turn.seq,
  timestampMs: turn.timestamp_ms,
  role: turn.role,
  content: turn.content,
  lesson: turn.lesson,
  toolCallsJson: turn.tool_calls_json,
  costMicrodollars: turn.cost_microdollars,
})

const awkward = [
  "\n",
  "\r\n",
  "---\n",
  '"',
  "\\",
  "\0",
  "\ud800",
  "\udc00",
  "\ufeff",
  "\u2028",
  " ",
  "role: x",
  "../",
  "会",
]
const Text = Schema.Array(Schema.Union([Schema.Literals(awkward), Schema.String]))

describe.each([
  ["on disk", () => EpisodicStore.layer({ root: tempDir() })],
  ["in memory", () => EpisodicStore.layerMemory],
])("%s", (_, layer) => {
  const fresh = (effect) => Effect.provide(effect, layer())

  it.effect.prop("gives back exactly what was recorded", [ArchivedTurn, Text, Text, Text], ([base, ...texts]) =>
    Effect.gen(function* () {
      const [sessionId, content, other] = texts.map((parts) => parts.join(""))
      const numbers = { timestampMs: base.timestampMs + 0, costMicrodollars: base.costMicrodollars + 0 }
      const first = { ...base, ...numbers, sessionId, content, seq: 0 }
      const second = { ...first, role: other, lesson: other, toolCallsJson: content, content: other, seq: 1 }
      expect([yield* record(first), yield* record({ ...second, seq: 99 })]).toEqual([first, second])
      expect(yield* entriesOf(sessionId)).toEqual([first, second])
    }).pipe(fresh),
  )

  it.effect("keeps look-alike, empty and very long ids apart", () =>
    Effect.gen(function* () {
      const long = ["x".repeat(250), "x".repeat(300), "x".repeat(301), "🧵".repeat(300), "会".repeat(300)]
      const ids = ["", ".", "..", "a/b", "a:b", "a_b", "\ud800", "\ud801", "__proto__", ...long]
      for (const id of ids) expect((yield* say(id, id)).seq).toBe(0)
      for (const id of ids) expect(yield* entriesOf(id)).toMatchObject([{ content: id }])
      expect((yield* conversations).map((each) => Result.getOrThrow(each).sessionId).sort()).toEqual(ids.toSorted())
    }).pipe(fresh),
  )

  it.effect("numbers racing fibers without a gap, and stamps them with the clock", () =>
    Effect.gen(function* () {
      yield* TestClock.setTime(7)
      const numbers = Array.from({ length: 40 }, (_, n) => n)
      yield* Effect.forEach(numbers, (n) => say("s", `${n}`), { concurrency: "unbounded" })
      expect(yield* entriesOf("s")).toMatchObject(numbers.map((seq) => ({ seq, timestampMs: 7, costMicrodollars: 0 })))
    }).pipe(fresh),
  )

  it.effect("refuses a turn that could not be read back", () =>
    Effect.gen(function* () {
      const error = yield* Effect.flip(record({ sessionId: "s", role: "user", content: "", timestampMs: Number.NaN }))
      expect(error.reason._tag).toBe("InvalidInput")
      expect(error.message).toContain("timestampMs")
      expect(yield* entriesOf("s")).toEqual([])
      expect(yield* conversations).toEqual([])
    }).pipe(fresh),
  )
})

describe("stores that exist already", () => {
  it.effect.each(["episodic", "episodic-head"])("reads tinycortex's %s", (name) =>
    Effect.gen(function* () {
      const { sessions } = expectedOf(name)
      // The one thing that those files do not hold: whether a single final LF was the content's own.
      const readable = (turn) => ({
        ...turn,
        content: turn.content.replace("ends with newline\n", "ends with newline"),
      })
      for (const { sessionId, recorded } of sessions) {
        expect(yield* entriesOf(sessionId)).toEqual(recorded.map(fromRust).map(readable))
      }
      const listed = (yield* conversations).map(Result.getOrThrow).map((each) => [each.sessionId, each.turns.length])
      const written = sessions.map((each) => [each.sessionId, each.recorded.length]).filter(([, count]) => count > 0)
      expect(Object.fromEntries(listed)).toEqual(Object.fromEntries(written))
    }).pipe(at(fixture(name))),
  )

  it.effect("reads the store that forkleaf 0.1 wrote", () =>
    Effect.gen(function* () {
      for (const { sessionId, recorded } of expectedOf("episodic-head").sessions) {
        expect(yield* entriesOf(sessionId)).toEqual(recorded.map(fromRust))
      }
    }).pipe(at(fixture("forkleaf-0.1"))),
  )

  it.effect("writes tinycortex's newer files, with one more key", () =>
    Effect.gen(function* () {
      const root = tempDir()
      yield* Effect.forEach(expectedOf("episodic-head").inputs.map(fromRust), record).pipe(at(root))
      const filesOf = (store) =>
        readdirSync(folderOf(store), { recursive: true, encoding: "utf8" })
          .sort()
          .map((name) => [name, name.endsWith(".md") ? readFileSync(folderOf(store, name), "utf8") : ""])
      const ours = filesOf(root).map(([name, text]) => [name, text.replace(/^content_bytes: \d+\n/m, "")])
      expect(ours).toEqual(filesOf(fixture("episodic-head")))
      expect(statSync(folderOf(root, "trip-planning_01/000000.md")).mode & 0o077).toBe(0)
    }),
  )

  it.effect("goes on with a session that 0.1.1 began in another folder", () => {
    const root = tempDir()
    cpSync(fixture("episodic"), root, { recursive: true })
    return Effect.gen(function* () {
      yield* say("team/alpha")
      expect((yield* entriesOf("team/alpha")).map(({ seq }) => seq)).toEqual([0, 2, 3])
      const listed = (yield* conversations).map(Result.getOrThrow).filter((each) => each.sessionId === "team/alpha")
      expect(listed.map(({ turns }) => turns.at(-1).content)).toEqual(["hello"])
    }).pipe(at(root))
  })
})

describe("files that others have touched", () => {
  it.effect("appends after the last turn, whatever became of the counter", () => {
    const root = tempDir()
    const counter = join(root, "memory_tree/.episodic-next/s")
    return Effect.gen(function* () {
      yield* Effect.replicateEffect(say("s"), 4)
      rmSync(folderOf(root, "s/000001.md"))
      for (const [index, text] of ["", "junk", "4", "9000", "-1"].entries()) {
        writeFileSync(counter, text)
        expect((yield* say("s")).seq).toBe(4 + index)
      }
    }).pipe(at(root))
  })

  it.effect("ignores unknown keys and files that are not turns", () => {
    const root = tempDir()
    return Effect.gen(function* () {
      const turn = yield* say("s")
      const file = folderOf(root, "s/000000.md")
      writeFileSync(file, readFileSync(file, "utf8").replace("role:", "mood: fine\nrole:"))
      for (const name of ["s/notes.md", "s/.left.tmp", ".DS_Store"]) writeFileSync(folderOf(root, name), "junk")
      expect(yield* entriesOf("s")).toEqual([turn])
      expect((yield* conversations).map(Result.isSuccess)).toEqual([true])
    }).pipe(at(root))
  })

  it.effect.each([
    () => "",
    () => Buffer.from([0xff, 0xfe]),
    (text) => text.slice(0, 30),
    (text) => text.slice(0, -3),
    (text) => text.replace(/role: .*\n/, ""),
    (text) => text.replace('"user"', '"user'),
    (text) => text.replace("timestamp_ms: 0", "timestamp_ms: soon"),
    (text) => text.replace("role:", 'lesson: "open\nrole:').replaceAll('"user"', "user"),
  ])("names a damaged file, and still lists the other turns (%#)", (damage) => {
    const root = tempDir()
    const path = folderOf(root, "s/000000.md")
    return Effect.gen(function* () {
      yield* Effect.replicateEffect(say("s"), 2)
      writeFileSync(path, damage(readFileSync(path, "utf8")))
      const error = yield* Effect.flip(entriesOf("s"))
      expect(error.reason).toMatchObject({ _tag: "Damaged", path })
      expect(error.message).toContain(path)
      expect(yield* conversations).toMatchObject([{ failure: error }, { success: { turns: [{ content: "hello" }] } }])
    }).pipe(at(root))
  })

  it.effect("reports a root that cannot hold a store", () => {
    const root = tempDir()
    mkdirSync(join(root, "memory_tree"))
    writeFileSync(join(root, "memory_tree/content"), "a file")
    return Effect.gen(function* () {
      for (const effect of [say("s"), entriesOf("s")]) {
        expect((yield* Effect.flip(effect)).reason._tag).toBe("Inaccessible")
      }
      expect((yield* conversations).map(Result.isFailure)).toEqual([true])
    }).pipe(at(root))
  })
})

it("converts entries to turns, leaving out a time that is no date", () => {
  const entry = { sessionId: "s", seq: 0, role: "user", content: "hi", lesson: "l", costMicrodollars: 1 }
  expect(
    entriesToTurns([
      { ...entry, timestampMs: 5, toolCallsJson: "[]" },
      { ...entry, timestampMs: 9e15 },
    ]),
  ).toStrictEqual([
    { role: "user", content: "hi", toolCallsJson: "[]", timestamp: DateTime.makeUnsafe(5) },
    { role: "user", content: "hi" },
  ])
})
