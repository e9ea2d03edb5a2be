import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import type { RedactReport } from "../../domain/reports.ts"
import { footprintsThatMayHave } from "../sql/footprintRows.ts"
import { partsThatMayHave } from "../sql/leafRows.ts"
import { exclusively, type Namespace, type Query } from "../sql/Namespace.ts"
import { allNodes, allSummaries, summariesThatMayHave, summaryTexts } from "../sql/nodeRows.ts"
import { allSecretPrints, saveSecretPrints } from "../sql/privacyRows.ts"
import { hiddenInLeaf, inBatches } from "../tree/leaves.ts"
import { idsOf } from "../tree/lineage.ts"
import { parentLinksOf, type Node } from "../tree/Node.ts"
import { hideSecrets, isPrintOf, printOf, type SecretPrint } from "../tree/secrets.ts"
import { indexAfresh, readLeaves, writeLeaves } from "./leaves.ts"
import { rewriteAbove, rewriteByDefault } from "./summaries.ts"

type Hide = (text: string) => string

/** Keeps the prints of a secret, with either line end, and gives the function that hides all secrets so far. */
const remember = Effect.fnUntraced(function* (db: Namespace, secret: string) {
  const known = yield* allSecretPrints(db)
  const spellings = new Set([secret, secret.replace(/\r?\n/g, "\n"), secret.replace(/\r?\n/g, "\r\n")])
  const unknown = [...spellings].filter((spelling) => !known.some((print) => isPrintOf(print, spelling)))
  const added = unknown.map((spelling) => printOf(spelling, crypto.randomUUID()))
  yield* saveSecretPrints(db, added)
  const prints = [...known, ...added]
  return (text: string): string => hideSecrets(prints, text)
})

/** Hides secrets in these leaves, and gives those that had any. */
const hideInLeaves = Effect.fnUntraced(function* (
  db: Namespace,
  nodes: ReadonlyArray<Node>,
  hide: Hide,
  nextKey: () => number,
) {
  const changed: Array<Node> = []
  for (const batch of inBatches(nodes)) {
    const stored = yield* readLeaves(db, batch)
    const hidden = stored.map((leaf) => hiddenInLeaf(leaf, hide)).filter((leaf) => leaf.isRedacted)
    yield* writeLeaves(db, hidden, stored, nextKey)
    changed.push(...hidden.map((leaf) => leaf.node))
  }
  yield* indexAfresh(db, changed, nextKey)
  return changed
})

/** A summary may quote a turn that has been corrected since, and so have a secret that no leaf has. */
const hideInSummaries = Effect.fnUntraced(function* (db: Namespace, suspects: ReadonlyArray<Node>, hide: Hide) {
  const texts = yield* summaryTexts(db, suspects)
  const hasSecret = ({ key, title }: Node): boolean => [title, texts.get(key) ?? ""].some((text) => hide(text) !== text)
  const quoting = suspects.filter(hasSecret)
  yield* rewriteByDefault(db, quoting)
  yield* rewriteAbove(db, quoting)
  return quoting
})

/** `redact` for secrets that only another memory's prints tell of, inside a transaction. It has to read all the words. */
export const redactByPrints = Effect.fnUntraced(function* (
  db: Namespace,
  prints: ReadonlyArray<SecretPrint>,
  nextKey: () => number,
) {
  const known = new Set((yield* allSecretPrints(db)).map((print) => print.digest))
  const added = prints.filter((print) => !known.has(print.digest))
  if (added.length === 0) return
  yield* saveSecretPrints(db, added)
  const hide: Hide = (text) => hideSecrets(added, text)
  const leaves = yield* hideInLeaves(db, yield* allNodes(db), hide, nextKey)
  const summaries = yield* hideInSummaries(db, yield* allSummaries(db), hide)
  if (leaves.length + summaries.length > 0) yield* db.scrubOnClose
})

const sessionIdsOf = (nodes: ReadonlyArray<Node>): ReadonlyArray<string> => idsOf(parentLinksOf(nodes))

/** A shorter one is sure to be a part of ordinary words too, and what is redacted cannot be brought back. */
const SHORTEST_SECRET = 4

/** The text of a secret, whether or not it was wrapped. */
export const revealed = (secret: string | Redacted.Redacted): string =>
  Redacted.isRedacted(secret) ? Redacted.value(secret) : secret

export const Secret = Schema.Union([Schema.String, Schema.Redacted(Schema.String)]).check(
  Schema.makeFilter((secret) => revealed(secret).trim().length >= SHORTEST_SECRET, {
    expected: `a secret of ${SHORTEST_SECRET} characters or more`,
  }),
)

/** Puts a marker wherever a secret is stored, and has every later copy lose it too. */
export const redact = (db: Namespace, secret: string): Query<RedactReport> =>
  exclusively(
    db,
    Effect.fnUntraced(function* (nextKey) {
      const hide = yield* remember(db, secret)
      const inTurns = (yield* partsThatMayHave(db, secret)).map((part) => part.leaf)
      const suspects = new Set([...inTurns, ...(yield* footprintsThatMayHave(db, secret))])
      const nodes = yield* allNodes(db)
      const changed = yield* hideInLeaves(
        db,
        nodes.filter((node) => suspects.has(node.key)),
        hide,
        nextKey,
      )
      yield* hideInSummaries(db, yield* summariesThatMayHave(db, secret), hide)

      const isNamedAfterIt = ({ sessionId, parentSessionId, project, source }: Node): boolean =>
        [sessionId, parentSessionId, project, source].some((name) => name?.includes(secret))
      return { sessionIds: sessionIdsOf(changed), namedAfterIt: sessionIdsOf(nodes.filter(isNamedAfterIt)) }
    }),
  ).pipe(Effect.flatMap((report) => Effect.map(db.scrub, (erased) => ({ ...report, erased }))))
