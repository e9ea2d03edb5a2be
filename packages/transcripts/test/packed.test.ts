import { gzipSync } from "node:zlib"
import * as Effect from "effect/Effect"
import * as Zip from "effect/encoding/Zip"
import * as Stream from "effect/Stream"
import { describe, expect, it } from "vitest"
import { slow } from "../../../test/support/effort.ts"
import { fixture, inChunks, jsonl, read } from "./support.ts"

const MiB = 1024 * 1024
const rollout = fixture("codex/rollback.jsonl")
const chat = (content: string) => jsonl({ role: "user", content })

const zip = async (files: Record<string, string | Uint8Array>) => {
  const entries = Stream.fromArray(Object.entries(files).map(([path, content]) => Zip.file(path, content)))
  return Buffer.concat(await Effect.runPromise(Stream.runCollect(Stream.pipeThroughChannel(entries, Zip.encode()))))
}

const zstdHeader = (windowLog: number) => Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, (windowLog - 10) << 3])
/** The header of a block of 128 KiB of line breaks, and that one byte. */
const zstdBlankBlock = Buffer.from([0x02, 0x00, 0x10, 0x0a])

const endless = (start: string | Buffer, again: string | Buffer) =>
  Stream.concat(Stream.succeed(Buffer.from(start)), Stream.forever(Stream.succeed(Buffer.from(again))))

describe("packed input", () => {
  const zstd = fixture("packed/rollback.jsonl.zst")
  const skippable = Buffer.from([0x50, 0x2a, 0x4d, 0x18, 2, 0, 0, 0, 7, 7])

  it.each([
    ["gzip", async () => gzipSync(rollout)],
    ["zstd", async () => zstd],
    [
      "zstd in several frames",
      async () => Buffer.concat([skippable, zstd, skippable, zstdHeader(20), Buffer.from([11, 0, 0, 10])]),
    ],
    ["zip", () => zip({ "a.jsonl": rollout })],
    ["gzip in a zip in a zip", async () => zip({ "inner.zip": await zip({ "a.gz": gzipSync(rollout) }) })],
  ])("reads %s, whole or in pieces, and refuses it cut off", async (_, pack) => {
    const [packed, plain] = [await pack(), await read(rollout)]
    for (const size of [1, 7, packed.length]) expect(await read(inChunks(packed, size))).toEqual(plain)
    expect((await read(packed.subarray(0, packed.length >> 1))).error?.reason._tag).toBe("Damaged")
  })

  it("reads the shards of an export, and passes over its other files", async () => {
    const { conversations, warnings, error } = await read(
      await zip({
        "chat.html": "<html>".repeat(100_000),
        "conversations-000.json": fixture("chatgpt/branches.json"),
        "user.json": '{"id":"u"}',
        "photo.png": Buffer.alloc(500),
        "conversations-001.json": fixture("chatgpt/citation-markers.json"),
      }),
    )
    expect([conversations.length, warnings, error]).toEqual([2, [], undefined])
  })

  it("reads on past a damaged file in a zip, and then names it", async () => {
    const { said, error } = await read(await zip({ "a.json": '{"messages":[', "b.jsonl": chat("B") }), {
      name: "x.zip",
    })
    expect([said, error?.input]).toEqual([["user: B"], "x.zip/a.json"])
  })

  it("does not understand a zip without transcripts", async () => {
    expect((await read(await zip({ "a.txt": "hello" }))).error?.reason._tag).toBe("NotUnderstood")
  })
})

describe("limits", slow, () => {
  const blanks = Buffer.alloc(16 * MiB, "\n")

  it.each<[string, () => Promise<Parameters<typeof read>[0]> | Parameters<typeof read>[0]]>([
    ["line 2 is longer than 64 MiB", () => endless(`${chat("A")}{"a":"`, "x".repeat(MiB))],
    ["larger than 256 MiB", () => endless('{"a":"', "x".repeat(MiB))],
    ["64 MiB of dialog", () => endless("", chat("x".repeat(MiB)))],
    ["nested more than", () => "[".repeat(1e6) + "]".repeat(1e6)],
    ["line 2 is nested more than", () => `${chat("A")}${'{"a":'.repeat(1e6)}`],
    ["items", () => endless('{"a":[', "[],".repeat(MiB))],
    ["unpacks to more than", () => endless("", gzipSync(blanks))],
    ["unpacks to more than", () => endless(gzipSync(chat("A")), gzipSync("{}\n".repeat(MiB)))],
    ["unpacks to more than", () => endless(zstdHeader(17), zstdBlankBlock)],
    ["unpacks to more than", () => zip({ "ignored.bin": Buffer.alloc(200 * MiB) })],
    ["zstd window", () => Buffer.concat([zstdHeader(30), zstdBlankBlock])],
    ["archives more than 3 deep", () => gzipSync(gzipSync(gzipSync(gzipSync(rollout))))],
  ])("refuses: %s", async (detail, input) => {
    const { conversations, error } = await read(await input())
    expect(error?.reason).toEqual({ _tag: "TooLarge", detail: expect.stringContaining(detail) })
    expect(conversations).toEqual([])
  })

  it("reads a line, and a value, of many megabytes", async () => {
    const long = chat("é".repeat(5 * MiB))
    const { said } = await read(inChunks(Buffer.from(long + long), MiB))
    expect(said.map((words) => words === `user: ${"é".repeat(5 * MiB)}`)).toEqual([true, true])
  })

  it("lets an exported session past the limits on a line and a dialog, but nothing that only starts like one", async () => {
    const turn = JSON.stringify({ role: "user", content: `${"x".repeat(MiB)}é\n"},{"role":"` })
    const session = `{"sessionId":"long","title":",\\"turns\\":[","turns":[${Array(65).fill(turn).join(",")}]}`
    const short = '{"sessionId":"short","turns":[{"role":"user","content":"Hi"}]}\n'
    const whole = await read(inChunks(Buffer.from(`${short}${session}\r\n${short}`), MiB))
    expect([whole.error, whole.conversations.map(({ turns }) => turns.length)]).toEqual([undefined, [1, 65, 1]])
    expect(whole.conversations[1]?.title).toBe(',"turns":[')
    expect(whole.conversations[1]?.turns.every((each) => JSON.stringify(each) === turn)).toBe(true)

    const cutOff = await read(inChunks(Buffer.from(short + session.slice(0, -2)), MiB))
    expect([cutOff.error?.reason._tag, cutOff.conversations.length]).toEqual(["TooLarge", 1])
  })

  it("gives up on endless input that is no transcript, or has stopped being one", async () => {
    expect((await read(endless("", '{"a":1}\n'.repeat(1000)))).error?.reason._tag).toBe("NotUnderstood")
    expect((await read(endless(chat("A"), "oops\n".repeat(1000)))).error?.reason._tag).toBe("Damaged")
  })
})
