import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import { composeConversationMd, type Footprint } from "forkleaf/core"
import { estimateTokens } from "#archivist/TreeLeafSink"
import { extractive, type SummaryRequest } from "../../domain/Summariser.ts"
import { opening } from "../../text/clip.ts"
import { extractSummary } from "../../text/extract.ts"
import { type Gist, TITLE_BYTES } from "../../text/gist.ts"
import { subjectsIn } from "../../text/subjects.ts"
import { type Rarity, rarityAmong, SEPARATOR, type Subject, titleOfPeriod, topicsOfCommits } from "../../text/topics.ts"
import { footprintsOf } from "../sql/footprintRows.ts"
import { gistsOf } from "../sql/gistRows.ts"
import { partsOf } from "../sql/leafRows.ts"
import type { Namespace, Query } from "../sql/Namespace.ts"
import { ancestorsOf, childrenOf, deleteNodes, latestTitles, saveNodes, summaryTexts } from "../sql/nodeRows.ts"
import { keysOf, type Node, oldestFirst } from "../tree/Node.ts"
import { fromParts } from "../tree/parts.ts"
import { extentOf, SUMMARY_TOKENS, withinBudget } from "../tree/sealing.ts"

/** What a summariser is asked about these nodes, which are all of one level. */
export const requestFor = Effect.fnUntraced(function* (db: Namespace, nodes: ReadonlyArray<Node>) {
  const areLeaves = nodes[0]?.level === 0
  const parts = yield* partsOf(db, areLeaves ? nodes.map((node) => node.key) : [])
  const texts = areLeaves ? undefined : yield* summaryTexts(db, nodes)
  const children = nodes.toSorted(oldestFirst).map(({ key, title, endedAt }) => {
    const timestamp = DateTime.makeUnsafe(endedAt)
    if (texts !== undefined) return { title, timestamp, text: texts.get(key) ?? "" }
    const { turns } = fromParts(parts.get(key) ?? [])
    return {
      title,
      timestamp,
      turns,
      // Composed only if it is read: a summariser may take the turns instead.
      get text(): string {
        return composeConversationMd(turns)
      },
    }
  })
  return { children, maxTokens: SUMMARY_TOKENS } satisfies SummaryRequest
})

/** So many of a project's titles show which words are common in it. */
const TITLES_SAMPLED = 300

/** With only one child, or no phrase to name them by, a summary has the title of its first. */
const titleOver = (children: ReadonlyArray<Subject & { readonly title: string }>, rarity: Rarity): string => {
  const phrases = children.length > 1 ? titleOfPeriod(children, rarity, TITLE_BYTES) : ""
  return phrases || opening(children[0]?.title ?? "", TITLE_BYTES)
}

/** A phrase from a prompt is often an aside, or a piece of something pasted. */
const OF_A_PROMPT = 0.25

/** A title that was chosen and the subjects of commits were written to say what the work was. They count most. */
const subjectOf = ({ title, tokens, size }: Node, about: Gist | string, footprint: Footprint | undefined): Subject => {
  if (typeof about === "string") return { topics: title.split(SEPARATOR), weight: size }
  const weight = Math.sqrt(tokens)
  const ofCommits = topicsOfCommits(subjectsIn(footprint?.commands ?? []))
  const isChosen = !about.asked.startsWith(title.slice(0, 20))
  if (isChosen) return { topics: [...about.topics.slice(0, 1), ...ofCommits], weight }
  return ofCommits.length > 0 ? { topics: ofCommits, weight } : { topics: about.topics, weight: weight * OF_A_PROMPT }
}

/** A summary's text, and the name of the summariser that wrote it. */
interface Written {
  readonly text: string
  readonly summariser: string
}

/** Stores a summary of these children with its title, and with the text that was `written`, else the default's. */
export type SaveSummary = (summary: Node, children: ReadonlyArray<Node>, written?: Written) => Query<void>

/** Makes the `SaveSummary` of one piece of work, which looks at each project's titles only once. */
export const makeSaveSummary = (db: Namespace): SaveSummary => {
  const rarities = new Map<string | undefined, Rarity>()

  return Effect.fnUntraced(function* (summary, children, written) {
    const { project } = summary
    const rarity = rarities.get(project) ?? rarityAmong(yield* latestTitles(db, project, TITLES_SAMPLED))
    rarities.set(project, rarity)

    const abouts: ReadonlyMap<number, Gist | string> =
      summary.level === 1 ? yield* gistsOf(db, children) : yield* summaryTexts(db, children)
    const footprints = yield* footprintsOf(db, summary.level === 1 ? keysOf(children) : [])
    const entries = children.toSorted(oldestFirst).map((child) => {
      const about = abouts.get(child.key) ?? ""
      const subject = subjectOf(child, about, footprints.get(child.key))
      return { title: child.title, timestamp: DateTime.makeUnsafe(child.endedAt), about, ...subject }
    })
    const text = withinBudget(written?.text ?? extractSummary(entries, SUMMARY_TOKENS))
    yield* saveNodes(db, [
      {
        ...summary,
        ...extentOf(children),
        title: titleOver(entries, rarity),
        summary: text,
        tokens: estimateTokens(text),
        summariser: written?.summariser ?? extractive.name,
        revision: summary.revision + 1,
      },
    ])
  })
}

/** Has the default write these summaries again, lowest first. It is pure, so it can work inside a transaction. */
export const rewriteByDefault = Effect.fnUntraced(function* (db: Namespace, summaries: ReadonlyArray<Node>) {
  const save = makeSaveSummary(db)
  for (const summary of summaries.toSorted((a, b) => a.level - b.level)) {
    const children = yield* childrenOf(db, [summary.id])
    if (children.length === 0) yield* deleteNodes(db, [summary])
    else yield* save({ ...summary, stale: children.some((child) => child.stale) }, children)
  }
})

/** The summaries above nodes that are gone or redacted may quote what went, so they are written again at once. */
export const rewriteAbove = Effect.fnUntraced(function* (db: Namespace, nodes: ReadonlyArray<Node>) {
  yield* rewriteByDefault(db, yield* ancestorsOf(db, nodes))
})
