import { execFileSync, spawnSync } from "node:child_process"
import { chmodSync, mkdirSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { slow } from "../support/effort.ts"
import { bin, sandbox } from "../support/sandbox.ts"
import { save, turnsLine } from "./sessions.ts"

const uuid = "3f2a9c1e-0000-4000-8000-000000000001"
const shop = "https://example.com/acme/shop"
const hostile = `it's "$(touch owned)" \`x\` \u001b[2J\u009b\u202e\nend`

const withMemory = async (details = {}) => {
  const box = sandbox()
  const footprint = { files: ["src/tax.ts"], commands: ["npm test"], commits: ["4be1f09"], cwd: "/work/shop" }
  const tax = { project: shop, source: "claude-code", timestamp: "2025-03-04T12:00:00Z", footprint, ...details }
  const stdin =
    turnsLine(uuid, ["Round the tax once", "Rounded. Type hunter2 as the password."], tax) +
    turnsLine("post", ["Draft a post on plums"], { project: "/home/blog", timestamp: "2025-03-09T12:00:00Z" })
  await box.json(["archive", "-"], { stdin })
  const text = async (...args: Array<string>) => {
    const { stdout, stderr } = await box.forkleaf(args)
    return stdout + stderr
  }
  return { ...box, text }
}

it("list, show, stats, brief and search answer by short names", async () => {
  const { text, json } = await withMemory()
  const [listing, shown, stats, brief, unknown, mended] = await Promise.all([
    text("list", "--file", "tax.ts", "--commit", "4be1", "--project", "shop"),
    text("show", "3f2a", "--grep", "TAX"),
    json(["stats"]),
    json(["brief", "--project", "shop"]),
    text("search", "tax", "--project", "farm"),
    json(["search", "pasword", "--source", "claude-code"]),
  ])
  expect(listing).toBe(`2025-03-04  Round the tax once  2 turns  ${uuid}\n`)
  expect(shown).toBe(`${listing}\nFiles edited\n  src/tax.ts\n\n## user (turn 1)\nRound the tax once\n`)
  expect(stats).toMatchObject({ sessions: 2, projects: [{ project: "/home/blog" }, { project: shop, sessions: 1 }] })
  expect(brief.text).toContain("> 2025-03-04 Round the tax once")
  expect(unknown).toContain(`"/home/blog", "${shop}"`)
  expect(mended).toMatchObject({ corrected: "password", hits: [{ sessionId: uuid }] })
})

it("redact, exclude and forget say what they did, and forget takes no start of an id", slow, async () => {
  const { text, json, forkleaf } = await withMemory()
  expect(await json(["redact"], { stdin: "\ufeffhunter2\r\n" })).toMatchObject({ sessionIds: [uuid], erased: true })
  expect(await forkleaf(["redact"], { stdin: "\n" })).toMatchObject({ code: 2 })
  expect(await text("forget", "3f2a")).toMatch(new RegExp(`^Nothing was erased.*\\n  ${uuid}\\n$`))
  expect(await text("exclude", "shop")).toContain(`forkleaf forget --project ${shop}`)
  expect(await json(["forget", "--project", "shop", "--dry-run"])).toEqual({ sessionIds: [uuid], erased: false })
  expect(await json(["forget", "--project", "shop"])).toEqual({ sessionIds: [uuid], erased: true })
  expect(await forkleaf(["forget", "--project", "shop"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("/home/blog"),
  })
  expect(await json(["exclude", "shop", "--undo"])).toEqual({ excluded: [] })
})

it.skipIf(process.platform === "win32")(
  "stored text stays text in every output, and in what resume prints",
  async () => {
    const cwd = join(sandbox().home, hostile)
    mkdirSync(cwd)
    const footprint = { files: [hostile], commands: [hostile], commits: [hostile], branch: hostile, cwd }
    const { text, home, env } = await withMemory({ title: hostile, project: hostile, footprint })
    const commands = [
      ["resume", uuid],
      ["list"],
      ["show", uuid],
      ["stats"],
      ["search", "touch owned"],
      ["brief", "--project", hostile],
    ]
    const outputs = await Promise.all(commands.map((args) => text(...args)))
    for (const output of outputs) expect(output).toMatch(/^(?=[^]*owned)(?:\n|[^\p{Cc}\u202e])+$/u)

    chmodSync(save(join(home, "bin/claude"), `#!/bin/sh\nprintf '%s|' "$PWD" "$@"`), 0o755)
    const options = { env: { PATH: `${home}/bin:${env.PATH}` }, cwd: home, encoding: "utf8" } as const
    expect(execFileSync("sh", ["-c", outputs[0]!], options)).toBe(`${cwd}|--resume|${uuid}|`)
  },
)

it("on a terminal, lines fit its width", slow, async () => {
  const { env, json } = await withMemory({ title: "北京开会 🚀 and a long title ".repeat(9) })
  await json(["archive", "-"], {
    stdin: turnsLine("long", ["Plums and tax, and more. ".repeat(30)], { project: shop }),
  })
  await json(["seal", "--force"])
  const terminal = `data:text/javascript,import { Stats } from "node:fs";
    Object.assign(process.stdout, { isTTY: true, columns: 60, hasColors: () => false });
    Stats.prototype.isCharacterDevice = () => true`
  for (const args of [["list"], ["tree"], ["search", "tax"], ["stats"]]) {
    const { stdout } = spawnSync(process.execPath, ["--import", terminal, bin, ...args], { env, encoding: "utf8" })
    const widths = stdout.split("\n").map((line) => line.replace(/[北京开会]/g, "xx").length)
    expect([args, widths.length > 3, widths.filter((width) => width > 60)]).toEqual([args, true, []])
  }
})
