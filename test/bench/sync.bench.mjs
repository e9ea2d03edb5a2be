// `sync` with nothing to do, and `hook` on a long session, each beside one `forkleaf search` of the same memory.
import { randomUUID } from "node:crypto"
import { appendFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { buildOpencodeDatabase } from "./opencode.mjs"
import { bin, dataDir, median, report, runNode, scratch } from "./support.mjs"

const samples = dataDir("transcripts/claude-code")
const home = scratch()
const forkleaf = (args, input) => runNode([bin, ...args], { home, input })

const records = readdirSync(samples)
  .filter((name) => name.endsWith(".jsonl"))
  .flatMap((name) => readFileSync(join(samples, name), "utf8").split("\n"))
  .flatMap((line) => {
    try {
      return [JSON.parse(line)]
    } catch {
      return [] // Some samples are damaged on purpose.
    }
  })
  .filter((record) => record?.uuid && !record.isSidechain)

let cursor = 0

/** Real records, renumbered into one chain, until there are `bytes` of them. */
const chain = (sessionId, bytes) => {
  let text = ""
  for (let parentUuid = null, uuid; text.length < bytes; parentUuid = uuid) {
    uuid = randomUUID()
    text += `${JSON.stringify({ ...records[cursor++ % records.length], sessionId, cwd: home, uuid, parentUuid })}\n`
  }
  return text
}

const writeSession = (project, bytes) => {
  const [folder, id] = [join(home, ".claude/projects", `-project-${project}`), randomUUID()]
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, `${id}.jsonl`), chain(id, bytes))
  return { id, path: join(folder, `${id}.jsonl`) }
}

/** Alternates with the search, so that both meet the same load. */
const besideSearch = (name, atMost, action) => {
  const runs = Array.from({ length: 9 }, () => [action().ms, forkleaf(["search", "why does the test fail"]).ms])
  const [ours, search] = [0, 1].map((side) => median(runs.map((run) => run[side])))
  report(`${name} / search`, ours / search, { atMost, detail: `${ours.toFixed(0)} ms / ${search.toFixed(0)} ms` })
}

const hook = ({ path }) => forkleaf(["hook"], JSON.stringify({ hook_event_name: "Stop", transcript_path: path }))

for (let file = 0; file < 2000; file++) writeSession(file % 40, 15_000)
const opencode = buildOpencodeDatabase(join(home, ".local/share/opencode/opencode.db"), { megabytes: 1000, cwd: home })
const { added } = JSON.parse(forkleaf(["sync", "--json"]).stdout)
console.log(`${added} sessions, of which ${opencode.sessions} are in the database`)
const { unchangedFiles } = JSON.parse(forkleaf(["sync", "--json"]).stdout)
if (unchangedFiles !== 2001) throw new Error(`only ${unchangedFiles} files were left unread`)

besideSearch("sync of 2,000 files and a 1 GB database, unchanged", 2, () => forkleaf(["sync"]))
besideSearch("sync of one changed session in that database", undefined, () => {
  opencode.addExchange()
  const run = forkleaf(["sync", "--json"])
  const { updated, unchanged } = JSON.parse(run.stdout)
  if (updated !== 1 || unchanged > 0) throw new Error(`${updated + unchanged} sessions were read`)
  return run
})
if (process.platform === "linux") {
  opencode.addExchange()
  const probe =
    "import fs from 'node:fs'; process.on('exit', () => console.error(fs.readFileSync('/proc/self/io', 'utf8')))"
  const { stderr } = runNode(["--import", `data:text/javascript,${probe}`, bin, "sync"], { home })
  report("MB that such a sync reads, from all files", Number(/rchar: (\d+)/.exec(stderr)[1]) / 1e6)
}
besideSearch("hook on a new 4 MB session", 3, () => hook(writeSession(0, 4e6)))

const growing = writeSession(0, 4e6)
hook(growing)
besideSearch("hook on a 4 MB session that grew", 3, () => {
  appendFileSync(growing.path, chain(growing.id, 50_000))
  return hook(growing)
})
