import { existsSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import * as Arbitrary from "effect/Arbitrary"
import * as Effect from "effect/Effect"
import { Arbitraries, type DialogOptions, prunePaths } from "forkleaf/core"
import { GitRunner, previewPrune, pruneInheritedDialog, RecordingGitRunner } from "forkleaf/git-layer"
import { isWithin } from "#core/dialog"
import { read, type Repo, repository, write } from "./support.ts"

const dialog = ["messages/001-user.md", "skills/a/SKILL.md", "summary/001.md"]
const lookAlikes = ["Messages/x", "goal.md", "skills2/x", "src/messages/x", "summary.md"]
const treeOf = (paths: Array<string>) => Object.fromEntries(paths.map((path) => [path, path]))
const staged = ({ git }: Repo) => git("ls-files", "-z").split("\0").filter(Boolean)

const prune = ({ repo, env }: Repo, role: string, { at = ".", vars = {}, options = {} as DialogOptions } = {}) =>
  Effect.runPromise(
    pruneInheritedDialog(join(repo, at), role, options).pipe(
      Effect.provide(GitRunner.layerWith({ env: { ...env, ...vars } })),
    ),
  )

it("a worker loses the dialog and keeps its look-alikes, from any folder", async () => {
  for (const at of [".", "src"]) {
    const box = repository(treeOf([...dialog, ...lookAlikes]))
    await prune(box, "worker", { at })
    expect(staged(box)).toEqual(lookAlikes)
    expect(existsSync(join(box.repo, "messages"))).toBe(false)
  }
})

it("a compactor keeps it, and a tree without dialog is no special case", async () => {
  const [full, bare] = [repository(treeOf(dialog)), repository(treeOf(lookAlikes))]
  await prune(full, "compactor")
  await prune(bare, "worker")
  expect([staged(full), staged(bare)]).toEqual([dialog, lookAlikes])
})

it("a sparse checkout loses the dialog that it does not show", async () => {
  const box = repository(treeOf([...dialog, ...lookAlikes]))
  box.git("sparse-checkout", "set", "src")
  await prune(box, "worker")
  expect(staged(box)).toEqual(lookAlikes)
})

it("the nested layout leaves the project's own folders", async () => {
  const box = repository(treeOf([...dialog, ...dialog.map((path) => `.forkleaf/${path}`)]))
  await prune(box, "worker", { options: { layout: "nested" } })
  expect(staged(box)).toEqual(dialog)
})

it.each(["DIR", "WORK_TREE", "INDEX_FILE", "LITERAL_PATHSPECS", "ICASE_PATHSPECS", "GLOB_PATHSPECS"])(
  "GIT_%s changes nothing",
  async (name) => {
    const [box, other] = [repository(treeOf([...dialog, ...lookAlikes])), repository(treeOf(dialog))]
    const values: Record<string, string> = {
      DIR: join(other.repo, ".git"),
      WORK_TREE: other.repo,
      INDEX_FILE: join(other.repo, ".git/index"),
    }
    await prune(box, "worker", { vars: { [`GIT_${name}`]: values[name] ?? "1" } })
    expect([staged(box), staged(other), other.status(other.repo)]).toEqual([lookAlikes, dialog, ""])
  },
)

it("an uncommitted edit of the dialog stops it, and is not lost", async () => {
  const box = repository(treeOf(dialog))
  write(box.repo, { "summary/001.md": "edited" })
  await expect(prune(box, "worker")).rejects.toMatchObject({ op: "rm inherited dialog" })
  expect([staged(box), read(box.repo, "summary/001.md")]).toEqual([dialog, "edited"])
})

it.effect("it is one call for a worker, and none for a keeper", () =>
  Effect.gen(function* () {
    yield* pruneInheritedDialog("/w", "reviewer", { keepers: ["reviewer"] })
    yield* pruneInheritedDialog("/w", "worker")
    const args = "rm -r -q --ignore-unmatch --sparse -- :/messages :/summary :/skills".split(" ")
    expect(yield* (yield* RecordingGitRunner).calls).toEqual([{ op: "rm inherited dialog", cwd: "/w", args }])
  }).pipe(Effect.provide(RecordingGitRunner.layer())),
)

it("a preview outside a repository fails as its own op", async () => {
  const { home, runner } = repository()
  const error = await Effect.runPromise(previewPrune(home, "worker").pipe(Effect.flip, Effect.provide(runner)))
  expect([error.op, error.message]).toEqual(["list dialog", expect.stringContaining("not a git repository")])
})

it.live.prop(
  "real git removes what core predicts",
  [Arbitrary.array(Arbitraries.path, { minLength: 4 }), Arbitraries.role, Arbitraries.layout],
  ([paths, role, layout]) =>
    Effect.promise(async () => {
      const files = paths.filter((path) => !paths.some((other) => other.startsWith(`${path}/`)))
      const box = repository(treeOf(files))
      const before = staged(box)
      await prune(box, role, { options: { layout } })
      expect(staged(box)).toEqual(before.filter((path) => !isWithin(path, prunePaths(role, { layout }))))
    }),
  { arbitrary: { runs: 30 } },
)
