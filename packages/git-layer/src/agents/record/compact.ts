import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Layout, Usage } from "forkleaf/core"
import { planCompaction } from "#core/context/compaction"
import { dialogPaths, inLayout } from "#core/dialog"
import { optionalTexts, Options } from "#core/input/decode"
import type { Agent } from "../../repo/branches.ts"
import { ownCompactionMessage, printTrailers } from "../../repo/commitMessages.ts"
import { decodeRequest, invalid } from "../../repo/InvalidRequest.ts"
import { findAgent, layoutOfAgent } from "../../repo/lookUp.ts"
import { listFiles, pathsOf } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"
import { deleting } from "../../writing/writeCommits.ts"
import { asWriterOfAgent } from "../../writing/writer.ts"
import { commitStep } from "./step.ts"
import { readTranscript } from "./transcripts.ts"

/** A summary, and how much of the transcript it replaces. */
export interface CompactOptions {
  readonly summary: string
  /** How many of the newest entries stay. The default is none. */
  readonly keep?: number | undefined
  /** The number of the last entry that the summary covers. Entries that have arrived since then stay. */
  readonly through?: number | undefined
  /** The names of earlier summaries that this one covers too, as `context` gives them. They leave the context. */
  readonly replaces?: ReadonlyArray<string> | undefined
  /** What a model spent on the summary. It counts towards the agent's usage. */
  readonly usage?: Usage | undefined
}

/** What a compaction did. */
export interface Compacted {
  /** The commit of the record. */
  readonly commit: string
  /** The summary's file. */
  readonly path: string
  /** The entries that left the context. `history` still has them. */
  readonly removed: ReadonlyArray<string>
  /** Entries that had to stay: an open call, or a call whose result stays. */
  readonly leftOut: ReadonlyArray<string>
}

const count = Schema.optional(Schema.Int.check(Schema.isGreaterThanOrEqualTo(0)))

const CompactInput = Options({
  summary: Schema.String,
  keep: count,
  through: count,
  replaces: optionalTexts,
  usage: Schema.optional(Usage),
})

/** Summaries are read in the order of their names. */
const nextSummaryPath = (paths: ReadonlyArray<string>, layout: Layout): string => {
  const folder = inLayout("summary/", layout)
  const numbers = paths
    .filter((path) => path.startsWith(folder))
    .map((path) => Number.parseInt(path.slice(folder.length)))
  const next = Math.max(0, ...numbers.filter(Number.isSafeInteger)) + 1
  return `${folder}${String(next).padStart(3, "0")}.md`
}

const compactLocked = Effect.fnUntraced(function* (repo: Repository, agent: Agent, options: CompactOptions) {
  const { summary, keep = 0, through = Infinity, replaces = [], usage } = options
  const layout = yield* layoutOfAgent(repo, agent)
  const files = yield* listFiles(repo, agent.record.commit, dialogPaths(layout))
  const { transcript } = yield* readTranscript(repo, files, layout)
  const covered = transcript.slice(0, Math.max(0, transcript.length - keep)).filter(({ entry }) => entry.seq <= through)
  const path = nextSummaryPath(pathsOf(files), layout)

  // The dialog as a compactor would leave it, so that the same rules decide what may go.
  const now = new Map(files.map((file) => [file.path, file.id]))
  const compactor = new Map([...now, [path, summary]])
  for (const entry of covered) compactor.delete(entry.path)
  const plan = planCompaction({
    layout,
    born: now,
    landed: now,
    parent: now,
    compactor,
    touched: new Set(),
    transcript,
  })
  const replaced = replaces.map((name) => inLayout(`summary/${name}`, layout)).filter((old) => now.has(old))
  const edits = [...deleting([...plan.remove, ...replaced]), { path, content: summary }]
  const message = ownCompactionMessage(agent.id) + printTrailers({ Usage: usage && JSON.stringify(usage) })
  const { record: commit } = yield* commitStep(repo, agent, { message, edits })
  const compacted: Compacted = { commit, path, removed: plan.remove, leftOut: plan.leftOut }
  return compacted
})

export const compact = Effect.fn("Agents.compact")(function* (repo: Repository, wanted: string, given: CompactOptions) {
  const options = yield* decodeRequest("compact", CompactInput, given)
  if (options.summary.trim() === "") {
    return yield* invalid("The summary is empty. Say what the entries that it replaces were about.")
  }
  const { id } = yield* findAgent(repo, wanted)
  return yield* asWriterOfAgent(repo, id, "record", (agent) => compactLocked(repo, agent, options))
})
