// A worker is any program, and uses git as it likes. None of that may touch a conversation.
import { spawnSync } from "node:child_process"
import { expect, it } from "@effect/vitest"
import * as Arbitrary from "effect/Arbitrary"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { atLeast } from "../../../test/support/effort.ts"
import { family, output, say } from "./support.ts"

/** `$OTHER` is the branch of another agent, and `$N` is new each time. */
const HABITS = [
  "echo $N > file-$N; git add -A; git commit -qm $N",
  "echo $N >> a.txt; git commit -qa --amend -m $N",
  "git reset -q --hard HEAD~1",
  "git reset -q --hard main",
  "git reset -q --hard $OTHER",
  "git reset -q --soft main; git commit -qm squashed",
  "git rebase -q $OTHER || git rebase --abort",
  "git rebase -q --root --exec 'git commit -q --amend --allow-empty -m $N' || git rebase --abort",
  "git merge -q --no-edit -X ours $OTHER || git merge --abort",
  "git merge -q --squash $OTHER; git add -A; git commit -qm $N",
  "git cherry-pick $OTHER || git cherry-pick --abort",
  "echo $N > loose-$N; git stash -q --all",
  "git stash pop -q || git reset -q --hard",
  "git clean -qfdx",
  "git checkout -q $OTHER -- .",
  "git checkout -q --detach main; git checkout -q -",
  "git ls-files -z | xargs -0 sed -i.bak s/QUINCE/$N/g",
  "find . -type f -not -name .git -exec sed -i.bak s/QUINCE/$N/g {} +",
  "git rm -rq .; git commit -qm empty",
]

const upTo = (count: number) => Arbitrary.schema(Schema.Literals(Array.from({ length: count }, (_, n) => n)))

const play = async (steps: ReadonlyArray<readonly [number, number, number]>) => {
  const { agents, root, fork, git, env } = await family()
  const team = [root, await fork(), await fork()]
  for (const [index, agent] of team.entries()) {
    await agents.append(agent.id, say(`QUINCE order ${index}`))
    await agents.edit(agent, { [`work-${index}`]: "", "a.txt": `${index}\n` })
    await agents.append(agent.id, output({ type: "text", text: `QUINCE answer ${index}` }))
  }
  team.push(await fork("compactor"))
  await agents.compact(root.id, { summary: "QUINCE summary", keep: 1 })
  const conversations = () =>
    Promise.all(team.map(async ({ id }) => [await agents.context(id), await agents.history(id)]))
  const before = await conversations()

  const identity = { GIT_AUTHOR_NAME: "t", GIT_COMMITTER_NAME: "t", EMAIL: "t@example.com" }
  for (const [index, [habit, who, other]] of steps.entries()) {
    const { id, worktree } = team[who]!
    const variables = { ...env, ...identity, N: `n${index}`, OTHER: team[other]!.branch }
    spawnSync("sh", ["-c", HABITS[habit]!], { cwd: worktree!, env: variables })
    // As `run` does when the program ends.
    if (index % 2 === 0) await agents.commitWork(id)
  }
  for (const { id } of team) await agents.commitWork(id)
  expect(await conversations()).toEqual(before)
  expect(git("log", "--patch", "--branches")).not.toMatch(/QUINCE|for the root|edited by/)
  expect(await agents.audit()).toEqual([])
}

it.live.prop(
  "whatever workers do with git, every context and history stays the same, and no branch has a word of them",
  [Arbitrary.array(Arbitrary.all([upTo(HABITS.length), upTo(4), upTo(4)]), { minLength: 30, maxLength: 36 })],
  ([steps]) => Effect.promise(() => play(steps)),
  { arbitrary: { runs: atLeast(2), maxShrinks: 10 } },
)
