import { execFileSync } from "node:child_process"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { read, repository, write } from "../../packages/git-layer/test/support.ts"
import { slow } from "../support/effort.ts"
import { root as checkout } from "../support/sandbox.ts"

const project = () => {
  const box = repository()
  return {
    ...box,
    run: (args: Array<string>, stdin?: string | Uint8Array) =>
      box.forkleaf(args, { cwd: box.repo, stdin: stdin ?? "" }),
    json: (args: Array<string>, stdin = "") => box.json(["--repo", box.repo, ...args], { stdin }),
  }
}

it("takes a sub-agent through its whole life", async () => {
  const { json, run, repo, home, tree } = project()
  write(home, { "soul.md": "Be brief.", "rules.md": "No force pushes." })
  const root = await json(["start", "--goal", "Ship it", "--name", "lead", "--soul", "soul.md", "--pin", "rules.md"])
  expect(root).toEqual({
    id: root.id,
    leftOut: [],
    branch: `agents/${root.id}`,
    record: `refs/forkleaf/agents/${root.id}`,
    commit: expect.any(String),
    worktree: `${repo}.agents/${root.id}`,
  })
  expect(await json(["append", "lead"], "Look into the walrus")).toEqual({
    path: ".forkleaf/messages/001-user.md",
    commit: expect.any(String),
  })
  await json(
    ["append", "lead", "--model", "openai/gpt-4o"],
    '[{"type":"tool_use","id":"c1","name":"spawn","input":{}}]',
  )
  expect(await json(["context", "lead"])).toMatchObject({
    soul: "Be brief.",
    pins: [{ name: "rules.md" }],
    pending: [{ id: "c1" }],
  })

  const child = await json(["fork", "lead", "--goal=- fix\n\u001b[31mit", "--name", "kid", "--key", "c1"])
  await json(["append", "lead", "--tool"], '[{"type":"tool_result","tool_use_id":"c1","content":"pelican"}]')
  expect((await run(["agents"])).stdout.replace(/ +\d+[sm] +/g, " (age) ")).toBe(
    `lead    waiting (age) Ship it  ${root.id}\n└─ kid  new (age) - fix \\u001b[31mit  ${child.id}\n`,
  )
  expect((await run(["context", "kid"])).stdout).toBe("## goal\n- fix\n\\u001b[31mit\n\n")

  write(root.worktree, { "a.txt": "lead\n" })
  write(child.worktree, { "a.txt": "kid\n" })
  await json(["append", "lead", "--all"], "edited")
  await json(["append", "kid", "--all", "--model", "m"], '[{"type":"text","text":"The narwhal is fixed"}]')
  expect(await run(["transfer", "kid"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("in a.txt. Nothing was changed"),
  })
  expect(await json(["update", "kid"])).toEqual({ commit: expect.any(String), conflicts: ["a.txt"] })
  write(child.worktree, { "a.txt": "both\n" })
  await json(["append", "kid", "--all", "--sender", "lead"], "settled")
  expect(await run(["retire", "kid"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("untransferred work: a.txt"),
  })
  expect(await json(["transfer", "kid"])).toEqual({
    commit: expect.any(String),
    paths: ["a.txt"],
    leftOut: [],
    skipped: [],
  })
  await json(["transfer", "lead", "--into", "main"])
  expect([tree("main"), read(repo, "a.txt"), await json(["audit"])]).toEqual([["a.txt"], "both\n", { findings: [] }])

  expect(await json(["archive", "--agent", "lead"])).toMatchObject({ added: 1 })
  for (const agent of ["kid", "lead"]) await json(["retire", agent])
  expect([await json(["agents"]), existsSync(child.worktree)]).toEqual([{ agents: [] }, false])
  expect((await json(["search", "narwhal"])).hits).toMatchObject([{ sessionId: child.id, project: repo }])
  expect((await json(["search", "walrus"])).hits).toMatchObject([{ sessionId: root.id, title: "Ship it" }])
  expect((await json(["search", "pelican"])).hits).toEqual([])
})

it("answers bad input with one message, and changes nothing", slow, async () => {
  const { json, run, git, home, forkleaf } = project()
  const { id, branch, worktree } = await json(["start", "--goal", "g", "--no-worktree"])
  expect(worktree).toBeNull()
  write(home, { "not.db": "text".repeat(100) })
  const refs = git("for-each-ref")
  const cases: Array<[code: number, tag: string, args: Array<string>, stdin?: string | Uint8Array]> = [
    [2, "UsageError", ["start"]],
    [2, "UsageError", ["append", id, "--tool", "--model", "m"]],
    [2, "UsageError", ["fork", id, "--goal", "g", "--pin", "a.txt", "--pin", "./a.txt"]],
    [1, "UnreadableInput", ["start", "--goal", "g", "--soul", "missing.md"]],
    [1, "UnreadableInput", ["append", id], Buffer.from([0xff])],
    [1, "MalformedEntry", ["append", id, "--tool"], "not JSON"],
    [1, "AgentNotFound", ["context", "nobody"]],
    [1, "GitError", ["agents", "--repo", home]],
    [1, "StoreError", ["retire", id, "--store", join(home, "not.db")]],
  ]
  for (const [code, _tag, args, stdin] of cases) {
    const result = await run(["--json", ...args], stdin)
    expect([result.code, JSON.parse(result.stdout)]).toEqual([code, { error: { _tag, message: expect.any(String) } }])
  }
  const withoutGit = await forkleaf(["agents"], { env: { PATH: home } })
  expect([withoutGit.code, withoutGit.stderr]).toEqual([
    1,
    expect.stringMatching(/^forkleaf: .*Install git 2.38 or later.\n$/),
  ])
  expect(git("for-each-ref")).toBe(refs)

  git("branch", "agents/copy", branch)
  expect(await run(["audit"])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("copy: It has no dispatch commit"),
  })
})

it("npm start replays the runaway, and finds the retired agents' words", slow, async () => {
  const { env, startNode } = repository()
  execFileSync(join(checkout, "node_modules/.bin/tsc"), ["-b", "docs/examples"], { cwd: checkout, env })
  const { code, stdout, stderr } = await startNode([join(checkout, "build/examples/tour.js")]).done
  expect([code, stderr]).toEqual([0, ""])
  const story = [
    "made: 7",
    "made: 1\\.",
    "TooDeep",
    "worker sees: 0",
    "compactor sees: 1",
    "assistant: The cart",
    "user: Please spawn",
  ]
  expect(stdout).toMatch(new RegExp(story.join(".*"), "s"))
})

it(
  "brief in a child's worktree leaves out its ancestors, what they resumed, and the apps that ran for them",
  slow,
  async () => {
    const { json, run, forkleaf, repo, home } = project()
    const first = await json(["start", "--goal", "QUINCE"])
    await json(["archive", "--agent", first.id])
    const lead = await json(["start", "--from", first.id])
    await json(["archive", "--agent", lead.id])
    const child = await json(["fork", lead.id, "--goal", "Help"])
    const session = (sessionId: string, content: string, cwd: string) => {
      const footprint = { files: [], commands: [], commits: [], cwd }
      return JSON.stringify({ sessionId, project: repo, turns: [{ role: "user", content }], footprint })
    }
    await json(
      ["archive", "-"],
      `${session("app", "QUINCE", join(lead.worktree, "src"))}\n${session("other", "MEDLAR", home)}`,
    )
    const wordsIn = ({ stdout }: { stdout: string }) => stdout.match(/> \S+ \w+/g)?.map((line) => line.split(" ")[2]!)
    expect(wordsIn(await run(["brief"]))?.toSorted()).toEqual(["MEDLAR", "QUINCE", "QUINCE", "QUINCE"])
    expect(wordsIn(await forkleaf(["brief"], { cwd: child.worktree }))).toEqual(["MEDLAR"])
  },
)
