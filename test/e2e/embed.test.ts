import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { json } from "node:stream/consumers"
import { expect, it } from "vitest"
import { slow } from "../support/effort.ts"
import { serve } from "../support/loopback.ts"
import { bin, root, sandbox } from "../support/sandbox.ts"
import { embedByTopic } from "../support/topicModel.ts"
import { turnsLine } from "./sessions.ts"

const key = "a-key-for-the-mock"

/** A memory, and an endpoint on loopback that answers in reverse order, unless `endpoint.answer` is replaced. */
const setUp = async () => {
  const endpoint = {
    sent: [] as Array<string>,
    answer: (data, response, _input): unknown => response.end(JSON.stringify({ model: "mock", data: data.reverse() })),
  }
  const url = await serve(async (request, response) => {
    const { input } = (await json(request)) as { input: Array<string> }
    endpoint.sent.push(...input)
    const data = embedByTopic(input)
    endpoint.answer(data, response.setHeader("content-type", "application/json").setHeader("retry-after", "0"), input)
  })
  const box = sandbox()
  const env = { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: key }
  await box.json(["archive", "-"], { stdin: turnsLine("a", ["A grey heron."]) + turnsLine("b", ["An old oak."]) })
  const run = (...args: Array<string>) => box.json(args, { env })
  const found = async (query: string) => (await run("search", query)).hits.map((hit) => hit.sessionId)
  return { box, env, url, endpoint, run, found }
}

const writeSession = (home: string, id: string, content: string) => {
  const file = join(home, ".claude/projects/p", `${id}.jsonl`)
  mkdirSync(join(file, ".."), { recursive: true })
  const record = { type: "user", sessionId: id, uuid: "1", parentUuid: null, message: { role: "user", content } }
  writeFileSync(file, `${JSON.stringify(record)}\n`)
  return file
}

it(
  "embeds at an endpoint, which sync then uses and hook does not, and whose address is never stored",
  slow,
  async () => {
    const { box, env, url, endpoint, run, found } = await setUp()
    const report = await run("embed", "--model", "openai:mock", "--query-prefix", "q: ", "--passage-prefix", "p: ")
    expect(report).toMatchObject({ model: "openai:mock", embedded: 2, pending: 0 })
    expect(await run("search", "bird")).toMatchObject({ meaning: true, hits: [{ passage: "A grey heron." }] })
    expect(endpoint.sent.slice(-2)).toEqual([expect.stringMatching(/^p: /), "q: bird"])

    endpoint.sent.length = 0
    const stdin = JSON.stringify({ transcript_path: writeSession(box.home, "hooked", "A young heron.") })
    expect(await box.forkleaf(["hook"], { env, stdin })).toMatchObject({ code: 0, stderr: "" })
    expect([await run("search", "--words", "bird"), endpoint.sent]).toEqual([{ hits: [], meaning: false }, []])
    writeSession(box.home, "synced", "A young oak.")
    await run("sync")
    expect((await found("tree")).sort()).toEqual(["b", "synced"])
    expect(await run("embed")).toMatchObject({ model: "openai:mock", embedded: 1, pending: 0 })

    const stored = readFileSync(join(box.home, ".local/share/forkleaf/memory.db"), "latin1")
    expect([stored.includes(url), stored.includes(key)]).toEqual([false, false])
    await run("embed", "--off")
    expect(await run("search", "bird")).toEqual({ hits: [], meaning: false })
  },
)

it("gives a typed error for each kind of bad answer, and words still work", slow, async () => {
  const { box, env, endpoint, run } = await setUp()
  await run("embed", "--model", "openai:mock")
  writeSession(box.home, "synced", "A young oak.")
  const sends = (text) => (data, response) => response.end(`{"model":"mock","data":${text(data)}}`)
  endpoint.answer = (_, response) => response.writeHead(401).end(JSON.stringify({ error: { message: `Bad ${key}` } }))
  const searched = await box.forkleaf(["search", "heron"], { env })
  expect(searched).toMatchObject({ code: 0, stdout: expect.stringContaining("heron") })
  expect(searched.stderr).toMatch(/^warning: Searching by words alone.*Bad \[REDACTED\].*\n$/)
  expect(await box.forkleaf(["sync"], { env })).toMatchObject({ code: 0, stderr: expect.stringContaining("warning") })

  // Each waits out its retries, so they run together, on an endpoint and a memory of their own.
  const faults = [
    sends((data) => JSON.stringify(data.slice(1))),
    sends((data) => JSON.stringify(data.map((one) => ({ ...one, embedding: [1, 2] })))),
    sends((data) => JSON.stringify(data).replace("[0,", "[NaN,").replace("[0,", "[1e999,")),
  ]
  const tryFault = async (fault) => {
    const other = await setUp()
    const { answer } = other.endpoint
    other.endpoint.answer = (...args) => {
      other.endpoint.answer = fault
      answer(...args)
    }
    const { code, stdout } = await other.box.forkleaf(["embed", "--json", "--model", "openai:mock"], other)
    expect([code, JSON.parse(stdout).error._tag]).toEqual([1, "EmbedError"])
  }
  await Promise.all(faults.map(tryFault))
})

it("goes on after kill -9 where it stopped, with sync, search and a second embed beside it", slow, async () => {
  const { box, env, endpoint, run, found } = await setUp()
  const lines = Array.from({ length: 150 }, (_, n) => turnsLine(`s${n}`, [`Filler number ${n}.`]))
  await box.json(["archive", "-"], { stdin: lines.join("") })
  const { answer } = endpoint
  const answered: Array<string> = []
  const isStuck = new Promise<void>((stuck) => {
    endpoint.answer = (data, response, input) => {
      if (input.length > 1 && answered.length > 64) return stuck()
      answered.push(...input)
      answer(data, response, input)
    }
  })
  const first = box.startNode([bin, "embed", "--model", "openai:mock"], { env })
  await isStuck

  writeSession(box.home, "synced", "A young oak.")
  const [second, , hits] = await Promise.all([run("embed"), run("sync"), found("heron")])
  expect([second, hits]).toMatchObject([{ embedded: 0, busy: true }, ["a"]])
  first.child.kill("SIGKILL")
  await first.done

  Object.assign(endpoint, { answer, sent: [] })
  expect(await run("embed")).toMatchObject({ pending: 0, busy: false })
  expect(endpoint.sent.filter((text) => answered.includes(text))).toEqual([])
  expect([(await found("tree")).sort(), (await run("check")).problems]).toEqual([["b", "synced"], []])
})

it.skipIf(existsSync(join(root, "node_modules/onnxruntime-node")))(
  "names the command that installs the runtime, before it downloads anything",
  async () => {
    const requests: Array<unknown> = []
    const hub = await serve((request, response) => void requests.push(request.url, response.writeHead(404).end()))
    const box = sandbox()
    const { code, stderr } = await box.forkleaf(["embed"], { env: { HF_ENDPOINT: hub } })
    expect([code, requests]).toEqual([1, []])
    expect(stderr).toContain(`npm install --prefix ${box.home}/.cache/forkleaf --ignore-scripts onnxruntime-node`)
  },
)
