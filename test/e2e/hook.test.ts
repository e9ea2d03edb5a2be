import { join } from "node:path"
import { expect, it } from "vitest"
import { slow } from "../support/effort.ts"
import { sandbox } from "../support/sandbox.ts"
import { claudeSession, codexSession, save, sessionsWith } from "./sessions.ts"

const silent = { code: 0, stdout: "", stderr: "" }

const setUp = () => {
  const box = sandbox()
  const path = join(box.home, ".claude/projects/-shop/s.jsonl")
  const hook = (hook_event_name, fields = {}, flags: Array<string> = []) =>
    box.forkleaf(["hook", ...flags], {
      stdin: JSON.stringify({ hook_event_name, session_id: "s", transcript_path: path, cwd: box.home, ...fields }),
    })
  return { box, path, hook }
}

it("silently keeps a growing session as one leaf, which sync then need not read", async () => {
  const { box, path, hook } = setUp()
  const said: Array<string> = []
  for (const event of ["Stop", "PreCompact", "SessionEnd"]) {
    said.push(`Before ${event}`, "Done")
    save(path, `${claudeSession("s", said)}{"type":"user","half-writ`)
    expect(await hook(event, {}, ["--json"])).toEqual(silent)
    expect((await box.json(["show", "s"])).turns.map(({ content }) => content)).toEqual(said)
  }
  expect(await box.json(["sync"])).toMatchObject({ unchanged: 0, unchangedFiles: 1 })
})

it("archives a sub-agent under its parent, and later the reply that its file did not yet have", slow, async () => {
  const { box, path, hook } = setUp()
  const child = (texts) =>
    save(
      path.replace(".jsonl", "/subagents/agent-7.jsonl"),
      claudeSession("s", texts, { isSidechain: true, agentId: "7" }),
    )
  save(path, claudeSession("s", ["heron"]))
  expect(await hook("SubagentStop", { agent_id: "7", agent_transcript_path: child(["heron"]) })).toEqual(silent)
  expect(await sessionsWith(box, "heron")).toEqual(["s/7"])
  child(["heron", "egret"])
  expect(await hook("SessionEnd")).toEqual(silent)
  expect(await sessionsWith(box, "heron")).toEqual(["s", "s/7"])
  expect(await sessionsWith(box, "egret")).toEqual(["s/7"])
})

it("takes a Codex session and a path under ~, and redacts unless told not to", async () => {
  const { box, hook } = setUp()
  const token = `ghp_${"aB3".repeat(12)}`
  for (const [id, flags, stored] of [
    ["a", [], "[REDACTED token]"],
    ["b", ["--no-redact"], token],
  ] as const) {
    save(join(box.home, `${id}.jsonl`), codexSession(id, token))
    expect(await hook("Stop", { transcript_path: `~/${id}.jsonl` }, [...flags])).toEqual(silent)
    expect((await box.json(["show", id])).turns[0].content).toBe(stored)
  }
})

it("succeeds when a session has nothing to archive yet", async () => {
  const { path, hook } = setUp()
  expect(await hook("SessionEnd", { transcript_path: null })).toEqual(silent)
  expect(await hook("SessionEnd")).toEqual({ ...silent, stderr: expect.stringContaining("does not exist") })
  for (const content of ["", '{"type":"file-history-snapshot","messageId":"m","snapshot":{}}\n']) {
    save(path, content)
    expect(await hook("SessionEnd")).toEqual(silent)
  }
})

it("fails with one line and exit code 1, never the 2 that would block the agent", slow, async () => {
  const { box, path, hook } = setUp()
  save(path, claudeSession("s", ["heron"]))
  const junk = save(join(box.home, "junk.jsonl"), "neither a transcript nor a database\n".repeat(20))
  const runs = [
    ...["", "{", "[]", "{}", '{"transcript_path":7}'].map((stdin) => () => box.forkleaf(["hook"], { stdin })),
    ...[["--bogus"], ["extra"], ["--store"], ["--store", junk]].map((flags) => () => hook("Stop", {}, flags)),
    ...[junk, box.home, "a\0b"].map((transcript_path) => () => hook("Stop", { transcript_path })),
    () => box.forkleaf(["--bogus", "hook"]),
  ]
  for (const run of runs) {
    const result = await run()
    expect(result).toEqual({ code: 1, stdout: "", stderr: expect.stringMatching(/^forkleaf: .+\n$/) })
    expect(result.stderr).not.toContain("unexpected fault")
  }
})

it("takes the path as Copilot CLI spells it", async () => {
  const { box, path } = setUp()
  save(path, claudeSession("s", ["heron"]))
  expect(await box.forkleaf(["hook"], { stdin: JSON.stringify({ sessionId: "s", transcriptPath: path }) })).toEqual(
    silent,
  )
  expect(await sessionsWith(box, "heron")).toEqual(["s"])
})
