import { expect, it } from "vitest"
import { projectLabels } from "../../packages/cli/src/memory/render.ts"
import { slow } from "../support/effort.ts"
import { sandbox } from "../support/sandbox.ts"
import { turnsLine } from "./sessions.ts"

it("an empty memory says how to fill it, and a list says when it is cut and tells projects apart", slow, async () => {
  const { forkleaf, json } = sandbox()
  for (const command of [["search", "plums"], ["list"], ["stats"]]) {
    const { stdout, stderr } = await forkleaf(command)
    expect(stdout + stderr).toContain("forkleaf sync")
  }

  const projects = ["/home/blog", "https://example.com/acme/api", "https://example.com/globex/api"]
  const sessions = projects.map((project, at) =>
    turnsLine(`s${at}`, ["Plums"], { project, timestamp: `2025-03-0${at + 1}T12:00:00Z` }),
  )
  await json(["archive", "-"], { stdin: sessions.join("") })
  expect(await forkleaf(["list", "--limit", "2"])).toMatchObject({
    stdout: expect.stringMatching(/ globex\/api .*\n.* acme\/api .*\n$/),
    stderr: expect.stringContaining("--limit"),
  })
  expect(await json(["list", "--limit", "2"])).toMatchObject({ sessions: { length: 2 }, more: true })
  expect(await json(["list", "--limit", "3"])).toMatchObject({ sessions: { length: 3 }, more: false })
  expect((await forkleaf(["search", "pears"])).stderr).toBe("Nothing matches.\n")
})

it("a project's label is the shortest end that no other project has", () => {
  const labels = {
    "/home/blog": "blog",
    "https://one.example/acme/api": "one.example/acme/api",
    "https://two.example/acme/api": "two.example/acme/api",
    "C:\\work\\api": "work/api",
    api: "api",
  }
  expect(Object.fromEntries(projectLabels([...Object.keys(labels), "api", undefined]))).toEqual(labels)
})
