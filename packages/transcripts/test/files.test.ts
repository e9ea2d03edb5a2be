import { execFileSync } from "node:child_process"
import { linkSync, mkdirSync, statSync, symlinkSync, writeFileSync } from "node:fs"
import { dirname, join, relative } from "node:path"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { findFiles, readFile } from "forkleaf/transcripts"
import { expect, it } from "vitest"
import { tempDir } from "../../../test/support/sandbox.ts"
import { jsonl } from "./support.ts"

it("finds each file once, whatever links there are, and none that is excluded", async () => {
  const root = tempDir()
  const session = "0a1b2c3d-4e5f-4061-8071-2a3b4c5d6e7f"
  for (const path of ["b/2.json", "a.json", "store.db", ".git/x.json", `${session}/tool-results/x.json`]) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), "{}")
  }
  symlinkSync(root, join(root, "b/up"))
  symlinkSync("self", join(root, "self"))
  symlinkSync("gone", join(root, "dangling"))
  symlinkSync("a.json", join(root, "c.json"))
  linkSync(join(root, "store.db"), join(root, "disguised.json"))
  execFileSync("mkfifo", [join(root, "pipe")])

  const found = await Effect.runPromise(findFiles(root, { exclude: [join(root, "store.db"), join(root, "absent")] }))
  expect(found.map(({ path, size }) => [relative(root, path), size])).toEqual([
    ["a.json", 2],
    ["b/2.json", 2],
  ])
})

it("passes over a session's tool output but not a folder of that name elsewhere, and lists what it is asked to", async () => {
  const root = tempDir()
  for (const path of ["s.jsonl", "s/tool-results/x.jsonl", "mine/tool-results/y.jsonl", "whole/z.jsonl"]) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), "{}")
  }
  linkSync(join(root, "s.jsonl"), join(root, "s.bak"))
  const options = { include: (file) => file.endsWith(".jsonl"), isWhole: (folder) => folder.endsWith("whole") }
  const found = await Effect.runPromise(findFiles(root, options))
  expect(found.map(({ path }) => relative(root, path))).toEqual(["mine/tool-results/y.jsonl", "s.jsonl", "whole"])
  const { size, mtimeMs, ctimeMs, ino } = statSync(join(root, "s.jsonl"))
  expect(found[1]?.stamp).toBe(`${size} ${mtimeMs} ${ctimeMs} ${ino}`)
})

it("reads a file of many chunks", async () => {
  const path = join(tempDir(), "long.jsonl")
  const turns = Array.from({ length: 500 }, (_, number) => ({ role: "user", content: `${number}é`.repeat(700) }))
  writeFileSync(path, jsonl(...turns))
  const [transcript] = await Effect.runPromise(Stream.runCollect(readFile(path)))
  expect(transcript?.conversation.turns).toEqual(turns)
})

it.each([
  ["absent.json", "there is no such file"],
  [".", "it is a folder"],
])("says why it cannot read %s", async (name, detail) => {
  const error = await Effect.runPromise(Effect.flip(Stream.runDrain(readFile(join(tempDir(), name)))))
  expect(error.reason).toEqual({ _tag: "CannotRead", detail })
})
