// Whether a branch has received what was sent, and at which commit.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { Commit } from "../repo/commits.ts"
import { type Change, readBlobs } from "../repo/objects.ts"
import type { History } from "./history.ts"
import type { Sending } from "./sendings.ts"
import { type Delta, reversed, type Worked } from "./trees.ts"

/** The trees of a sending. */
export interface Contents {
  /** From the base to the source: what was sent. */
  readonly piece: Delta
  /** What that did to the receiver. */
  readonly delivery: Delta
  readonly conflicts: ReadonlyArray<string>
}

/** A history as one comparison sees it. */
export interface View extends History {
  /** A commit's tree, without the agents' own files. */
  readonly workOf: (commit: string) => Worked<string>
  readonly contentsOf: (sending: Sending) => Worked<Contents>
}

export const lacksSome = ({ trees }: View, delta: Delta, tree: string): Worked<boolean> =>
  Effect.map(trees.apply(delta, tree), (applied) => applied !== tree)

export const hasSome = (view: View, delta: Delta, tree: string): Worked<boolean> =>
  lacksSome(view, reversed(delta), tree)

const parentOf = ({ parents }: Commit): string => parents[0] ?? ""

/** The commits on the way to `tip` that `since` lacks, oldest first. */
export const commitsSince = ({ graph }: View, since: string, tip: string): ReadonlyArray<Commit> =>
  graph.lineTo(tip, ({ commit }) => graph.reaches(since, commit)).slice(1)

export const stepOf = (view: View, commit: Commit): Worked<Delta> =>
  Effect.all({ from: view.workOf(parentOf(commit)), to: view.workOf(commit.commit) })

const pathsIn = ({ path, renamedFrom }: Change): ReadonlyArray<string> => [path, renamedFrom?.toString() ?? path]

/** Those of `commits` that touch any of `paths`. A file that one of them renames is added, under its other name. */
export const touching = Effect.fnUntraced(function* (view: View, commits: ReadonlyArray<Commit>, paths: Set<string>) {
  const { graph, trees } = view
  const changesOf = (one: Commit) => trees.changesAndRenames({ from: graph.treeOf(parentOf(one)), to: one.tree })
  const changes = yield* Effect.forEach(commits, changesOf, { concurrency: "unbounded" })
  return commits.filter((_, index) => {
    const touched = (changes[index] ?? []).map(pathsIn).filter((names) => names.some((name) => paths.has(name)))
    for (const name of touched.flat()) paths.add(name)
    return touched.length > 0
  })
})

export const pathsOfDelta = ({ trees }: View, delta: Delta): Worked<Set<string>> =>
  Effect.map(trees.changes(delta), (changes) => new Set(changes.map(({ path }) => path)))

/** To a merge, a new file is one hunk. So a copy in which a reviewer corrected a line is known by its other lines. */
const addsTheSameFile = Effect.fnUntraced(function* (view: View, delivery: Delta, step: Delta) {
  const added = (delta: Delta) =>
    Effect.map(
      view.trees.changes(delta),
      Arr.filter(({ before }) => before === undefined),
    )
  const sent = new Map((yield* added(delivery)).map(({ path, after }) => [path, after?.id]))
  const ids = (yield* added(step)).flatMap(({ path, after }) => (sent.has(path) ? [sent.get(path), after?.id] : []))
  const texts = yield* readBlobs(view.repo, ids.map(String), "latin1")
  return Arr.chunksOf(texts, 2).some(([ours = "", theirs = ""]) => {
    const [lines, theirLines] = [new Set(ours.match(/\S.*/g)), new Set(theirs.match(/\S.*/g))]
    return 2 * [...lines].filter((line) => theirLines.has(line)).length > lines.size
  })
})

/** Whether a commit gave some hunk the very text that the delivery gave it, whatever was there before. */
const makesAHunk = Effect.fnUntraced(function* (view: View, delivery: Delta, commit: Commit) {
  const step = yield* stepOf(view, commit)
  const delivered = yield* view.trees.force(delivery, step.from)
  return (yield* hasSome(view, step, delivered)) || (yield* addsTheSameFile(view, delivery, step))
})

/** A copy usually lands soon, so the commits are searched in growing runs. Within a run, the last attempt counts. */
export const arrivalByContent = Effect.fnUntraced(function* (
  view: View,
  sending: Sending,
  delivery: Delta,
  tip: string,
) {
  const commits = commitsSince(view, sending.onto, tip)
  const paths = yield* pathsOfDelta(view, delivery)
  for (let start = 0, length = 64; start < commits.length; start += length, length *= 4) {
    const suspects = yield* touching(view, commits.slice(start, start + length), paths)
    const found = yield* Effect.filter(suspects, (one) => makesAHunk(view, delivery, one), { concurrency: "unbounded" })
    if (found.length > 0) return found.at(-1)?.commit
  }
  return undefined
})

export const arrivalByName = ({ graph, carriersOf }: View, sending: Sending, tip: string): string | undefined =>
  carriersOf(sending).find((commit) => graph.reaches(tip, commit))

/** The commit at which `tip` got the work: one that names it, or else one that made a part of it. */
export const arrivalIn = Effect.fnUntraced(function* (view: View, sending: Sending, tip: string) {
  const named = arrivalByName(view, sending, tip)
  const isOlder = [sending.onto, sending.source].some((commit) => view.graph.reaches(commit, tip))
  if (named !== undefined || isOlder) return named
  const [{ delivery }, tree] = [yield* view.contentsOf(sending), yield* view.workOf(tip)]
  const isAllThere = !(yield* lacksSome(view, delivery, tree)) && (yield* hasSome(view, delivery, tree))
  return isAllThere ? tip : yield* arrivalByContent(view, sending, delivery, tip)
})
