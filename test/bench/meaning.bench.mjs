// Recall with the default model beside recall by words.
import { createHash } from "node:crypto"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { MemoryTree } from "forkleaf/memory-tree"
import { measure, memoriesOf, open } from "./memory.mjs"
import { forkleaf, home } from "./model.mjs"
import { dataDir, report } from "./support.mjs"

let stores = 0
const newStore = () => {
  const path = join(home, `${stores++}.db`)
  return { path, ...open(MemoryTree.layerSqlite({ path })) }
}
const embed = (store, more) => store.use((memory) => memory.embed({ threads: 2, ...more }))
const isInHalf = ({ sessionId }) => createHash("sha256").update(sessionId).digest()[0] % 2 === 0

/** Each question's hits at three stages: by words, with a random half of the sessions embedded, and with all. */
const searchInStages = async (store, fill, questions) => {
  const searchAll = async () => {
    const hits = new Map()
    for (const { query } of questions) hits.set(query, await store.search(query))
    return hits
  }
  await embed(store)
  await fill()
  const words = new Map()
  for (const { query } of questions)
    words.set(query, await store.use((memory) => memory.search(query, { words: true })))
  const sessions = await store.use((memory) => memory.list({ limit: Infinity }))
  await embed(store, { only: sessions.filter(isInHalf).map(({ sessionId }) => sessionId) })
  const half = await searchAll()
  await embed(store)
  return { questions, conversations: { words, half, all: await searchAll() } }
}

const recallAt = (stage, searched) => measure(searched, (stages) => ({ search: (query) => stages[stage].get(query) }))

const reportRecall = async (name, searched, targetsFrom) => {
  const [words, half, all] = await Promise.all(["words", "half", "all"].map((stage) => recallAt(stage, searched)))
  for (const [at, figure] of ["any@1", "any@5"].entries()) {
    const detail = `by words ${words[at].toFixed(1)}, with half embedded ${half[at].toFixed(1)}`
    report(`${name} ${figure}`, all[at], { atLeast: targetsFrom(words)[at], detail })
  }
  return { words, half }
}
const reportHalf = (name, { words, half }) =>
  report(`${name}: least gain with half embedded`, Math.min(half[0] - words[0], half[1] - words[1]), { atLeast: 0 })

const coding = newStore()
const questions = readFileSync(dataDir("recall/coding/questions.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
const ofCoding = await searchInStages(
  coding,
  () => forkleaf(coding.path, "archive", dataDir("recall/coding/sessions")),
  questions,
)
reportHalf("coding", await reportRecall("coding", [ofCoding], () => [85, 96]))
for (const kind of new Set(questions.map((question) => question.kind))) {
  const ofKind = questions.filter((question) => question.kind === kind)
  const oneWorse = (words) => words.map((figure) => Math.floor(figure - 100 / ofKind.length))
  await reportRecall(
    `coding, ${kind}:`,
    [{ ...ofCoding, questions: ofKind }],
    kind === "paraphrase" ? () => [77, 95] : oneWorse,
  )
}

const sets = [
  ["BEAM", memoriesOf("beam"), () => [55, 82]],
  ["LoCoMo", memoriesOf("locomo"), (words) => words.map((figure) => Math.round((figure - 1) * 10) / 10)],
]
for (const [name, memories, targetsFrom] of sets) {
  const searched = []
  for (const memory of memories) {
    const store = newStore()
    searched.push(await searchInStages(store, () => store.archive(memory.conversations), memory.questions))
    await store.close()
  }
  reportHalf(name, await reportRecall(name, searched, targetsFrom))
}
await coding.close()
