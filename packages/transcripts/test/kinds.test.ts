// The kinds of format that are not JSON, each tried with a made-up format.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { basename, join } from "node:path"
import { gzipSync } from "node:zlib"
import { DatabaseSync } from "@photostructure/sqlite"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { expect, it } from "vitest"
import { tempDir } from "../../../test/support/sandbox.ts"
import { readPath } from "../src/internal/1-open/readPath.ts"
import type { DatabaseFormat, FolderFormat, TextFormat } from "../src/internal/7-formats/Format.ts"
import { formats } from "../src/internal/7-formats/index.ts"
import { Dialog } from "../src/internal/8-dialog/Dialog.ts"

const draftOf = (prompts, warn) => {
  const dialog = new Dialog(warn)
  for (const prompt of prompts) dialog.say("user", prompt, prompt === "undated" ? "soon" : undefined)
  return { dialog }
}

const markdown: TextFormat = {
  kind: "text",
  name: "notes",
  recognises: (opening) => opening.startsWith("# Chat"),
  read: (lines, warn) => [draftOf(lines.slice(1), warn)],
}

const folder: FolderFormat = {
  kind: "folder",
  name: "task",
  recognises: (path) => basename(path) === "task",
  read: (path, warn) =>
    Stream.sync(() =>
      draftOf(
        readdirSync(path).map((name) => readFileSync(join(path, name), "utf8")),
        warn,
      ),
    ),
}

const query = (path, sql) => {
  const database = new DatabaseSync(path, { readOnly: true })
  const values = database.prepare(sql).all().flatMap(Object.values)
  database.close()
  return values
}

const database: DatabaseFormat = {
  kind: "database",
  name: "rows",
  recognises: (path) => Effect.sync(() => query(path, "SELECT name FROM sqlite_master").includes("prompts")),
  read: (path, warn) => Stream.sync(() => draftOf(query(path, "SELECT words FROM prompts"), warn)),
}

const read = async (path) => {
  const warnings: Array<string> = []
  const onWarning = (message) => Effect.sync(() => void warnings.push(message))
  const input = { name: path, formats: [...formats, markdown, folder, database], onWarning }
  const [transcript] = await Effect.runPromise(Stream.runCollect(readPath(path, input)))
  const { turns, ...details } = transcript!.conversation
  return { ...details, said: turns.map(({ content }) => content), warnings }
}

const chat = "# Chat\nhéron\nundated\n"

it.each([
  ["as it is", chat],
  ["with CRLF", chat.replaceAll("\n", "\r\n")],
  ["as UTF-16", Buffer.from(`\ufeff${chat}`, "utf16le")],
  ["packed", gzipSync(chat)],
])("gives Markdown to its format, %s", async (_, content) => {
  const path = join(tempDir(), "chat.md")
  writeFileSync(path, content)
  expect(await read(path)).toEqual({
    sessionId: expect.stringMatching(/^chat\.md-[\da-f]{12}$/),
    source: "notes",
    said: ["héron", "undated"],
    warnings: [expect.stringContaining(`${path}: the time "soon"`)],
  })
})

it("gives a folder to its format, and refuses another", async () => {
  const root = tempDir()
  mkdirSync(join(root, "task"))
  writeFileSync(join(root, "task/1"), "heron")
  expect(await read(join(root, "task"))).toMatchObject({ source: "task", said: ["heron"] })
  await expect(read(root)).rejects.toMatchObject({ reason: { detail: "it is a folder" } })
})

it("gives a database to its format under any name, and refuses another", async () => {
  const make = (table) => {
    const path = join(tempDir(), "state.bin")
    const made = new DatabaseSync(path)
    made.exec(`CREATE TABLE ${table} (words); INSERT INTO ${table} VALUES ('heron')`)
    made.close()
    return path
  }
  expect(await read(make("prompts"))).toMatchObject({ source: "rows", said: ["heron"] })
  await expect(read(make("other"))).rejects.toMatchObject({ reason: { _tag: "NotUnderstood" } })
})
