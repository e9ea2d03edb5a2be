import { expect, it } from "@effect/vitest"
import * as Arbitrary from "effect/Arbitrary"
import * as Schema from "effect/Schema"
import { Arbitraries, type Entry } from "forkleaf/core"
import { type Compaction, planCompaction } from "#core/context/compaction"
import { pairToolCalls } from "#core/context/pairing"
import { call, model, result, say, tool } from "./support.ts"

const files = (record: Record<string, string> = {}) => new Map(Object.entries(record))
const nothing = { write: [], remove: [], conflicts: [], leftOut: [] }

const plan = (parts: Partial<Compaction>) => {
  const { born = files() } = parts
  return planCompaction({
    layout: "flat",
    born,
    landed: born,
    compactor: born,
    parent: born,
    touched: new Set(),
    transcript: [],
    ...parts,
  })
}

/** The compactor deletes all the entries but those that `keeps` accepts. Each path is its entry's number. */
const deleting = (entries: ReadonlyArray<Entry>, keeps = (_: number): boolean => false) => {
  const transcript = entries.map((entry) => ({ path: `${entry.seq}`, entry }))
  const born = new Map(transcript.map(({ path }) => [path, "v"]))
  return plan({ born, transcript, compactor: new Map([...born].filter(([path]) => keeps(Number(path)))) })
}

it("lands new summaries, and nothing else that the compactor wrote", () => {
  const compactor = files({ "summary/1": "v", "messages/9": "v", "skills/s": "v", ".forkleaf/summary/2": "v" })
  expect(plan({ compactor })).toEqual({ ...nothing, write: ["summary/1"] })
  expect(plan({ compactor, layout: "nested" })).toEqual({ ...nothing, write: [".forkleaf/summary/2"] })
})

it("reports an edit of an inherited summary, but not the parent's own", () => {
  const [born, edited] = [files({ "summary/1": "old" }), files({ "summary/1": "new" })]
  expect(plan({ born, compactor: edited })).toEqual({ ...nothing, leftOut: ["summary/1"] })
  expect(plan({ born, parent: edited })).toEqual(nothing)
})

it("lands a summary once, and its revision too", () => {
  const [first, second] = [files({ "summary/1": "a" }), files({ "summary/1": "b" })]
  expect(plan({ compactor: first, parent: first })).toEqual(nothing)
  expect(plan({ compactor: first, landed: first })).toEqual(nothing)
  expect(plan({ compactor: second, landed: first, parent: first })).toEqual({ ...nothing, write: ["summary/1"] })
  expect(plan({ compactor: second, landed: first })).toEqual({ ...nothing, write: ["summary/1"] })
})

it("never overwrites another's summary", () => {
  expect(plan({ compactor: files({ "summary/1": "a" }), parent: files({ "summary/1": "b" }) })).toEqual({
    ...nothing,
    conflicts: ["summary/1"],
  })
})

it("deletes only what the parent has left alone since the fork", () => {
  const born = files({ same: "v", changed: "v", rewritten: "v", gone: "v", kept: "v" })
  const parent = files({ same: "v", changed: "w", rewritten: "v", kept: "v", newer: "v" })
  expect(plan({ born, parent, compactor: files({ kept: "v" }), touched: new Set(["rewritten"]) })).toEqual({
    ...nothing,
    remove: ["same"],
    leftOut: ["changed", "rewritten"],
  })
})

it("never deletes an open call", () => {
  expect(deleting([say(1, "a"), model(2, call("a")), tool(3, result("a")), model(4, call("open"))])).toEqual({
    ...nothing,
    remove: ["1", "2", "3"],
    leftOut: ["4"],
  })
})

it("keeps a whole chain of calls and results if any link stays", () => {
  const chain = [
    model(1, call("a")),
    model(2, call("b"), call("c")),
    tool(3, result("a"), result("b")),
    tool(4, result("c")),
  ]
  expect(deleting(chain, (seq) => seq === 4)).toEqual({ ...nothing, leftOut: ["1", "2", "3"] })
  expect(deleting(chain, (seq) => seq === 1)).toEqual({ ...nothing, leftOut: ["2", "3", "4"] })
})

it.prop(
  "never parts a call from its result",
  [Arbitraries.transcript, Arbitrary.array(Arbitrary.schema(Schema.Boolean))],
  ([entries, kept]) => {
    const { remove } = deleting(entries, (seq) => kept[seq - 997] ?? false)
    const isRemoved = (located?: { at: number }) =>
      located !== undefined && remove.includes(`${entries[located.at]?.seq}`)
    for (const pair of pairToolCalls(entries).calls) expect(isRemoved(pair.call)).toBe(isRemoved(pair.result))
  },
)
