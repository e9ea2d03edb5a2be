// Two agents and a person change the same files, with the git habits that people and workers really have. Every change
// sets one slot: a line with room around it, a file's name, or a whole small file. So a model that knows what the agent
// and main last agreed on knows, slot by slot, what each transfer and update must give.
import { readdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { isDeepStrictEqual } from "node:util"
import { expect, it } from "@effect/vitest"
import * as Arbitrary from "effect/Arbitrary"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Dispatched } from "forkleaf/git-layer"
import { atLeast } from "../../../test/support/effort.ts"
import { agentsOf, read, repository, write } from "./support.ts"

/** An empty small file does not exist. */
type Slots = Readonly<Record<string, string>>

const LINES = ["line0", "line1", "line2", "line3", "line4", "line5"]
const SMALL = ["small0", "small1", "small2"]
const FIRST: Slots = {
  ...Object.fromEntries(LINES.map((slot) => [slot, "0"])),
  name: "page",
  small0: "0",
  small1: "",
  small2: "",
}

const filesOf = (slots: Slots) => ({
  [`${slots.name}.txt`]: LINES.map(
    (slot) => `above ${slot}, at length\n${slot}=${slots[slot]}\nbelow ${slot}, at length\n`,
  ).join(""),
  ...Object.fromEntries(SMALL.filter((slot) => slots[slot]).map((slot) => [`${slot}.txt`, `${slots[slot]}\n`])),
})

const filesIn = (dir: string) =>
  Object.fromEntries(readdirSync(dir).flatMap((name) => (name.endsWith(".txt") ? [[name, read(dir, name)]] : [])))

const differing = (a: Slots, b: Slots) => Object.keys(a).filter((slot) => a[slot] !== b[slot])

const pick = (slots: Slots, names: Array<string>) => Object.fromEntries(names.map((slot) => [slot, slots[slot]!]))

const merged = (base: Slots, main: Slots, agent: Slots) => ({
  slots: { ...main, ...pick(agent, differing(base, agent)) },
  clashes: differing(base, agent).filter((slot) => main[slot] !== base[slot] && main[slot] !== agent[slot]),
})

interface Worker extends Dispatched {
  readonly worktree: string
  slots: Slots
  /** What it and main last agreed on, without what main has since reverted or dropped. That is in `out`. */
  agreed: Slots
  out: Slots
  /** Dropped work comes again unasked, whatever the answer about other work is. */
  isOutByRevert?: boolean
  /** Its slots before its last commit, if that is an edit of its own. */
  previous: Slots | undefined
  /** It has amended or dropped a commit since its last transfer. Only its own transfer takes back what that sent. */
  hasRewritten?: boolean
}

const ofAgents = [
  "edit",
  "edit",
  "edit",
  "undo",
  "transfer",
  "transfer",
  "transfer",
  "request",
  "update",
  "child",
] as const
const ofWorkers = ["merge", "rebase", "amend", "reset", "move"] as const
const ofPerson = ["commit", "correct", "reword", "squash", "upstream", "revert", "drop", "rename"] as const
const kinds = [...ofAgents, ...ofWorkers, ...ofPerson]

const play = async (steps: ReadonlyArray<readonly [number, number, number]>) => {
  const box = repository(filesOf(FIRST))
  const { git, gitIn, repo } = box
  const agents = await agentsOf(box)
  const hire = async () => {
    const { worktree, ...agent } = await agents.start({ goal: "g" })
    return { ...agent, worktree: worktree!, slots: FIRST, agreed: FIRST, out: {}, previous: undefined } as Worker
  }
  const team = [await hire(), await hire()]
  let main = FIRST
  /** The transfer at main's tip, and how many of main's commits no worker has merged. */
  let newest: { agent: Worker; main: Slots; base: Slots; slots: Array<string> } | undefined
  let unshared = 0

  const save = (dir: string, slots: Slots, ...flags: Array<string>) => {
    for (const name of Object.keys(filesIn(dir))) rmSync(join(dir, name))
    write(dir, filesOf(slots))
    gitIn(dir, "add", "-A")
    gitIn(dir, "commit", "--allow-empty", ...(flags.length > 0 ? flags : ["-m", "Change"]))
  }

  const isTransfer = (commit: string) => git("log", "-1", "--format=%an", commit) === "forkleaf"
  const slotsOf = (commit: string): Array<string> =>
    git("show", "-U0", "--format=", commit).match(/line\d(?==)|small\d|^rename/gm) ?? []

  const send = async (agent: Worker, isAgain: boolean, options: object, finish = () => {}) => {
    const attempt = (answer = {}) =>
      agents.transfer(agent.id, { ...options, ...answer }).then(
        ({ commit }) => ({ commit, _tag: "Sent" }),
        ({ _tag }) => ({ commit: null, _tag }),
      )
    let [outcome, base] = [await attempt(), agent.agreed]
    if (outcome._tag === "WorkTakenOut") {
      expect(filesIn(repo), "a refusal changes nothing").toEqual(filesOf(main))
      const hasOut = agent.isOutByRevert && Object.keys(agent.out).length > 0
      outcome = await attempt(isAgain && hasOut ? { again: true } : { onlyNew: true })
      if (!isAgain && hasOut) base = { ...base, ...agent.out }
    }
    const { slots, clashes } = merged(base, main, agent.slots)
    expect(outcome._tag === "Sent", `${outcome._tag}, where ${clashes.length} slots clash`).toBe(clashes.length === 0)
    if (clashes.length > 0) return expect(filesIn(repo)).toEqual(filesOf(main))
    if (outcome.commit !== null) finish()
    expect(filesIn(repo)).toEqual(filesOf(slots))
    const changed = differing(main, slots)
    if (changed.length > 0) [newest, unshared] = [{ agent, main, base, slots: changed }, unshared + 1]
    ;[main, agent.agreed, agent.out, agent.hasRewritten] = [slots, agent.slots, {}, false]
  }

  for (const [index, [kindAt, who, choice]] of steps.entries()) {
    const [agent, word] = [team[who]!, `w${index}`]
    const slot = [...LINES.slice(2 * who, 2 * who + 4), SMALL[who]!, SMALL[2]!][choice % 6]!
    const value = slot.startsWith("small") && choice >= 6 && agent.slots[slot] ? "" : word
    const hasOut = Object.keys(agent.out).length > 0
    const isNameFree = team.every(
      (one) => one.slots.name === main.name && one.agreed.name === main.name && !one.out.name,
    )

    const change = (changed: Slots, ...flags: Array<string>) => {
      if (flags.length === 0) agent.previous = agent.slots
      else agent.hasRewritten = true
      agent.slots = { ...agent.slots, ...changed }
      save(agent.worktree, agent.slots, ...flags)
    }
    /** Plain git knows nothing of transfers. Where it gets the merge wrong, the worker gives up. */
    const withGit = (command: string) => {
      const { slots, clashes } = merged(agent.agreed, main, agent.slots)
      if (clashes.length > 0 || hasOut) return
      const tip = gitIn(agent.worktree, "rev-parse", "HEAD")
      try {
        gitIn(agent.worktree, command, "main")
      } catch {
        return gitIn(agent.worktree, command, "--abort")
      }
      if (!isDeepStrictEqual(filesIn(agent.worktree), filesOf(slots)))
        return gitIn(agent.worktree, "reset", "--hard", tip)
      Object.assign(agent, { slots, agreed: main, previous: undefined })
      ;[newest, unshared] = [undefined, 0]
    }
    const onMain = (changed: Slots, ...flags: Array<string>) => {
      main = { ...main, ...changed }
      save(repo, main, ...flags)
      ;[newest, unshared] = [undefined, unshared + Number(flags.length === 0)]
    }
    const takeOut = (commits: number, ...command: Array<string>) => {
      if (newest === undefined) return
      git(...command)
      newest.agent.isOutByRevert = command[0] === "revert"
      newest.agent.out = pick(newest.agent.agreed, newest.slots)
      newest.agent.agreed = { ...newest.agent.agreed, ...pick(newest.base, newest.slots) }
      ;[main, unshared, newest] = [newest.main, Math.max(0, unshared + commits), undefined]
    }

    const actions = {
      edit: () => change({ [slot]: value }),
      undo: () => change(pick(FIRST, [slot])),
      move: () => isNameFree && change({ name: word }),
      amend: () => agent.previous && change({ [slot]: value }, "--amend", "--no-edit"),
      reset: () => {
        if (agent.previous === undefined) return
        gitIn(agent.worktree, "reset", "--hard", "HEAD~")
        Object.assign(agent, { slots: agent.previous, previous: undefined, hasRewritten: true })
      },
      merge: () => withGit("merge"),
      rebase: () => withGit("rebase"),
      transfer: () => send(agent, choice % 2 === 0, { into: "main" }),
      request: async () => {
        if (hasOut || merged(agent.agreed, main, agent.slots).clashes.length > 0) return
        await send(agent, false, { into: word, createBranch: true }, () => {
          git("merge", "--squash", word)
          git("commit", ...(choice % 2 === 0 ? ["-m", "A title"] : ["--no-edit"]))
          git("branch", "-D", word)
        })
      },
      child: async () => {
        if (hasOut) return
        const born = await agents.fork(agent.id, { goal: "g" })
        const child: Worker = { ...agent, ...born, worktree: born.worktree!, slots: { ...agent.slots, [slot]: value } }
        save(child.worktree, child.slots)
        if (choice % 2 === 0 && !agent.hasRewritten) await send(child, false, { into: "main" })
        await agents.transfer(child.id)
        Object.assign(agent, { slots: child.slots, agreed: child.agreed, previous: undefined })
        if (newest?.agent === child) newest.agent = agent
        expect(filesIn(agent.worktree)).toEqual(filesOf(agent.slots))
      },
      update: async () => {
        const { slots, clashes } = merged(agent.agreed, main, agent.slots)
        const { conflicts } = await agents.update(agent.id, { from: "main" })
        expect(conflicts.length > 0, `${conflicts.join()} for ${clashes.join()}`).toBe(clashes.length > 0)
        const settled = { ...slots, ...Object.fromEntries(clashes.map((one) => [one, word])) }
        if (clashes.length > 0) save(agent.worktree, settled)
        expect(filesIn(agent.worktree)).toEqual(filesOf(settled))
        const out = pick(
          agent.out,
          Object.keys(agent.out).filter((one) => !clashes.includes(one)),
        )
        Object.assign(agent, { slots: settled, agreed: main, out, previous: undefined })
        newest = undefined
      },
      commit: () => onMain({ [slot]: word }),
      correct: () => {
        const [delivered] = newest?.slots.filter((one) => one !== "name") ?? []
        // The squash of a request is a commit of the person's, which nothing links to the transfer but its lines.
        if (delivered === undefined || !isTransfer("HEAD")) return
        onMain({ [delivered]: word }, "--amend", "--no-edit")
        unshared = 0
      },
      rename: () => isNameFree && onMain({ name: word }),
      reword: () => newest && git("commit", "--amend", "-m", word),
      squash: () => {
        // Squashed with the person's edit of it, a transfer may leave no sign. That case has a test of its own.
        if (unshared < 2 || (!isTransfer("HEAD") && slotsOf("HEAD").some((one) => slotsOf("HEAD~").includes(one))))
          return
        git("reset", "--soft", "HEAD~2")
        git("commit", "--allow-empty", "-m", word)
        ;[newest, unshared] = [undefined, unshared - 1]
      },
      upstream: () => {
        if (unshared === 0) return
        git("switch", "-c", word, `HEAD~${1 + (choice % Math.min(unshared, 3))}`)
        box.commit(repo, { [word]: "" })
        git("rebase", word, "main")
        git("branch", "-D", word)
        unshared++
      },
      revert: () => takeOut(1, "revert", "--no-edit", "HEAD"),
      drop: () => takeOut(-1, "reset", "--hard", "HEAD~"),
    }
    await actions[kinds[kindAt]!]()
  }
  for (const agent of team) await send(agent, true, { into: "main" })
}

const upTo = (count: number) => Arbitrary.schema(Schema.Literals(Array.from({ length: count }, (_, n) => n)))

it.live.prop(
  "with everyday habits on both sides, a transfer or an update gives what is due, and conflicts only where slots clash",
  [Arbitrary.array(Arbitrary.all([upTo(kinds.length), upTo(2), upTo(12)]), { minLength: 36, maxLength: 44 })],
  ([steps]) => Effect.promise(() => play(steps)),
  { arbitrary: { runs: atLeast(3), maxShrinks: 10 } },
)
