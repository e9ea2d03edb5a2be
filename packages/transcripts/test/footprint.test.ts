import { redactSecrets } from "forkleaf/archivist"
import { describe, expect, it } from "vitest"
import { jsonl, read } from "./support.ts"

const footprintOf = async (...records: Array<object>) => (await read(jsonl(...records))).conversations[0]!.footprint!

describe("Claude Code", () => {
  const record = (type: string, content: unknown, more = {}) => ({
    type,
    parentUuid: "p",
    sessionId: "s",
    cwd: "/w",
    gitBranch: "main",
    message: { content },
    ...more,
  })
  const prompt = record("user", "Go")
  const used = (name: string, input: object, content = "", is_error = false, more = {}) => [
    record("assistant", [{ type: "tool_use", id: "t", name, input }]),
    record("user", [{ type: "tool_result", tool_use_id: "t", content, is_error }], more),
  ]
  const bash = (command: string, output = "", failed = false) => used("Bash", { command }, output, failed)

  const errorsOf = async (...records: Array<object>) => (await footprintOf(prompt, ...records)).errors

  it.each([
    "src/a.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.",
    "main.c:4: error: expected ';'",
    "pkg/a.go:1:2: undefined: x",
    "error[E0308]: mismatched types",
    "ModuleNotFoundError: No module named 'yaml'",
    "FAILED tests/test_a.py::test_b - assert 1 == 2",
    'Exception in thread "main" java.lang.NullPointerException: it is null',
    "Error: Cannot find module 'left-pad'",
    "npm ERR! code ERESOLVE",
    "bash: line 1: rg: command not found",
    "[ERROR] Failed to execute goal",
  ])("keeps the line that tells of a failure, also after a pipe, and no other: %s", async (line) => {
    const output = `Building 3 targets\r\n  \u001b[31m${line}\u001b[0m\r\nTook 3 s`
    expect(await errorsOf(...bash("make | tail", output))).toEqual([line])
    expect(await errorsOf(...bash("make", `Exit code 2\n${output}`, true))).toEqual([line])
  })

  it("keeps no output of a command that went well, or that only shows a file", async () => {
    const shown = bash("cat build.log | tail", "error: this is last week's")
    expect(await errorsOf(...bash("npm test", "12 passed, 0 failed\nno errors"), ...shown)).toBeUndefined()
    expect(await errorsOf(...bash("./deploy", "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC", true))).toBeUndefined()
    expect(await errorsOf(...bash("./deploy", "Starting\nThe quota is used up", true))).toEqual([
      "The quota is used up",
    ])
  })

  it("keeps 300 characters of a command's errors, no half of a word, and the next ones when it is run again", async () => {
    const output = Array.from("abcdefghij", (name) => `src/deep/${name}.go:1:2: undefined: ${name.repeat(30)}`).join(
      "\n",
    )
    const long = `error: can't ${"word ".repeat(55)}ghp_${"a".repeat(36)}`
    const errors = (await errorsOf(...bash("make", output), ...bash("make", output), ...bash("make", long)))!
    expect(errors.map((error) => error.length <= 300)).toEqual([true, true, true])
    expect(
      errors
        .slice(0, 2)
        .join("\n")
        .match(/\w\.go/g)!
        .join(""),
    ).toBe("abcdefghij".replace(/./g, "$&.go"))
    expect(errors[2]).toMatch(/word$/)
  })

  it("lists what was edited and run once each, with the last branch", async () => {
    const footprint = await footprintOf(
      prompt,
      ...used("Edit", { file_path: "/w/src/a.ts" }),
      ...used("Write", { file_path: "/w/src/a.ts" }),
      ...used("Write", { file_path: "/web/b.ts" }),
      ...used("Read", { file_path: "/w/read.ts" }),
      ...bash("npm test", "Exit code 1", true),
      ...bash("npm test"),
      record("user", "<bash-input>make</bash-input>"),
      record("user", "<bash-stdout>ok</bash-stdout>", { gitBranch: "fix" }),
    )
    expect(footprint).toEqual({
      files: ["src/a.ts", "/web/b.ts"],
      commands: ["npm test", "make"],
      commits: [],
      branch: "fix",
      cwd: "/w",
    })
  })

  it("leaves out failed edits, refused commands, and calls that have not ended", async () => {
    const footprint = await footprintOf(
      prompt,
      ...used("Edit", { file_path: "/w/a.ts" }, "String not found", true),
      ...bash("rm -r src", "The user doesn't want to proceed with this tool use.", true),
      ...used("Bash", { command: "rm -r docs" }, "No.", true, { toolDenialKind: "permission-rule" }),
      bash("rm -r test")[0]!,
    )
    expect(footprint).toMatchObject({ files: [], commands: [] })
  })

  it("makes a Windows path relative, however it is spelt", async () => {
    const start = record("user", "Go", { cwd: "C:\\Work" })
    expect((await footprintOf(start, ...used("Edit", { file_path: "c:/work/src\\A.ts" }))).files).toEqual(["src/A.ts"])
  })

  it("takes what the app reports of a command, and what a sub-agent did", async () => {
    const toolUseResult = { gitOperation: { commit: { sha: "abc1234" } }, bashEditDiff: { changedFiles: ["/w/x"] } }
    const inProgress = bash("cargo fmt").map((message) => ({ type: "progress", data: { message } }))
    expect(
      await footprintOf(prompt, ...used("Bash", { command: "./ship" }, "", false, { toolUseResult }), ...inProgress),
    ).toMatchObject({ files: ["x"], commands: ["./ship", "cargo fmt"], commits: ["abc1234"] })
  })

  it.each([
    ["git commit -m x", "[main 1a2b3c4] x", ["1a2b3c4"]],
    ["git -C /w commit -m x", "lint ok\n[feat/a-b (root-commit) 1a2b3c4d] x\n 1 file changed", ["1a2b3c4d"]],
    ["git rebase --continue", "Rebasing (1/2)\r\u001b[K[detached HEAD 1a2b3c4] x", ["1a2b3c4"]],
    ["git cherry-pick 9999999 8888888", "[m 1a2b3c4] x\n Date: today\n[m 2b3c4d5] y", ["1a2b3c4", "2b3c4d5"]],
    ["./release.sh", "[main 1a2b3c4] v2\n 2 files changed, 1 insertion(+)", ["1a2b3c4"]],
    ["git commit -qm 'a; b' && git log --oneline -2", "1a2b3c4 a; b\n9999999 older", ["1a2b3c4"]],
    ["git merge fix && git rev-parse --short HEAD", "Merge made by the 'ort' strategy.\n1a2b3c4", ["1a2b3c4"]],
    ["git commit -qm x; git log --oneline", "nothing to commit, working tree clean\n9999999 older", []],
    ["git log --oneline; git commit -qm x", "9999999 older", []],
    ["git commit -qm x && git log --oneline origin/main", "9999999 older", []],
    ["git merge fix && git log --oneline", "Fast-forward\n9999999 older", []],
    ["git log --oneline", "9999999 older", []],
    ["cat old.log | grep 'git commit x'", "[main 9999999] x\n 1 file changed", []],
    ["./server", "[worker 1234567] started", []],
  ])("finds the commits that %j made", async (command, output, commits) => {
    expect((await footprintOf(prompt, ...bash(command, output))).commits).toEqual(commits)
  })

  it("keeps a commit whose command failed later on, but none from a file that was read", async () => {
    const output = "[main 1a2b3c4] x\n 1 file changed"
    const failed = bash("git commit -m x && git push", `Exit code 1\n${output}`, true)
    const opened = used("Read", { file_path: "/w/log" }, output.replace("1a", "99"))
    expect((await footprintOf(prompt, ...failed, ...opened)).commits).toEqual(["1a2b3c4"])
  })

  it("keeps the rare commands of a long session, wherever they come", async () => {
    const routine = (from: number) =>
      Array.from({ length: 1500 }, (_, at) => bash(`${at % 2 ? "cat f" : "cd /w && go test ./p"}${from + at}`)).flat()
    const { commands } = await footprintOf(
      prompt,
      ...routine(0),
      ...bash("terraform apply"),
      ...routine(1500),
      ...bash("go vet ./..."),
    )
    expect(commands).toHaveLength(500)
    expect(commands).toEqual(expect.arrayContaining(["terraform apply", "go vet ./..."]))
  })

  it.each([
    `curl https://bob:Zq8Zq8Zq8Zq8@example.com/ -v`,
    `deploy --password "Zq8 horse Zq8 staple" -v`,
    `deploy --password Zq8Zq8horse -v`,
    `echo ghp_${"Zq8x".repeat(9)} -v`,
    `echo\nexport DB_PASSWORD='Zq8 horse Zq8'\necho`,
  ])("never cuts %j so that redaction misses its secret", async (secretive) => {
    for (let length = 1940; length < 2000; length++) {
      const command = `echo ${"a".repeat(length)} && ${secretive} ${"b".repeat(100)}`
      const [content = ""] = (await footprintOf(prompt, ...bash(command))).commands
      expect(content.length).toBeLessThan(2010)
      expect(redactSecrets([{ role: "user", content }]).turns[0]!.content).not.toContain("Zq8")
    }
  })

  it.each([
    ["# Plan: Split the table\n\n1. Do it", [], "Split the table"],
    ["## Context\n\nIt is slow.", [], undefined],
    ["# Split the table", [{ type: "ai-title", aiTitle: "Coupons" }], "Coupons"],
  ])("titles a session by its plan %j, unless the app has a title", async (plan, titles, title) => {
    const { conversations } = await read(jsonl(prompt, ...used("ExitPlanMode", { plan }), ...titles))
    expect(conversations[0]!.title).toBe(title)
  })
})

describe("Codex", () => {
  const meta = { type: "session_meta", payload: { id: "c", cwd: "/w", git: { branch: "main" } } }
  const called = (name: string, input: unknown, output: string) => [
    { type: "response_item", payload: { type: "function_call", name, call_id: "c", arguments: JSON.stringify(input) } },
    { type: "response_item", payload: { type: "function_call_output", call_id: "c", output } },
  ]
  const completed = (item: object) => ({ type: "event_msg", payload: { type: "item_completed", item } })
  const patch = (path: string) => `*** Begin Patch\n*** Update File: ${path}\n+*** Add File: no\n*** End Patch`

  it("reads calls and their output", async () => {
    const committed = JSON.stringify({ output: "[main 1a2b3c4] x", metadata: { exit_code: 0 } })
    const footprint = await footprintOf(
      meta,
      ...called("shell", { command: ["bash", "-lc", "git commit -m x"] }, committed),
      ...called("shell", { command: ["rg", "a b"] }, "Exit code: 1\nOutput:\n"),
      ...called("shell", { command: ["apply_patch", patch("a.ts")] }, "Exit code: 0\nOutput:\n"),
      ...called("apply_patch", { input: patch("/w/b.ts") }, "Success."),
      ...called("apply_patch", { input: patch("failed.ts") }, "apply_patch verification failed: no such lines"),
      ...called("exec_command", { cmd: "rm -r src" }, "exec command rejected by user"),
    )
    expect(footprint).toEqual({
      files: ["a.ts", "b.ts"],
      commands: ["git commit -m x", "rg 'a b'"],
      commits: ["1a2b3c4"],
      branch: "main",
      cwd: "/w",
    })
  })

  it("reads events", async () => {
    const command = (text: string) => ({ type: "CommandExecution", command: ["/bin/zsh", "-lc", text] })
    const footprint = await footprintOf(
      meta,
      completed({ ...command("git commit -m x"), status: "completed", aggregated_output: "[main 1a2b3c4] x" }),
      completed({ ...command("rm -r src"), status: "declined" }),
      completed({ type: "FileChange", status: "completed", changes: { "/w/a.ts": { move_path: "/w/b.ts" } } }),
      completed({ type: "FileChange", status: "failed", changes: { "/w/failed.ts": {} } }),
    )
    expect(footprint).toMatchObject({ files: ["a.ts", "b.ts"], commands: ["git commit -m x"], commits: ["1a2b3c4"] })
  })
})

it("comes back from an export as it was, and may leave lists out", async () => {
  const footprint = { files: ["a.ts"], commands: ["make"], commits: ["1a2b3c4"], branch: "main", cwd: "/w" }
  expect(await footprintOf({ sessionId: "s", footprint, turns: [] })).toEqual(footprint)
  expect(await footprintOf({ sessionId: "s", footprint: { files: ["a.ts"], branch: null }, turns: [] })).toEqual({
    files: ["a.ts"],
    commands: [],
    commits: [],
  })
})
