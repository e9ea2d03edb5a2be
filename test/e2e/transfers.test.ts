import { execFileSync, spawnSync } from "node:child_process"
import { chmodSync, cpSync, readFileSync, rmSync } from "node:fs"
import { delimiter, join } from "node:path"
import { describe, expect, it } from "vitest"
import { family, read, say, write } from "../../packages/git-layer/test/support.ts"
import { slow } from "../support/effort.ts"
import { bin } from "../support/sandbox.ts"

describe("the commands in a refusal work as they are printed, from another folder too", () => {
  const refusing = async (files?: Record<string, string>) => {
    const box = await family(files)
    /** The commands that a refused transfer prints, each ready to be run by a shell. */
    const advice = async (...flags: Array<string>) => {
      const args = ["--repo", box.repo, "transfer", "root", "--into", "main", ...flags]
      const { code, stderr } = await box.forkleaf(args)
      expect(code).toBe(1)
      return (stderr.match(/^ {2}forkleaf .*/gm) ?? []).map((line) => () => {
        const script = `forkleaf() { "$0" "${bin}" "$@"; }; ${line}`
        execFileSync("sh", ["-c", script, process.execPath], { cwd: box.home, env: box.env, stdio: "pipe" })
      })
    }
    return { ...box, advice }
  }

  it("for work that was taken out", slow, async () => {
    const { agents, root, git, tree, advice } = await refusing()
    await agents.edit(root, { "cache.js": "" })
    await agents.transfer(root.id, { into: "main" })
    git("revert", "--no-edit", "HEAD")
    await agents.edit(root, { "more.js": "" })
    const [again, onlyNew] = await advice("--message", "It's $(here)")
    again!()
    expect([tree("main"), git("log", "-1", "--format=%s")]).toEqual([["a.txt", "cache.js", "more.js"], "It's $(here)"])
    git("reset", "--hard", "HEAD~")
    onlyNew!()
    expect(tree("main")).toEqual(["a.txt", "more.js"])
  })

  it("for a conflict, with markers and without", slow, async () => {
    const { agents, root, commit, repo, advice } = await refusing({ "a.txt": "", "my logo": "\0" })
    await agents.edit(root, { "a.txt": "agent\n", "my logo": "\0agent" })
    commit(repo, { "a.txt": "person\n", "my logo": "\0person" })
    const [update] = await advice()
    update!()
    commit(root.worktree, { "a.txt": "agreed\n" })
    const [settled] = await advice()
    settled!()
    expect([read(repo, "a.txt"), read(repo, "my logo")]).toEqual(["agreed\n", "\0agent"])
  })
})

it(
  "killed as each git that writes starts or ends, a step, a transfer and a rescue end the same when run again",
  slow,
  async () => {
    const { agents, root, repo, home, env, git, tree, status, forkleaf } = await family({ ".gitignore": "notes\n" })
    write(root.worktree, { "b.txt": "work", notes: "precious" })
    const real = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim()
    const tick = `n=$(($(cat "$HOME/count") - 1)); echo $n > "$HOME/count"; [ $n = 0 ] && kill -9 $PPID && exit 1`
    const writes = `case " $* " in *" update-ref "*|*" read-tree -m -u "[0-9a-f]*) ;; *) exec ${real} "$@";; esac`
    write(home, { "shim/git": `#!/bin/sh\n${writes}\n${tick}\n${real} "$@" || exit\n${tick}\nexit 0\n` })
    chmodSync(join(home, "shim/git"), 0o755)
    const folders = ["repo", "repo.agents"]

    const eachKill = async (args: Array<string>, check: () => Promise<void> | void) => {
      for (const name of folders) cpSync(join(home, name), join(home, "saved", name), { recursive: true })
      for (let count = 1; ; count++) {
        for (const name of folders) {
          rmSync(join(home, name), { recursive: true, force: true })
          cpSync(join(home, "saved", name), join(home, name), { recursive: true })
        }
        write(home, { count: `${count}` })
        const options = { cwd: repo, input: "go", env: { ...env, PATH: join(home, "shim") + delimiter + env.PATH } }
        const { signal } = spawnSync(process.execPath, [bin, ...args], options)
        if (signal !== null) await forkleaf(args, { cwd: repo, stdin: "go" })
        await check()
        if (signal === null) return rmSync(join(home, "saved"), { recursive: true })
        expect(count).toBeLessThan(9)
      }
    }

    await eachKill(["append", "root", "--all"], () => {
      const namedWork = git("log", "--first-parent", "--format=%P", "--grep=^transcript 002", root.record).split(" ")[1]
      expect([namedWork, tree(root.branch)]).toEqual([git("rev-parse", root.branch), [".gitignore", "b.txt"]])
    })
    await eachKill(["transfer", "root", "--into", "main"], () => {
      const sent = git("for-each-ref", "--format=%(refname)", "refs/forkleaf/sent")
      expect([read(repo, "b.txt"), status(repo), git("rev-list", "--count", "main")]).toEqual(["work", "", "2"])
      expect(sent).toBe(`refs/forkleaf/sent/000001-${git("rev-parse", "main")}`)
    })
    await eachKill(["retire", "root"], async () => {
      await agents.append((await agents.start({ goal: "g", worktree: false })).id, say("any write"))
      expect(readFileSync(join(repo, ".git/forkleaf/rescued", root.id, "notes"), "utf8")).toBe("precious")
      expect([(await agents.get(root.id)).retired, git("worktree", "list").split("\n").length]).toEqual([true, 1])
    })
  },
)
