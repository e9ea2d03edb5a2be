// What embedding the coding corpus costs, and a search process on it, beside the bare model.
import { statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { bareModel, forkleaf, home, options } from "./model.mjs"
import { bin, dataDir, median, peakMegabytes, report, runNode } from "./support.mjs"

const writeLines = (name, values) => {
  writeFileSync(join(home, name), values.map((value) => `${JSON.stringify(value)}\n`).join(""))
  return join(home, name)
}
const ratio = (name, ours, baseline, atMost) =>
  report(name, ours / baseline, { atMost, detail: `${ours.toFixed(0)} ms / ${baseline.toFixed(0)} ms` })

const [store, plain] = [join(home, "coding.db"), join(home, "plain.db")]
for (const path of [store, plain]) forkleaf(path, "archive", dataDir("recall/coding/sessions"))
const sessions = forkleaf(store, "export")
  .stdout.trim()
  .split("\n")
  .map((line) => JSON.parse(line))

const exchanges = []
for (const { turns } of sessions) {
  for (const [index, { role, content }] of turns.entries()) {
    if (role === "user" || index === 0) exchanges.push(content)
    else exchanges.push(`${exchanges.pop()}\n${content}`)
  }
}
const bareLoop = runNode([bareModel, "2", "--lines", writeLines("exchanges.jsonl", exchanges)], options)
ratio("embed on two threads / a bare loop", forkleaf(store, "embed", "--threads", "2").ms, bareLoop.ms, 1.5)
report("the store's size, after / before", statSync(store).size / statSync(plain).size, { atMost: 2 })

const query = "why did we stop keeping the old branch around"
const processes = {
  meaning: () => forkleaf(store, "search", query),
  bare: () => runNode([bareModel, "1", query], options),
  words: () => forkleaf(store, "search", "--words", query),
  noVectors: () => forkleaf(plain, "search", query),
}
const rounds = Array.from({ length: 15 }, () => Object.values(processes).map((run) => run().ms))
const [meaning, bare, words, noVectors] = Object.keys(processes).map((_, at) =>
  median(rounds.map((round) => round[at])),
)
ratio("a search process / a bare script that embeds one query", meaning, bare, 1.5)
ratio("search --words / a search of a store with no vectors", words, noVectors, 1.1)

const large = join(home, "large.db")
const copies = Array.from({ length: 10 }, (_, copy) =>
  sessions.map((session) => ({ ...session, sessionId: `${session.sessionId}-${copy}` })),
)
const paste = { sessionId: "paste", turns: [{ role: "user", content: exchanges.join("\n").slice(0, 3_000_000) }] }
forkleaf(large, "archive", writeLines("large.jsonl", [...copies.flat(), paste]))
const peak = peakMegabytes([bin, "embed", "--threads", "2", "--store", large], options)
report("peak MB of embed, at ten times the corpus and with a 3 MB turn", peak, { atMost: 400 })
