import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { bufferOf } from "../../runner/command.ts"
import { decodeInput, optionalText } from "../input.ts"
import { HEADS, listBranches, pickAgent } from "../repo/branches.ts"
import { type Change, diffTrees } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { withScratchObjects } from "../repo/scratch.ts"
import { writeCommits } from "../writing/writeCommits.ts"
import { otherSideOf, planTransfer, readOffer } from "./exchange.ts"

/** What a transfer would bring. */
export interface Diff {
  /** The agent's tip. Give it to `transfer` as `at`, and nothing that came later lands. */
  readonly commit: string
  readonly files: ReadonlyArray<{ readonly path: string; readonly status: "added" | "modified" | "deleted" }>
  /** As `git diff --binary` prints it. Conflicts appear with their markers. */
  readonly patch: string
  /** The files that would stop the transfer: both sides changed them, or they hold the markers of an update. */
  readonly conflicts: ReadonlyArray<string>
  /** Work that would stay behind. */
  readonly leftOut: ReadonlyArray<string>
}

const statusOf = ({ before, after }: Change): Diff["files"][number]["status"] => {
  if (before === undefined) return "added"
  return after === undefined ? "deleted" : "modified"
}

const PATCH = ["-c", "core.quotePath=false", "diff-tree", "-p", "--binary", "--no-renames", "--ignore-submodules=none"]

const rehearse = Effect.fnUntraced(function* (repo: Repository, wanted: string, into: string | undefined) {
  const branches = yield* listBranches(repo, HEADS)
  const agent = yield* pickAgent(repo, branches, wanted)
  const target = yield* otherSideOf(repo, branches, agent, into)
  const { edits, conflicts, marked, leftOut } = yield* planTransfer(
    repo,
    yield* readOffer(repo, agent, undefined),
    target,
  )
  // The very commit that a transfer would make, on no branch.
  const [landed = ""] = yield* writeCommits(repo, "merge", [{ parents: [target.commit], edits, message: "diff\n" }])
  const changes = yield* diffTrees(repo, target.commit, landed)
  const patch = yield* repo.git("read", [...PATCH, target.commit, landed, "--"])
  const result: Diff = {
    commit: agent.commit,
    files: changes.map((change) => ({ path: change.path, status: statusOf(change) })),
    patch: bufferOf(patch).toString(),
    conflicts: [...new Set([...conflicts, ...marked])],
    leftOut,
  }
  return result
})

export const diff = Effect.fn("Agents.diff")(function* (repo: Repository, wanted: string, options: unknown) {
  const { into } = yield* decodeInput(Schema.Struct({ into: optionalText }), "the options of diff", options)
  return yield* withScratchObjects(repo, (scratch) => rehearse(scratch, wanted, into))
})
