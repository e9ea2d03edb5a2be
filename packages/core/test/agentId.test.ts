import { describe, expect, it } from "@effect/vitest"
import * as DateTime from "effect/DateTime"
import { Arbitraries, makeAgentId } from "forkleaf/core"
import { ancestorsOf, parseAgentId, printAgentId } from "#core/family/agentId"
import { forkRefusal } from "#core/family/forkLimits"

const time = DateTime.makeUnsafe("2026-03-04T05:06:07.890Z")
const root = "20260304T050607Z-000000ff"
const below = (parent: string, depth: number): string =>
  depth === 0 ? parent : below(makeAgentId(parent, time, depth), depth - 1)

describe("agent ids", () => {
  it("are a time and 8 hex digits for each generation", () => {
    expect(makeAgentId(undefined, time, 255)).toBe(root)
    expect(makeAgentId(root, time, -1)).toBe(`${root}-20260304T050607Z-ffffffff`)
    expect(parseAgentId(root)).toEqual([{ stamp: "20260304T050607Z", nonce: "000000ff" }])
  })

  it.each([
    "",
    "main",
    `${root}-`,
    `-${root}`,
    `${root}0`,
    `${root}\n`,
    root.toUpperCase(),
    root + root,
    root.slice(1),
    root.replace("T", "T0"),
  ])("do not include %j", (text) => expect(parseAgentId(text)).toEqual([]))

  it("name their ancestors, the root first", () => {
    const child = below(root, 1)
    expect(ancestorsOf(root)).toEqual([])
    expect(ancestorsOf(below(child, 1))).toEqual([root, child])
  })

  it.prop("are themselves when parsed and printed", [Arbitraries.agentId], ([id]) => {
    expect(printAgentId(parseAgentId(id))).toBe(id)
    expect(ancestorsOf(makeAgentId(id, time, 1))).toEqual([...ancestorsOf(id), id])
  })
})

describe("forkRefusal", () => {
  const request = { parent: root, parentIsKeeper: false, role: "worker", live: [root] }
  const children = (count: number) => Array.from({ length: count }, (_, index) => makeAgentId(root, time, index))

  it("allows five generations below a root", () => {
    expect(forkRefusal({ ...request, parent: below(root, 4) })).toBeUndefined()
    expect(forkRefusal({ ...request, parent: below(root, 5) })).toEqual({ _tag: "TooDeep", limit: 5 })
    expect(forkRefusal(request, { maxDepth: 0 })).toEqual({ _tag: "TooDeep", limit: 0 })
  })

  it("allows a hundred agents below a root, whichever of them forks", () => {
    const stranger = below(makeAgentId(undefined, time, 1), 1)
    expect(forkRefusal({ ...request, live: [root, stranger, ...children(99)] })).toBeUndefined()
    expect(forkRefusal({ ...request, live: children(100) })).toEqual({ _tag: "TooMany", limit: 100 })
    const fromBelow = { ...request, parent: below(root, 2), live: children(2) }
    expect(forkRefusal(fromBelow, { maxAgents: 2 })).toEqual({ _tag: "TooMany", limit: 2 })
  })

  it("does not count another family's agent that has the root's segment in its id", () => {
    const lookalike = below(`${makeAgentId(undefined, time, 1)}-${root}`, 1)
    expect(forkRefusal({ ...request, live: [lookalike] }, { maxAgents: 1 })).toBeUndefined()
  })

  it("lets a keeper fork anything but a keeper", () => {
    const ofKeeper = { ...request, parentIsKeeper: true }
    expect(forkRefusal(ofKeeper)).toBeUndefined()
    expect(forkRefusal({ ...request, role: "compactor" })).toBeUndefined()
    expect(forkRefusal({ ...ofKeeper, role: "compactor" })).toEqual({ _tag: "KeeperOfKeeper" })
    expect(forkRefusal(ofKeeper, { keepers: ["worker"] })).toEqual({ _tag: "KeeperOfKeeper" })
  })
})
