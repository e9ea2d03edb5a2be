// The whole `forkleaf archive` process (read, redact, index, commit) against a script that only parses the same files.
import { rmSync } from "node:fs"
import { join } from "node:path"
import { buildChatExport, buildCorpus, buildLongSession } from "./corpus.mjs"
import { bin, median, peakMegabytes, report, runNode, scratch } from "./support.mjs"

const onlyParse = `
  import { createReadStream, readdirSync } from "node:fs"
  import { createInterface } from "node:readline"
  for (const name of readdirSync(process.argv[1])) {
    for await (const line of createInterface({ input: createReadStream(process.argv[1] + "/" + name), crlfDelay: Infinity })) {
      try { JSON.parse(line) } catch {}
    }
  }`

const home = scratch()
let stores = 0
const latestStore = () => join(home, `memory-${stores}.db`)
const archiveAnew = (path) => (stores++, [bin, "archive", path, "--json", "--store", latestStore()])
const ms = (args) => runNode(args, { home }).ms

/** Takes turns, so that a change in the machine's load falls on both. */
const compare = (name, rounds, measured, baseline, atMost) => {
  const pairs = Array.from({ length: rounds }, () => [measured(), baseline()])
  const [ours, theirs] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])))
  report(name, ours / theirs, { atMost, detail: `${ours.toFixed(0)} ms / ${theirs.toFixed(0)} ms` })
}

const [large, small] = [join(home, "large"), join(home, "small")]
const { files, bytes } = buildCorpus(large)
buildCorpus(small, bytes / 1e7 - 1)

const { added, empty, failed } = JSON.parse(runNode(archiveAnew(large), { home }).stdout)
if (added + empty !== files.length || failed > 0) throw new Error(`only ${added} of ${files.length} were archived`)
console.log(`${files.length} sessions, ${(bytes / 1e6).toFixed(0)} MB`)

// The cost depends on how many long sessions a query matches.
for (const query of [
  "why do the tests fail on the main branch",
  "why did git status break",
  "homebrew",
  "mermaid CI failure",
  "license",
]) {
  const searching = () => ms([bin, "search", query, "--store", latestStore()])
  compare(`search "${query}" / node -e 0`, 21, searching, () => ms(["-e", "0"]), 3)
}

const archiving = (folder) => () => ms(archiveAnew(folder))
const parsing = () => ms(["--input-type=module", "-e", onlyParse, large])
compare("archive process / readline and JSON.parse", 5, archiving(large), parsing, 1)
compare("archive of ten times the input / archive", 3, archiving(large), archiving(small), 12)
report("peak MB, archiving those sessions", peakMegabytes(archiveAnew(large), { home }), { atMost: 250 })
rmSync(large, { recursive: true })

for (const [name, file, build] of [
  ["peak MB, one 1 GB session with a 20 MB line", "session.jsonl", buildLongSession],
  ["peak MB, a 1 GB conversations.json", "conversations.json", buildChatExport],
]) {
  const path = join(home, file)
  build(path, 1000)
  report(name, peakMegabytes(archiveAnew(path), { home }), { atMost: 400 })
  rmSync(path)
}
