import { expect, it } from "@effect/vitest"
import { Arbitraries, branchScopedPaths, DIALOG_PATHS, isDialogPath, prunePaths } from "forkleaf/core"
import { isWithin, layoutOf, pathsClearedAtBirth } from "#core/dialog"

it.each(["messages", "messages/001-user.md", "summary/001.md", "skills/a/SKILL.md"])("%s is dialog", (path) => {
  expect(isDialogPath(path)).toBe(true)
  expect(isDialogPath(`.forkleaf/${path}`, "nested")).toBe(true)
  expect(isDialogPath(path, "nested")).toBe(false)
  expect(isDialogPath(`.forkleaf/${path}`, "flat")).toBe(false)
})

it.each(["", "src/messages/x", "summary.md", "skills2/x", "Messages/x", "goal.md"])("%j is not dialog", (path) => {
  expect(isDialogPath(path)).toBe(false)
})

it("a worker loses the dialog and a compactor keeps it", () => {
  expect(DIALOG_PATHS).toEqual(["messages", "summary", "skills"])
  expect(prunePaths("worker")).toEqual(DIALOG_PATHS)
  expect(prunePaths("Compactor")).toEqual(DIALOG_PATHS)
  expect(prunePaths("compactor")).toEqual([])
  expect(prunePaths("worker", { layout: "nested" })).toEqual([
    ".forkleaf/messages",
    ".forkleaf/summary",
    ".forkleaf/skills",
  ])
})

it("the keepers that are given replace the default", () => {
  expect(prunePaths("reviewer", { keepers: ["reviewer"] })).toEqual([])
  expect(prunePaths("compactor", { keepers: ["reviewer"] })).toEqual(DIALOG_PATHS)
})

it("no child inherits an identity, and nothing of an agent's own crosses later", () => {
  const identity = ["goal.md", "soul.md", "name", ".pins"]
  expect(pathsClearedAtBirth("worker")).toEqual([...DIALOG_PATHS, ...identity])
  expect(pathsClearedAtBirth("compactor", { layout: "nested" })).toEqual(identity.map((path) => `.forkleaf/${path}`))
  expect(branchScopedPaths()).toEqual([...DIALOG_PATHS, ...identity, "descriptions"])
  expect(branchScopedPaths("nested")).toEqual(branchScopedPaths("flat").map((path) => `.forkleaf/${path}`))
})

it("a tree is nested if it has .forkleaf/goal.md", () => {
  expect(layoutOf((path) => path === ".forkleaf/goal.md")).toBe("nested")
  expect(layoutOf((path) => path !== ".forkleaf/goal.md")).toBe("flat")
})

it.prop(
  "a worker is pruned of every path of the dialog and of no other, and a compactor of none",
  [Arbitraries.path, Arbitraries.role, Arbitraries.layout],
  ([path, role, layout]) => {
    const dialog =
      layout === "flat" ? /^(messages|summary|skills)(\/|$)/ : /^\.forkleaf\/(messages|summary|skills)(\/|$)/
    expect(isDialogPath(path, layout)).toBe(dialog.test(path))
    expect(isWithin(path, prunePaths(role, { layout }))).toBe(role !== "compactor" && dialog.test(path))
  },
  { arbitrary: { runs: 500 } },
)

it.prop(
  "what is pruned at birth is cleared then, and never crosses later",
  [Arbitraries.role, Arbitraries.layout],
  ([role, layout]) => {
    const cleared = pathsClearedAtBirth(role, { layout })
    expect(cleared).toEqual(expect.arrayContaining([...prunePaths(role, { layout })]))
    expect(branchScopedPaths(layout)).toEqual(expect.arrayContaining([...cleared]))
  },
)
