// The sums that a transfer does with trees. git's three-way merge is the only judge of content. Each answer is kept,
// and questions that are asked at the same time go to git together, so a hundred agents cost little more than one.
import * as Arr from "effect/Array"
import * as Cache from "effect/Cache"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Request from "effect/Request"
import * as RequestResolver from "effect/RequestResolver"
import type { GitErrors } from "../GitError.ts"
import { type Change, diffPairs } from "../repo/objects.ts"
import type { Repository } from "../repo/repository.ts"
import { scratchFolder } from "../repo/scratch.ts"
import { deleting } from "../writing/writeCommits.ts"
import { editAll, mergeAll, mergeAllAsOurs, type Merged, type Sides } from "./mergeTrees.ts"

export type Failure = GitErrors<"read" | "merge">

export type Worked<A> = Effect.Effect<A, Failure>

/** Works each answer out once. */
export const remembered = <K, A>(lookup: (key: K) => Worked<A>): Effect.Effect<(key: K) => Worked<A>> =>
  Effect.map(Cache.make({ capacity: Infinity, lookup }), (cache) => (key) => Cache.get(cache, key))

/** The change from one tree to another. */
export interface Delta {
  readonly from: string
  readonly to: string
}

export const reversed = ({ from, to }: Delta): Delta => ({ from: to, to: from })

export interface Trees {
  /** A merge as the user would get it in the folder `cwd`, with conflicts. */
  readonly merge: (sides: Sides, cwd: string) => Worked<Merged>
  /** `tree` with those hunks of the change that apply cleanly. */
  readonly apply: (delta: Delta, tree: string) => Worked<string>
  /** `tree` with the whole change, which wins each conflict. */
  readonly force: (delta: Delta, tree: string) => Worked<string>
  /** `base` with just the hunks that `a` and `b` both made. */
  readonly agreed: (base: string, a: string, b: string) => Worked<string>
  readonly without: (paths: ReadonlyArray<string>, tree: string) => Worked<string>
  readonly changes: (delta: Delta) => Worked<ReadonlyArray<Change>>
  readonly changesAndRenames: (delta: Delta) => Worked<ReadonlyArray<Change>>
}

interface Question<Q, A> extends Request.Request<A, Failure> {
  readonly about: Q
  readonly group: string
}

const inBatches = Effect.fnUntraced(function* <Q, A>(
  answerAll: (questions: ReadonlyArray<Q>, group: string) => Worked<ReadonlyArray<A>>,
) {
  const batching = RequestResolver.makeGrouped<Question<Q, A>, string>({
    key: ({ request }) => request.group,
    resolver: Effect.fnUntraced(function* (entries, group) {
      const questions = entries.map(({ request }) => request.about)
      const answers = yield* answerAll(questions, group)
      for (const [entry, answer] of Arr.zip(entries, answers)) entry.completeUnsafe(Exit.succeed(answer))
    }),
  })
  const resolver = yield* RequestResolver.withCache(batching, { capacity: Infinity })
  const question = Request.of<Question<Q, A>>()
  return (about: Q, group = ""): Worked<A> => Effect.request(question({ about, group }), resolver)
})

/** The result of a merge in which at most one side changed anything. */
const obvious = ([base, ours, theirs]: Sides): string | undefined => {
  if (theirs === base || theirs === ours) return ours
  return ours === base ? theirs : undefined
}

export const openTrees = Effect.fnUntraced(function* (repo: Repository) {
  const folder = yield* scratchFolder
  const merge = yield* inBatches((all: ReadonlyArray<Sides>, cwd) => mergeAll(repo, all, { cwd }))
  const mergeAsOurs = yield* inBatches((all: ReadonlyArray<Sides>) => mergeAllAsOurs(repo, all, folder))
  const strip = yield* inBatches((all: ReadonlyArray<readonly [string, ReadonlyArray<string>]>) => {
    const edits = all.map(([tree, paths]) => [tree, deleting(paths)] as const)
    return editAll(repo, edits)
  })
  const diff = yield* inBatches((all: ReadonlyArray<readonly [string, string]>, flag) => diffPairs(repo, all, [flag]))

  const asOurs = (...sides: Sides) => {
    const tree = obvious(sides)
    return tree === undefined ? mergeAsOurs(sides) : Effect.succeed(tree)
  }
  const apply: Trees["apply"] = ({ from, to }, tree) => asOurs(from, tree, to)
  const changes = (flag: string) => (delta: Delta) =>
    delta.from === delta.to ? Effect.succeed([]) : diff([delta.from, delta.to], flag)
  const trees: Trees = {
    merge: (sides, cwd) => {
      const tree = obvious(sides)
      return tree === undefined ? merge(sides, cwd) : Effect.succeed({ tree, isClean: true, unmerged: [] })
    },
    apply,
    force: ({ from, to }, tree) => asOurs(from, to, tree),
    // Undoing `b` in `a` takes out exactly the hunks that they share.
    agreed: (base, a, b) => Effect.flatMap(apply({ from: b, to: base }, a), (from) => apply({ from, to: a }, base)),
    without: (paths, tree) => (paths.length === 0 ? Effect.succeed(tree) : strip([tree, paths])),
    changes: changes("--no-renames"),
    changesAndRenames: changes("-M"),
  }
  return trees
})
