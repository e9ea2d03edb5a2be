import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { findProject, GitRunner, RecordingGitRunner } from "forkleaf/git-layer"
import { type Repo, repository } from "./support.ts"

const project = ({ runner }: Pick<Repo, "runner">, cwd: string, remote?: string) =>
  Effect.runPromise(Effect.provide(findProject({ cwd, remote }), runner))

it("every form of an origin is one project, without credentials", async () => {
  const box = repository()
  const forms = [
    "git@Example.com:acme/app.git",
    "ssh://git@example.com:2222/acme/app",
    "https://ada:p@ss@example.com/acme/app.git/",
    "https://example.com/acme/app?token=secret",
  ]
  for (const url of forms) {
    box.git("config", "remote.origin.url", url)
    expect(await project(box, box.repo)).toBe("https://example.com/acme/app")
    expect(await project(box, join(box.home, "gone"), url)).toBe("https://example.com/acme/app")
  }
  expect(await project(box, join(box.home, "gone"), "file:///srv/app.git")).toBe("/srv/app")
})

it("without an origin, all worktrees and folders are the main worktree's project", async () => {
  const box = repository({ "src/a": "" })
  box.git("worktree", "add", "../linked")
  for (const cwd of ["repo/src", "linked/src", "repo/gone/deeper", "repo.agents/retired/src"])
    expect(await project(box, join(box.home, cwd))).toBe(box.repo)
})

it("a folder that no repository holds is its own project", async () => {
  const box = repository()
  for (const cwd of [box.home, join(box.home, "gone"), "C:\\work\\app", "", "/a\0b"])
    expect(await project(box, cwd)).toBe(cwd)
  const withoutGit = { runner: GitRunner.layerWith({ env: { PATH: box.home } }) }
  expect(await project(withoutGit, join(box.repo, ".git"))).toBe(join(box.repo, ".git"))
})

it("a time-out is an error of findProject", async () => {
  const { repo } = repository()
  const timedOut = { _tag: "TimedOut", afterMillis: 1 } as const
  const failure = Effect.flip(findProject({ cwd: repo })).pipe(Effect.provide(RecordingGitRunner.layer([timedOut])))
  expect(await Effect.runPromise(failure)).toMatchObject({ op: "resolve project", reason: timedOut })
  const outOfFiles = { _tag: "CouldNotStart", detail: "", code: "EMFILE" } as const
  await expect(project({ runner: RecordingGitRunner.layer([outOfFiles]) }, repo)).rejects.toMatchObject({
    reason: outOfFiles,
  })
})
