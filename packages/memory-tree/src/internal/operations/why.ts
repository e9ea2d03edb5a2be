// a commit's facts → the sessions that may be behind it → the evidence for each → the exchange that led to it
import * as Arr from "effect/Array"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Options, optionalText, optionalTexts } from "#core/input/decode"
import type { CommitFacts, WhyOptions, WhySession } from "../../domain/why.ts"
import { exchangeBehind } from "../../text/exchange.ts"
import { lastName } from "../../text/paths.ts"
import { withoutNumber } from "../../text/subjects.ts"
import { inFootprint } from "../index/footprintTerms.ts"
import { holdersIn } from "../index/postings.ts"
import { evidenceOf, HALF_LIFE } from "../search/evidence.ts"
import { hasFile } from "../search/inFootprint.ts"
import { parseQuery } from "../search/query.ts"
import { footprintsOf } from "../sql/footprintRows.ts"
import { runsOf } from "../sql/indexRows.ts"
import { textOf } from "../sql/leafRows.ts"
import { type Namespace, snapshot } from "../sql/Namespace.ts"
import { nodesWithKeys } from "../sql/nodeRows.ts"
import { newestLeaves } from "../sql/sessionRows.ts"
import type { Node } from "../tree/Node.ts"
import type { StoredTurn } from "../tree/StoredTurn.ts"
import { CommitHash, commitOf, newestThatDid } from "./list.ts"

export const WhyInput = Schema.Struct({
  facts: Options({
    commit: Schema.optional(CommitHash),
    subject: optionalText,
    authorTime: Schema.optional(Schema.Finite.check(Schema.isBetween({ minimum: -8e15, maximum: 8e15 }))),
    files: optionalTexts,
  }),
  options: Options({ project: optionalText, file: optionalText, line: optionalText }),
})

const MOST_SESSIONS = 5
/** Of each kind of suspect, the latest are looked at. */
const MOST_SUSPECTS = 50
const WORDS_LOOKED_UP = 8
const FILES_IN_CLUE = 10
/** Git's times are whole seconds, and two machines' clocks differ. */
const SLACK = 2000

/** The leaves whose footprint has the subject's words. */
const havingWordsOf = Effect.fnUntraced(function* (db: Namespace, subject: string) {
  const words = parseQuery(withoutNumber(subject)).words.slice(0, WORDS_LOOKED_UP)
  const terms = words.map((word) => inFootprint(word.terms[0]))
  const runs = yield* runsOf(db, new Set(terms))
  const [rarest = [], ...others] = terms
    .map((term) => holdersIn(runs.get(term) ?? []))
    .sort((a, b) => a.length - b.length)
  const sets = others.map((holders) => new Set(holders))
  return rarest.filter((leaf) => sets.every((holders) => holders.has(leaf)))
})

const suspectsOf = Effect.fnUntraced(function* (db: Namespace, facts: CommitFacts, project: string | undefined) {
  const { commit, subject, authorTime } = facts
  const at = (shift: number) => (authorTime === undefined ? undefined : DateTime.makeUnsafe(authorTime + shift))
  const [since, until] = [at(-HALF_LIFE), at(SLACK)]
  const limit = MOST_SUSPECTS
  const byHash = commit === undefined ? [] : yield* newestThatDid(db, [commitOf(commit)], { project }, MOST_SESSIONS)
  const among = subject === undefined ? [] : yield* havingWordsOf(db, subject)
  const bySubject = among.length === 0 ? [] : yield* newestLeaves(db, { project, until }, { among, limit })
  const byTime = authorTime === undefined ? [] : yield* newestLeaves(db, { project, since, until }, { limit })
  return [...new Set([...byHash, ...bySubject, ...byTime])]
})

/** The last time that the session may have spoken before `time`. Its turns, if they are given, say when it did. */
const spokeBy = (time = Infinity, { startedAt, endedAt }: Node, turns: ReadonlyArray<StoredTurn> = []) => {
  if (startedAt > time + SLACK) return undefined
  return turns.findLast((turn) => turn.time !== undefined && turn.time <= time + SLACK)?.time ?? Math.min(endedAt, time)
}

/** The sessions behind a commit, best first. With no good evidence there are none. */
export const why = Effect.fnUntraced(
  function* (db: Namespace, facts: CommitFacts, { project, file, line = "" }: WhyOptions) {
    const { subject = "", authorTime, files = [] } = facts
    const suspects = yield* suspectsOf(db, facts, project)
    const footprints = yield* footprintsOf(db, suspects)
    const found = []
    for (const node of yield* nodesWithKeys(db, suspects)) {
      const footprint = footprints.get(node.key)
      // Turns can only weaken the evidence, so they are read only where there is some.
      if (footprint === undefined || !evidenceOf(facts, footprint, spokeBy(authorTime, node))) continue
      const { turns } = yield* textOf(db, node.key)
      const evidence = evidenceOf(facts, footprint, spokeBy(authorTime, node, turns))
      const hasTheFile = file === undefined || hasFile(footprint, file)
      if (evidence !== undefined && (hasTheFile || evidence.basis !== "edits"))
        found.push({ ...evidence, node, turns, hasTheFile })
    }
    found.sort(
      (a, b) => Number(b.hasTheFile) - Number(a.hasTheFile) || b.strength - a.strength || b.node.key - a.node.key,
    )

    const names = (file === undefined ? files.slice(0, FILES_IN_CLUE) : [file]).map(lastName)
    const clue = [subject, line, ...names].join("\n")
    return Arr.take(found, MOST_SESSIONS).map(
      ({ node: { sessionId = "", title }, basis, evidence, turns }): WhySession => ({
        sessionId,
        title,
        basis,
        evidence,
        ...exchangeBehind(turns, clue, authorTime && authorTime + SLACK),
      }),
    )
  },
  (reads, db) => snapshot(db, reads),
)
