// Agents work and transfer while a person does to `main` and `release` what people do. Everyone has files of their
// own and lines of their own in one shared file, so the right result of each transfer is known without a merge.
import { rmSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import * as Arbitrary from "effect/Arbitrary"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { atLeast } from "../../../test/support/effort.ts"
import { agentsOf, read, repository, write } from "./support.ts"

const OWNERS = ["person", "agent0", "agent1", "agent2", "agent3"]
const ofAgents = [
  "edit",
  "edit",
  "deliver",
  "deliver",
  "deliver",
  "undo",
  "transfer",
  "transfer",
  "update",
  "remove",
] as const
const ofPerson = ["commit", "reword", "amend", "squash", "revert", "pick", "drop", "pause"] as const
const kinds = [...ofAgents, ...ofPerson]

const upTo = (maximum: number) => Arbitrary.schema(Schema.Literals(Array.from({ length: maximum + 1 }, (_, n) => n)))
const step = Arbitrary.all([upTo(kinds.length - 1), upTo(11), upTo(11)])

const sharedFile = OWNERS.flatMap((owner) => [0, 1].map((n) => `${owner}/line${n}=0\n${owner}${n}a\n${owner}${n}b\n`))

type Holdings = Record<string, string>

const play = async (steps: ReadonlyArray<readonly [number, number, number]>) => {
  const box = repository({ shared: sharedFile.join(""), ...Object.fromEntries(OWNERS.map((one) => [`${one}/0`, ""])) })
  const { git, repo } = box
  const agents = await agentsOf(box)
  const first = git("rev-parse", "main")
  git("branch", "release")
  box.commit(repo, { "person/feature": "on main only", shared: read(repo, "shared").replace("=0", "=feature") })

  /** Every file, and every line of the shared one, by a name that starts with its owner's. */
  const holdings = (ref: string): Holdings => {
    const files = git("ls-tree", "-r", ref, ...OWNERS)
      .split("\n")
      .filter(Boolean)
    const lines = git("show", `${ref}:shared`)
      .split("\n")
      .filter((line) => line.includes("="))
    return Object.fromEntries([...files.map((one) => one.split("\t").reverse()), ...lines.map((one) => one.split("="))])
  }
  const only = (all: Holdings, isWanted: (name: string) => boolean) =>
    Object.fromEntries(Object.entries(all).filter(([name]) => isWanted(name)))

  const change = (dir: string, owner: string, pick: number, word: string) => {
    const line = `${owner}/line${pick % 2}=`
    if (pick < 6) write(dir, { shared: read(dir, "shared").replace(new RegExp(`${line}.*`), line + word) })
    else if (pick < 10) write(dir, { [`${owner}/${pick % 2}`]: word })
    else rmSync(join(dir, `${owner}/${pick % 2}`), { force: true })
  }

  let born = 1
  const alive: Array<{ id: string; branch: string; commit: string; worktree: string | null; owner: string }> = []
  const hire = async (from: string) => {
    if (born < OWNERS.length) alive.push({ ...(await agents.start({ goal: "g", from })), owner: OWNERS[born++]! })
  }
  await hire("main")
  await hire("release")

  /** Gives whether it went through. If not, it must have changed nothing, and said why. */
  const attempt = async (operation: () => Promise<unknown>) => {
    const before = git("for-each-ref")
    const error = await operation().then(
      () => undefined,
      (failure) => failure,
    )
    if (error === undefined) return true
    expect(["TransferConflict", "InvalidRequest", "RemoveRefused"]).toContain(error._tag)
    expect([git("for-each-ref"), error.message]).toEqual([before, expect.stringMatching(/\w+ \w+/)])
    return false
  }

  const transfer = async (agent: (typeof alive)[number], into: string, afterwards = () => {}) => {
    const before = holdings(into)
    const hasLanded = await attempt(() => agents.transfer(agent.id, { into, again: true }))
    afterwards()
    if (!hasLanded) return
    const isOwn = (name: string) => name.startsWith(agent.owner)
    const expected = { ...only(before, (name) => !isOwn(name)), ...only(holdings(agent.branch), isOwn) }
    expect(holdings(into)).toEqual(expected)
  }

  /** A person gives up on whatever conflicts. */
  const tryGit = (...args: Array<string>) => {
    try {
      git(...args)
    } catch {
      for (const undo of [
        ["rebase", "--abort"],
        ["reset", "--hard"],
      ])
        try {
          git(...undo)
        } catch {}
    }
  }

  for (const [index, [kindAt, who, pick]] of steps.entries()) {
    const [kind, word, agent] = [kinds[kindAt]!, `w${index}`, alive[who % alive.length]]
    const [branch, other] = who < 8 ? ["main", "release"] : ["release", "main"]
    git("switch", "-q", branch)
    const commitsOf = (name: string) => git("rev-list", `${first}..${name}`).split("\n").filter(Boolean)
    const commits = commitsOf(branch)
    const recent = (among: Array<string>) => among[pick % Math.min(among.length, 3)] ?? "none"
    const message = pick % 2 === 0 ? ["-m", word] : ["--no-edit"]
    if (agent === undefined) break

    const actions = {
      edit: () => {
        change(agent.worktree!, agent.owner, pick, word)
        return agents.edit(agent, {})
      },
      deliver: async () => {
        await actions.edit()
        await transfer(agent, branch)
      },
      undo: () => {
        change(agent.worktree!, agent.owner, pick % 6, "0")
        return agents.edit(agent, {})
      },
      transfer: () => transfer(agent, pick < 9 ? "main" : "release"),
      update: async () => {
        const isOwn = (name: string) => name.startsWith(agent.owner)
        const before = only(holdings(agent.branch), isOwn)
        const { conflicts } = await agents.update(agent.id, { from: branch })
        if (conflicts.length > 0) box.gitIn(agent.worktree, "reset", "-q", "--hard", "HEAD~")
        expect(only(holdings(agent.branch), isOwn)).toEqual(before)
      },
      remove: async () => {
        const own = (ref: string) => only(holdings(ref), (name) => name.startsWith(agent.owner))
        const work = own(agent.branch)
        if (!(await attempt(() => agents.remove(agent.id)))) return
        expect([own("main"), own("release")]).toContainEqual(work)
        alive.splice(alive.indexOf(agent), 1)
        await hire(branch)
      },
      commit: () => {
        change(repo, "person", pick, word)
        box.commit(repo)
      },
      reword: () => commits.length > 0 && git("commit", "--amend", "--allow-empty", "-m", word),
      amend: () => {
        if (commits.length === 0) return
        change(repo, "person", pick, word)
        git("add", "-A")
        git("commit", "--amend", "--allow-empty", ...message)
      },
      squash: () => {
        if (commits.length < 2) return
        git("reset", "--soft", "HEAD~")
        git("commit", "--amend", "--allow-empty", ...message)
      },
      revert: () => tryGit("revert", "--no-edit", recent(commits)),
      pick: () => tryGit("cherry-pick", recent(commitsOf(other))),
      drop: () => tryGit("rebase", "--onto", `${recent(commits)}~`, recent(commits)),
      pause: async () => {
        git("-c", "sequence.editor=echo break >", "rebase", "-i", "HEAD")
        await transfer(agent, branch, () => git("rebase", "--abort"))
      },
    }
    await actions[kind]()
  }
  for (const agent of alive) await transfer(agent, "main")
}

it.live.prop(
  "whatever a person does to the history, a transfer brings the agent's work and only that, or refuses",
  [Arbitrary.array(step, { minLength: 30, maxLength: 36 })],
  ([steps]) => Effect.promise(() => play(steps)),
  { arbitrary: { runs: atLeast(2), maxShrinks: 10 } },
)
