import { expect, it } from "vitest"
import { write } from "../../packages/git-layer/test/support.ts"
import { slow } from "../support/effort.ts"
import { shop } from "./workers.ts"

const NOON = Date.UTC(2025, 2, 4, 12)
const HOUR = 3_600_000
const LINE = "export const rate = cached(() => taxTable())"

/** A repository whose commits are made at given hours, and a memory of the sessions in it. */
const project = () => {
  const box = shop({ "a.txt": "a\n" })
  const commit = (hours: number, message: string, files = {}) => {
    write(box.repo, files)
    box.git("add", "--all")
    box.git("commit", "-q", `--date=${new Date(NOON + hours * HOUR).toISOString()}`, "-m", message)
    return box.git("rev-parse", "HEAD")
  }
  const session = (sessionId: string, footprint: object, hours = 0) => {
    const said = ["Rename the cart", "Renamed.", "The tax table is slow", "I cached the tax table.", "commit", "Done."]
    const turns = said.map((content, at) => ({
      role: at % 2 === 0 ? "user" : "assistant",
      content,
      timestamp: new Date(NOON + hours * HOUR + at * 1000).toISOString(),
    }))
    const line = { sessionId, project: box.repo, turns, footprint: { cwd: box.repo, ...footprint } }
    return box.json(["archive", "-"], JSON.stringify(line))
  }
  const why = (target: string) => box.json(["why", target])
  const behind = async (target: string) => (await why(target)).sessions.map(({ sessionId }) => sessionId)
  return { ...box, commit, session, why, behind }
}

it("finds the session whose edits a person committed, through a rename and a change of spaces", async () => {
  const { commit, session, why, behind, git, forkleaf } = project()
  await session("edits", { files: ["src/tax.ts", "src/cart.ts"] })
  const made = commit(0.25, "Cache it", { "src/tax.ts": `// Rates\n${LINE}\n`, "src/cart.ts": "" })
  git("mv", "src/tax.ts", "src/vat é.ts")
  commit(29, "Rename")
  commit(30, "Indent", { "src/vat é.ts": `// Rates\n    ${LINE}\n` })

  git("config", "blame.ignoreRevsFile", ".git-blame-ignore-revs")
  const evidence = `It edited both files of the commit ${made.slice(0, 7)}, and spoke 15 minutes before that was made.`
  const passage = "user: The tax table is slow\nassistant: I cached the tax table."
  const sessions = [{ sessionId: "edits", title: "Rename the cart", basis: "edits", evidence, turn: 3, passage }]
  expect(await why("src/vat é.ts:2")).toEqual({ commit: made, subject: "Cache it", sessions })
  expect([await behind("HEAD~2"), await behind("src/vat é.ts"), await behind("HEAD")]).toEqual([
    ["edits"],
    ["edits"],
    [],
  ])
  expect((await forkleaf(["why", "src/vat é.ts:2:7"])).stdout).toMatch(
    /Cache it\n\nRename the cart\n.* It edited both[^]*show edits --turns 3-/,
  )
  expect((await forkleaf(["why", "HEAD"])).stdout).toContain("No archived session")
})

it("says so of a line that is not committed, and refuses what names nothing", slow, async () => {
  const { repo, session, why, forkleaf } = project()
  await session("lately", { files: ["a.txt"] }, (Date.now() - NOON) / HOUR + 1)
  write(repo, { "a.txt": "a\nb\n", "new.txt": "c\n" })
  expect(await why("a.txt:2")).toMatchObject({ commit: null, sessions: [{ sessionId: "lately" }] })
  expect(await why("new.txt:1")).toMatchObject({ commit: null, sessions: [] })
  expect((await forkleaf(["why", "a.txt:2"])).stdout).toMatch(/^That is not committed yet/)
  for (const [target, problem] of [
    ["a.txt:3", "lines 1 to 2"],
    ["a.txt:0", "lines 1 to 2"],
    ["--output=x", "no file and no commit"],
    ["abc1234", "no file and no commit"],
  ])
    expect(await forkleaf(["why", "--", target])).toMatchObject({ code: 2, stderr: expect.stringContaining(problem) })
})

it("follows a squash by its line, by its files, by its message, and a rebase by its subject", slow, async () => {
  const { commit, session, why, behind, git } = project()
  git("switch", "-qc", "feature")
  const first = commit(0, "Cache the tax table", { "tax.ts": `${LINE}\n` })
  const second = commit(1, "Round the cart's total", { "cart.ts": "export const total = Math.round(sum)\n" })
  await session("tax", {
    files: ["tax.ts"],
    commits: [first.slice(0, 7)],
    commands: ['git commit -m "Cache the tax table"'],
  })
  await session("cart", { files: ["cart.ts"], commits: [second.slice(0, 7)] }, 1)
  git("switch", "-q", "main")
  git("merge", "-q", "--squash", "feature")
  git("branch", "-qD", "feature")
  commit(100, "Faster checkout (#12)")
  expect([await behind("tax.ts:1"), await behind("cart.ts:1"), await behind("HEAD")]).toEqual([
    ["tax"],
    ["cart"],
    ["tax", "cart"],
  ])
  expect((await why("tax.ts:1")).sessions[0].evidence).toMatch(
    /^It made the commit \w{7}\. The commit \w{7} was made from that\.$/,
  )

  // As in a clone, which never had the branch.
  const amend = (message: string) => {
    git("commit", "-q", "--amend", "-m", message)
    git("reflog", "expire", "--expire=all", "--all")
  }
  amend("Faster checkout (#12)")
  expect(await behind("tax.ts:1")).toEqual([])
  amend("Faster checkout (#12)\n\n* Cache the tax table\n\n* Round it")
  expect(await behind("tax.ts:1")).toEqual(["tax"])
  amend(`Squashed commit of the following:\n\ncommit ${second}\nAuthor: A <a@example.com>`)
  expect(await behind("cart.ts:1")).toEqual(["cart"])
  amend("Cache the tax table")
  expect((await why("HEAD")).sessions).toMatchObject([{ sessionId: "tax", basis: "subject" }])
  git("gc", "-q", "--prune=now")
  expect(await behind(first.slice(0, 9))).toEqual(["tax"])
})

it("finds forkleaf's own agents: live, retired and a parent's child, but not forgotten", slow, async () => {
  const { json, why, behind, git } = project()
  const lead = await json(["start", "--goal", "Speed up the shop", "--name", "lead"])
  const script = `echo '${LINE}' > tax.ts; echo Cached it.`
  const { id } = await json(["run", "--new", "Cache the tax table", "--parent", "lead", "--", "sh", "-c", script])
  const { commit } = await json(["transfer", id])
  await json(["transfer", "lead"])
  expect((await why("tax.ts:1")).sessions).toMatchObject([
    { sessionId: id, title: "Cache the tax table", evidence: expect.stringContaining("live") },
    { sessionId: lead.id },
  ])

  await json(["retire", "lead", "--recursive"])
  expect((await json(["show", id])).footprint).toEqual({ files: ["tax.ts"], commands: [], commits: [commit] })
  expect((await json(["list", "--commit", git("rev-parse", "HEAD")])).sessions).toMatchObject([{ sessionId: lead.id }])
  expect(await behind("tax.ts:1")).toEqual([id, lead.id])
  await json(["forget", id])
  expect(await behind("tax.ts:1")).toEqual([lead.id])
})
