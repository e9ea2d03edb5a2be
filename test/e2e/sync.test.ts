import { execFileSync } from "node:child_process"
import { readFileSync, rmSync, symlinkSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { slow } from "../support/effort.ts"
import { bin, sandbox } from "../support/sandbox.ts"
import { claudeSession, codexSession, ranCommand, save, sessionsWith } from "./sessions.ts"

const claudeFile = (home, name) => join(home, ".claude/projects/-shop", name)

/** A zstd frame of one raw block. */
const zstd = (text) => {
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x58, 0, 0, 0])
  header.writeUIntLE((Buffer.byteLength(text) << 3) | 1, 6, 3)
  return Buffer.concat([header, Buffer.from(text)])
}

it("finds both apps' sessions, archived and compressed ones too, and nothing else", async () => {
  const box = sandbox()
  const { home } = box
  save(claudeFile(home, "a.jsonl"), claudeSession("a", ["heron"]))
  save(
    claudeFile(home, "a/subagents/agent-1.jsonl"),
    claudeSession("a", ["heron"], { isSidechain: true, agentId: "1" }),
  )
  save(claudeFile(home, "a/tool-results/printed.jsonl"), claudeSession("printed", ["heron"]))
  save(claudeFile(home, "stranger.jsonl"), '{"temperature":20}\n')
  symlinkSync("..", claudeFile(home, "loop"))
  symlinkSync("nowhere", claudeFile(home, "dangling.jsonl"))
  save(join(home, ".codex/sessions/2025/03/04/rollout-b.jsonl"), codexSession("b", "heron"))
  save(join(home, ".codex/sessions/2025/03/04/rollout-c.jsonl.zst"), zstd(codexSession("c", "heron")))
  save(join(home, ".codex/archived_sessions/rollout-d.jsonl"), codexSession("d", "heron"))

  expect(await box.json(["sync"])).toMatchObject({ added: 5, skipped: 1, failed: 0, unchangedFiles: 0 })
  expect(await sessionsWith(box, "heron")).toEqual(["a", "a/1", "b", "c", "d"])
  expect(await box.json(["sync"])).toMatchObject({ added: 0, unchanged: 0, skipped: 0, unchangedFiles: 6 })
  expect(await box.forkleaf(["sync"])).toEqual({ code: 0, stdout: "Nothing new in 6 files.\n", stderr: "" })
})

it("honours CLAUDE_CONFIG_DIR and CODEX_HOME, and says where it looked when it finds nothing", async () => {
  const box = sandbox()
  save(join(box.home, "one/projects/-x/a.jsonl"), claudeSession("a", ["heron"]))
  save(join(box.home, "two/sessions/b.jsonl"), codexSession("b", "heron"))
  expect(await box.forkleaf(["sync"])).toMatchObject({ code: 0, stderr: expect.stringContaining(".claude/projects") })
  const env = { CLAUDE_CONFIG_DIR: join(box.home, "one"), CODEX_HOME: "~/two" }
  expect(await box.json(["sync"], { env })).toMatchObject({ added: 2 })
})

it("reads only what grew or was rewritten, and keeps what vanished", async () => {
  const box = sandbox()
  const write = (id, texts) => {
    const path = save(claudeFile(box.home, `${id}.jsonl`), claudeSession(id, texts))
    utimesSync(path, 1e9, 1e9)
  }
  for (const id of ["grown", "rewritten", "gone", "same"]) write(id, ["heron"])
  await box.json(["sync"])

  write("grown", ["heron", "egret"])
  // The same size and date as before.
  write("rewritten", ["egret"])
  rmSync(claudeFile(box.home, "gone.jsonl"))
  expect(await box.json(["sync"])).toMatchObject({ updated: 2, unchanged: 0, unchangedFiles: 1 })
  expect(await sessionsWith(box, "egret")).toEqual(["grown", "rewritten"])
  expect(await sessionsWith(box, "heron")).toEqual(["gone", "grown", "rewritten", "same"])
})

it("keeps its place for each store and namespace, and respects forgetting", slow, async () => {
  const box = sandbox()
  const path = save(claudeFile(box.home, "a.jsonl"), claudeSession("a", ["heron"]))
  for (const flags of [[], ["--namespace", "other"], ["--store", "other.db"]]) {
    expect(await box.json(["sync", ...flags])).toMatchObject({ added: 1 })
  }
  await box.json(["forget", "a"])
  save(path, claudeSession("a", ["heron", "egret"]))
  expect(await box.json(["sync"])).toMatchObject({ added: 0, forgotten: 1 })
  await box.json(["forget", "a", "--undo"])
  expect(await box.json(["sync"])).toMatchObject({ added: 1 })
})

it("archives the rest when a file fails, and tries that file again", async () => {
  const box = sandbox()
  const whole = zstd(codexSession("b", "heron"))
  const path = save(join(box.home, ".codex/sessions/b.jsonl.zst"), whole.subarray(0, 30))
  save(claudeFile(box.home, "a.jsonl"), claudeSession("a", [`my key is ghp_${"aB3".repeat(12)}`]))
  for (const counts of [{ added: 1, redacted: 1 }, { unchangedFiles: 1 }]) {
    const { code, stdout, stderr } = await box.forkleaf(["sync", "--json"])
    expect([code, JSON.parse(stdout)]).toMatchObject([1, { ...counts, failed: 1 }])
    expect(stderr).toContain(path)
  }
  save(path, whole)
  expect(await box.json(["sync"])).toMatchObject({ added: 1, failed: 0 })
})

it("puts the sessions of all a repository's worktrees in one project", async () => {
  const box = sandbox()
  const git = (...args) => execFileSync("git", args, { cwd: box.home, env: box.env, stdio: "pipe" })
  git("init", "shop")
  git("-C", "shop", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "--allow-empty", "-m", "First")
  git("-C", "shop", "worktree", "add", "../feature")
  for (const name of ["shop", "feature"]) {
    save(claudeFile(box.home, `${name}.jsonl`), claudeSession(name, ["heron"], { cwd: join(box.home, name) }))
  }
  await box.json(["sync"])
  const { hits } = await box.json(["search", "heron"])
  expect(hits.map(({ project }) => project)).toEqual([join(box.home, "shop"), join(box.home, "shop")])
})

it("goes on where it stopped after being killed", slow, async () => {
  const box = sandbox()
  const total = 1500
  for (let n = 0; n < total; n++) {
    // The warning about this one's damaged line is the signal to kill.
    const damage = n === 700 ? "{ not JSON\n" : ""
    const path = save(claudeFile(box.home, `${1000 + n}.jsonl`), claudeSession(`s${n}`, ["heron", "egret"]))
    if (damage) save(path, readFileSync(path, "utf8").replace("\n", `\n${damage}`))
  }
  const { child, done } = box.startNode([bin, "sync"])
  child.stderr.once("data", () => child.kill("SIGKILL"))
  await done

  const { added, unchanged, unchangedFiles } = await box.json(["sync"])
  expect(unchangedFiles).toBeGreaterThan(0)
  expect(added + unchanged + unchangedFiles).toBe(total)
  expect(await box.json(["check"])).toMatchObject({ sessions: total, problems: [] })
})

it(
  "leaves the footprint out with --no-footprint, in sync, hook and archive, until --with-footprint",
  slow,
  async () => {
    const box = sandbox()
    const path = save(claudeFile(box.home, "a.jsonl"), claudeSession("a", ["heron", ...ranCommand("make nest")]))
    const stdin = JSON.stringify({ transcript_path: path })
    const exportAfter = async (args, index) => {
      await box.forkleaf([...args, "--store", `${index}.db`], { stdin })
      // A later run that does not ask for them to be left out must not add them.
      await box.forkleaf(["archive", path, "--store", `${index}.db`])
      return JSON.parse((await box.forkleaf(["export", "--store", `${index}.db`])).stdout.split("\n")[0])
    }
    const without = [["sync"], ["hook"], ["archive", path]].map((args) => [...args, "--no-footprint"])
    const [usual, ...others] = await Promise.all([["sync"], ...without].map(exportAfter))
    const { footprint, ...rest } = usual
    expect(footprint.commands).toEqual(["make nest"])
    expect(others).toEqual([rest, rest, rest])
    expect(await exportAfter(["sync", "--with-footprint"], 1)).toEqual(usual)
  },
)
