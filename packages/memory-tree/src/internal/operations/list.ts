import * as Arr from "effect/Array"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Footprint } from "forkleaf/core"
import { Options, optionalSwitch, optionalText } from "#core/input/decode"
import type { FootprintFilter, ListOptions, SessionFilter, SessionNode } from "../../domain/nodes.ts"
import { isRooted } from "../../text/paths.ts"
import type { Term } from "../../text/terms.ts"
import { commitTerm, fileTerm } from "../index/footprintTerms.ts"
import { holdersIn } from "../index/postings.ts"
import { hasFile, isSameCommit } from "../search/inFootprint.ts"
import { footprintsOf } from "../sql/footprintRows.ts"
import { gistsOf } from "../sql/gistRows.ts"
import { runsOf } from "../sql/indexRows.ts"
import { allNames } from "../sql/nameRows.ts"
import { type Namespace, type Query, snapshot } from "../sql/Namespace.ts"
import { nodesWithKeys } from "../sql/nodeRows.ts"
import { keysPassing, newestLeaves } from "../sql/sessionRows.ts"
import { oldestFirst, toSessionNode } from "../tree/Node.ts"
import { inEveryWorktree } from "../tree/projects.ts"

/** Only its instant is ever read, so a `DateTime` in any zone will do. */
const Time = Schema.declare((value): value is DateTime.Utc => DateTime.isDateTime(value), {
  expected: "a DateTime, such as DateTime.makeUnsafe(date) gives",
})

/** `Infinity` is a fair way to ask for everything. */
export const Limit = Schema.Number.check(
  Schema.makeFilter((limit) => !Number.isNaN(limit), { expected: "a number, not NaN" }),
)

export const CommitHash = Schema.String.check(
  Schema.makeFilter((hash) => /^[\da-f]{4,64}$/i.test(hash), { expected: "a commit's hash, of 4 to 64 hex digits" }),
)

/** The fields of a `SessionFilter`. */
export const filterFields = {
  project: optionalText,
  since: Schema.optional(Time),
  until: Schema.optional(Time),
  source: optionalText,
  parent: optionalText,
}

/** The fields of `ListOptions`, which a search takes too. */
export const listFields = {
  ...filterFields,
  file: optionalText,
  commit: Schema.optional(CommitHash),
  limit: Schema.optional(Limit),
}

export const ListInput = Options({ ...listFields, long: optionalSwitch })

const DEFAULT_LIMIT = 20
const MAX_LIMIT = 2 ** 31 - 1
const FOOTPRINTS_PER_READ = 50

/** Something that a session did. The index has the term for all that may have done it, and the footprint settles it. */
interface FootprintTest {
  readonly term: Term
  readonly isIn: (footprint: Footprint) => boolean
}

const editOf = Effect.fnUntraced(function* (db: Namespace, file: string) {
  const paths = isRooted(file) ? inEveryWorktree(yield* allNames(db), file) : [file.replace(/^\.[/\\]/, "")]
  const test: FootprintTest = {
    term: fileTerm(file),
    isIn: (footprint) => paths.some((path) => hasFile(footprint, path)),
  }
  return test
})

export const commitOf = (hash: string): FootprintTest => ({
  term: commitTerm(hash),
  isIn: ({ commits }) => commits.some((commit) => isSameCommit(commit, hash)),
})

export const newestThatDid = Effect.fnUntraced(function* (
  db: Namespace,
  tests: Arr.NonEmptyReadonlyArray<FootprintTest>,
  options: ListOptions,
  limit: number,
) {
  const { term } = tests[0]
  const among = holdersIn((yield* runsOf(db, new Set([term]))).get(term) ?? [])
  const candidates = yield* newestLeaves(db, options, { among, limit: among.length })

  const found: Array<number> = []
  for (const batch of Arr.chunksOf(candidates, FOOTPRINTS_PER_READ)) {
    if (found.length >= limit) break
    const footprints = yield* footprintsOf(db, batch)
    const didAll = (footprint: Footprint | undefined): boolean =>
      footprint !== undefined && tests.every((test) => test.isIn(footprint))
    found.push(...batch.filter((leaf) => didAll(footprints.get(leaf))))
  }
  return found.slice(0, limit)
})

const testsFor = Effect.fnUntraced(function* (db: Namespace, { file, commit }: FootprintFilter) {
  return [...(commit === undefined ? [] : [commitOf(commit)]), ...(file === undefined ? [] : [yield* editOf(db, file)])]
})

/** The keys of the nodes that pass all of a filter. Nothing, if it has no condition and so passes all. */
export const keysPassingAll = (
  db: Namespace,
  filter: SessionFilter & FootprintFilter,
): Query<ReadonlySet<number> | undefined> =>
  Effect.flatMap(testsFor(db, filter), (tests) =>
    Arr.isReadonlyArrayNonEmpty(tests)
      ? Effect.map(newestThatDid(db, tests, filter, Infinity), (keys) => new Set(keys))
      : keysPassing(db, filter),
  )

/** The sessions that pass the options' conditions, newest first. */
export const list = Effect.fnUntraced(
  function* (db: Namespace, options: ListOptions) {
    const limit = Math.max(0, Math.floor(Math.min(options.limit ?? DEFAULT_LIMIT, MAX_LIMIT)))
    const tests = yield* testsFor(db, options)
    const keys = yield* Arr.isReadonlyArrayNonEmpty(tests)
      ? newestThatDid(db, tests, options, limit)
      : newestLeaves(db, options, { limit })
    const leaves = (yield* nodesWithKeys(db, keys)).toSorted(oldestFirst).reverse()
    const gists = options.long ? yield* gistsOf(db, leaves) : undefined
    return leaves.map((leaf): SessionNode => {
      const gist = gists?.get(leaf.key)
      return { ...toSessionNode(leaf), ...(gist && { asked: gist.asked, ended: gist.ended }) }
    })
  },
  (reads, db) => snapshot(db, reads),
)
