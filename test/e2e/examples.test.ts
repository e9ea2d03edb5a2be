import { execFileSync } from "node:child_process"
import { once } from "node:events"
import { chmodSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { beforeAll, expect, it, onTestFinished } from "vitest"
import { slow } from "../support/effort.ts"
import { root, sandbox } from "../support/sandbox.ts"
import { repository } from "./repository.ts"
import { save } from "./sessions.ts"

// Not the folder of `npm start`, which another test may be compiling into.
const built = "build/examples-tested"
const example = (name) => join(root, built, `${name}.js`)

beforeAll(() => {
  const args = ["-p", "docs/examples", "--outDir", built, "--tsBuildInfoFile", `${built}/.tsbuildinfo`]
  execFileSync(join(root, "node_modules/.bin/tsc"), args, { cwd: root, stdio: "inherit" })
})

/** What the translation example leaves: the files on main, the agents, and the lead's last commit. */
const translationTrial = () => {
  const box = sandbox()
  const { repo, git } = repository(box, { "English.txt": "hello\n", "languages.txt": "English\n" })
  const run = (env?) => {
    const { child, done } = box.startNode([example("translate"), repo, join(box.home, "memory.db")], { env })
    save(join(box.home, "pid"), `${child.pid}`)
    return done
  }
  const expectTheEnd = async (ended) => {
    expect(ended).toMatchObject({ code: 0 })
    const titles = ["Sum up", "Translate into French", "Translate into German", "Translate into Klingon"]
    expect(ended.stdout.trim().split("\n").sort()).toEqual(titles)
    expect(git("ls-files").trim().split("\n")).toEqual(["English.txt", "French.txt", "German.txt", "languages.txt"])
    expect(readFileSync(join(repo, "English.txt"), "utf8")).toBe("hello\n")
    expect(readFileSync(join(repo, "languages.txt"), "utf8")).toBe("English\nFrench\nGerman\n")
    expect([git("status", "--porcelain"), git("rev-list", "--count", "main")]).toEqual(["", "2\n"])
    const { agents } = await box.json(["agents", "--retired"], { cwd: repo })
    expect(agents.map(({ goal, retired }) => retired && goal).sort()).toEqual(titles)
    const ofLead = git("ls-tree", "-r", "--name-only", agents[0].commit, ".forkleaf/messages", ".forkleaf/summary")
    expect(ofLead).toBe(".forkleaf/summary/001.md\n")
  }
  return { home: box.home, run, expectTheEnd }
}

it("the translation lands two workers' work, rejects a third's, and finds everyone afterwards", slow, async () => {
  const { run, expectTheEnd } = translationTrial()
  const ended = await run()
  await expectTheEnd(ended)
  expect(await run()).toEqual(ended)
})

it("the translation ends the same after being killed again and again", slow, async () => {
  const { home, run, expectTheEnd } = translationTrial()
  const git = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim()
  // This git kills the example just after every ninth command that writes a commit or moves a ref.
  const killer = `#!/bin/sh
    "${git}" "$@"; code=$?
    case " $* " in *" update-ref "*|*" fast-import "*) echo >> "$HOME/count"; [ $(($(wc -l < "$HOME/count") % 9)) = 0 ] && kill -9 $(cat "$HOME/pid");; esac
    exit $code`
  save(join(home, "bin/git"), killer)
  chmodSync(join(home, "bin/git"), 0o755)
  const runs = [await run({ PATH: `${home}/bin:${process.env.PATH}` })]
  while (runs.at(-1)!.code === null) runs.push(await run({ PATH: `${home}/bin:${process.env.PATH}` }))
  expect(runs.length).toBeGreaterThan(2)
  await expectTheEnd(runs.at(-1))
})

it.each([
  ["yes", "My sub-agent says: Version 1.2 is out. [940 tokens]", ["RELEASES"]],
  ["Not on a Friday.", "It was not run. Not on a Friday. [940 tokens]", []],
])("the harness shows a family at work, and asks before it publishes: %s", slow, async (answer, end, files) => {
  const box = sandbox()
  const { repo } = repository(box, { "a.txt": "" })
  const { code, stdout } = await box.startNode([example("harness"), repo], { stdin: `${answer}\n` }).done
  expect([code, stdout.trim().slice(-end.length)]).toEqual([0, end])
  expect(stdout).toMatch(/hand this on.*\n> spawn .*\nThe tests pass.*\nAllow publish {"version":"1.2"}/)
  expect((await box.json(["agents"], { cwd: repo })).agents).toMatchObject([{ untransferred: files }])
})

it("the chat server recalls a tenant's other chats, and nobody else's", slow, async () => {
  const box = sandbox()
  const store = join(box.home, "chats.db")
  const { child, done } = box.startNode([example("chatServer"), store])
  onTestFinished(() => void child.kill())
  const { port } = JSON.parse((await once(child.stdout, "data")).toString())
  const send = async (path, body?) =>
    (await fetch(`http://127.0.0.1:${port}${path}`, body ? { method: "POST", body } : { method: "DELETE" })).text()

  await Promise.all([send("/ann/1", "My cat is called Miso."), send("/bob/1", "My cat is called Rex.")])
  for (const message of ["yes", "yes"]) await send("/ann/1", message)
  const ask = (chat) => Promise.all(["ann", "bob", "eve"].map((tenant) => send(`/${tenant}/${chat}`, "And my cat?")))
  expect(await ask(2)).toEqual([
    "You told me: My cat is called Miso.",
    "You told me: My cat is called Rex.",
    "I don't know.",
  ])
  expect(await send("/bob")).toBe("Erased.")
  expect((await ask(3)).slice(0, 2)).toEqual([expect.stringContaining("Miso"), "I don't know."])

  child.kill()
  expect(await done).toMatchObject({ code: 0, stderr: "" })
  const { turns } = await box.json(["show", "1", "--store", store, "--namespace", "ann"])
  expect(turns.map(({ content }) => content).join(" ")).toBe("My cat is called Miso. Noted. yes Noted. yes Noted.")
})

it("the sink passes its own tests", async () => {
  const { code, stdout } = await sandbox().startNode(["--test-reporter=tap", example("gitSink.test")]).done
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining("# pass 3") })
})

it("the sink works on real git, in front of a real memory", async () => {
  const box = sandbox()
  const { repo, git } = repository(box, { README: "" })
  const program = `
    import { Effect, Layer } from "effect"
    import { Archivist } from "forkleaf/archivist"
    import { GitRunner } from "forkleaf/git-layer"
    import { MemoryTree } from "forkleaf/memory-tree"
    import { gitSink } from "./${built}/gitSink.js"
    const sink = Layer.provide(gitSink(process.argv[1]), [MemoryTree.layerMemory(), GitRunner.layer])
    const archive = Archivist.use((archivist) => archivist.archiveToTree("s", [{ role: "user", content: "Hello" }]))
    console.log((await Effect.runPromise(Effect.provide(archive, Layer.provide(Archivist.layer, sink)))).chunkId)`
  const { stdout, stderr } = await box.startNode(["--input-type=module", "-e", program, repo], { cwd: root }).done
  expect(stderr).toBe("")
  expect(git("show", stdout.trim().replace("archivist:", "refs/leaves/"))).toBe("## user\nHello\n")
})
