import { readFileSync } from "node:fs"
// Redaction must be linear in the text, and cheap beside secretlint's recommended preset.
import { lintSource } from "@secretlint/core"
import { creator } from "@secretlint/secretlint-rule-preset-recommend"
import { redactSecrets } from "forkleaf/archivist"
import { median, report, time } from "./support.mjs"

const medianTime = async (action) => {
  const times = []
  for (let run = 0; run < 3; run++) times.push(await time(action))
  return median(times)
}
const redact = (texts) => redactSecrets(texts.map((content) => ({ role: "user", content })))
const fill = (unit, length) => `${Buffer.alloc(length, unit).toString()} @`

// Prose, code, paths and URLs, as in a coding session.
const prose = readFileSync(new URL("../../node_modules/effect/AGENTS.md", import.meta.url), "utf8")

const nearMisses = [
  ["a", "1", " ", "eyJ-", "://a:", "AKIA", "-----BEGIN PRIVATE KEY-----\n"],
  [
    "key",
    "token=",
    "key:a.",
    'password="',
    "password=\\",
    "secret=$A,",
    "password=a1b2c3 ",
    "<key>",
    "key: a ",
    "\npassword: a b c1",
  ],
  ["Cookie: a=", "Authorization: A ", "curl -u ", " -u a:", "mysql -p", "mysql \\\n", " -p "],
  ["пароль ", "密码", "senha: a "],
  // Replacing one of these can make a secret of the one before it.
  ["DB_PASS://$&*", `tokenpassphrase: "'`],
].flat()
for (const unit of [prose, ...nearMisses]) {
  const [small, large] = [fill(unit, 1e5), fill(unit, 1e6)]
  const smallMs = (await medianTime(() => redact(Array(10).fill(small)))) / 10
  const largeMs = await medianTime(() => redact([large]))
  const name = unit === prose ? "prose" : JSON.stringify(unit)
  report(`1 MB / 0.1 MB of ${name}`, largeMs / smallMs, { atMost: 20, detail: `${largeMs.toFixed(0)} ms` })
}

const turns = fill(prose, 1e6).match(/[^]{1,300}/g)
const options = { config: { rules: [{ id: "preset", rule: creator }] } }
const lint = (content) => lintSource({ source: { content, filePath: "chat.txt", contentType: "text" }, options })
const ours = await medianTime(() => redact(turns))
const baselines = {
  "turn by turn": async () => {
    for (const turn of turns) await lint(turn)
  },
  "on the joined text": () => lint(turns.join("\n")),
}
for (const [name, action] of Object.entries(baselines)) {
  const theirs = await medianTime(action)
  report(`1 MB of turns: ours / secretlint ${name}`, ours / theirs, {
    detail: `${ours.toFixed(0)} ms / ${theirs.toFixed(0)} ms`,
  })
}

// secretlint's profiler would now spend minutes pairing up the marks that those calls left.
process.exit()
