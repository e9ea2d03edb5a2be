// The real runtime and the real default model, which is downloaded if the cache lacks it.
import { cpSync, readdirSync, readFileSync, truncateSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { root, sandbox } from "../support/sandbox.ts"
import { turnsLine } from "./sessions.ts"

/** A cache folder, with onnxruntime-node installed in its `forkleaf`. */
const cache = process.env.FORKLEAF_MODEL_CACHE ?? ""
const { HF_ENDPOINT, HF_TOKEN, NODE_EXTRA_CA_CERTS } = process.env
const env = { XDG_CACHE_HOME: cache, HF_ENDPOINT, HF_TOKEN, NODE_EXTRA_CA_CERTS }

const sessions = {
  garage: ["Good morning.", "Hello.", "My car would not start, because its battery was flat."],
  kitchen: ["How long do I boil an egg?", "About seven minutes."],
  review: ["Start the review of the invoice table, please.", "The totals are in commit 3fa9c1b2."],
  tax: ["我们为什么删除了税率缓存？", "因为午夜之后它会返回过期的税率。"],
  dinner: ["Qu'est-ce que je peux cuisiner pour le dîner ?"],
  weather: ["今天的天气很好，我们去公园吧。"],
}

const setUp = async () => {
  const box = sandbox()
  const stdin = Object.entries(sessions).map(([id, turns]) => turnsLine(id, turns))
  await box.json(["archive", "-"], { stdin: stdin.join("") })
  return { box, run: (...args: Array<string>) => box.json(args, { env }) }
}

describe.skipIf(!cache)("with the real model", () => {
  it("finds a paraphrase, nothing for an unrelated query, and by words what it cannot read", async () => {
    const { run } = await setUp()
    expect(await run("embed")).toMatchObject({
      model: "Xenova/all-MiniLM-L6-v2",
      embedded: 6,
      pending: 0,
      unreadable: 3,
    })
    const { hits, meaning } = await run("search", "vehicle has no power to start")
    expect([meaning, hits[0]]).toMatchObject([true, { sessionId: "garage", turn: 3 }])
    expect(await run("search", "migrating whales")).toEqual({ hits: [], meaning: true })
    for (const query of ["税率缓存", "他们的学校", "3fa9c1b2", "77d0e4a1", "Почему убрали кэш", "le site est lent"]) {
      expect(await run("search", query)).toEqual(await run("search", "--words", query))
    }
  })

  it("finds what the manual's opening says, and other short texts, and nothing that is unrelated", async () => {
    const manual = readFileSync(join(root, "docs/meaning.md"), "utf8")
    const [, query = "", text = ""] = /"(.+?)" finds "(.+?)"/.exec(manual)!
    const pairs = [
      [query, text],
      [
        /forkleaf search "(.+)"/.exec(manual)![1]!,
        "The tax cache served stale rates after midnight, so we dropped it.",
      ],
      ["bike puncture", "The rear tyre of my bicycle lost its air."],
      ["water dripping in kitchen", "The tap over the sink leaks."],
      ["puppy is ill", "My dog has been vomiting since Tuesday."],
    ] as const
    const box = sandbox()
    await box.json(["archive", "-"], { stdin: pairs.map(([, said]) => turnsLine(said, [said])).join("") })
    await box.json(["embed"], { env })
    const found = async (words: string) => (await box.json(["search", words], { env })).hits.map((hit) => hit.passage)
    for (const [asked, said] of pairs) expect(await found(asked)).toEqual([said])
    expect(await box.json(["search", "leaking kitchen snik"], { env })).toMatchObject({
      corrected: "leaking kitchen sink",
    })
    for (const asked of ["chess openings", "election results"]) expect(await found(asked)).toEqual([])
  })

  it("takes a folder as another model, and answers by words when its weights are damaged", async () => {
    const { box, run } = await setUp()
    await run("embed")
    const downloaded = join(cache, "forkleaf/models/Xenova/all-MiniLM-L6-v2")
    const folder = join(box.home, "my model")
    cpSync(join(downloaded, readdirSync(downloaded)[0]!), folder, { recursive: true })
    const scoreOfEgg = async () => (await run("search", "egg")).hits[0].score
    const ofDownloaded = await scoreOfEgg()
    expect(await run("embed", "--model", "my model")).toMatchObject({ model: folder, embedded: 6 })
    expect(await scoreOfEgg()).toBe(ofDownloaded)
    expect(await run("embed", "--pooling", "cls")).toMatchObject({ model: folder, embedded: 6 })
    expect(await scoreOfEgg()).not.toBe(ofDownloaded)

    truncateSync(join(folder, "onnx/model_quantized.onnx"), 1000)
    const { code, stdout, stderr } = await box.forkleaf(["search", "egg"], { env })
    expect([code, stdout]).toEqual([0, expect.stringContaining("kitchen")])
    expect(stderr).toMatch(/^warning: Searching by words alone.*\n$/)
  })
})
