import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import type { AgentContext, DialogOptions, Entry, Layout, MalformedEntry } from "forkleaf/core"
import { contextFromEntries, inReadingOrder } from "#core/context/AgentContext"
import { parseEntry, parseEntryPath, type TextFile } from "#core/context/entryFile"
import { inLayout } from "#core/dialog"
import { ancestorsOf } from "#core/family/agentId"
import type { Agent } from "../../repo/branches.ts"
import { findDispatch } from "../../repo/commits.ts"
import { findAgent } from "../../repo/lookUp.ts"
import { isRegular, listFiles, readBlobs, readFiles, type TreeFile } from "../../repo/objects.ts"
import type { Repository } from "../../repo/repository.ts"
import { contents, type Snapshot, snapshotOf } from "../../repo/snapshots.ts"
import { isKeeperChild } from "./keepers.ts"
import { staleThroughOf } from "./staleness.ts"
import { inheritedThrough } from "./transcripts.ts"

/** A context, and the commit of the record that it was read from. Give that to `append` as `after`. */
export interface CurrentContext extends AgentContext {
  readonly commit: string
}

const contentOf = (file: TextFile, layout: Layout): Result.Result<Entry | TextFile, MalformedEntry> =>
  parseEntryPath(file.path, layout) === undefined ? Result.succeed(file) : parseEntry(file, layout)

const readContents = Effect.fnUntraced(function* (repo: Repository, { files, layout }: Snapshot) {
  const unread = inReadingOrder(files.filter((file) => isRegular(file) && !contents.has(file)))
  const texts = yield* readFiles(repo, unread)
  const parsed = yield* Effect.fromResult(Result.all(texts.map((text) => contentOf(text, layout))))
  for (const [file, content] of Arr.zip(unread, parsed)) contents.set(file, content)
  return files.flatMap((file) => contents.get(file) ?? [])
})

/** What a keeper was born with. */
interface Inheritance {
  readonly goal: string | undefined
  readonly entries: ReadonlyArray<TreeFile>
}

const readInheritance = Effect.fnUntraced(function* (
  repo: Repository,
  agent: Agent,
  layout: Layout,
  options: DialogOptions,
) {
  const dispatch = ancestorsOf(agent.id).length === 0 ? undefined : yield* findDispatch(repo, agent)
  if (dispatch === undefined || !isKeeperChild(dispatch, options)) return null
  const [goal] = yield* readBlobs(repo, [`${dispatch.commit}^:${inLayout("goal.md", layout)}`])
  const inheritance: Inheritance = {
    goal,
    entries: yield* listFiles(repo, dispatch.commit, [inLayout("messages", layout)]),
  }
  // Some of litany's procedures are born without the dialog, and only their trees tell which.
  return dispatch.isProcedure && inheritance.entries.length === 0 ? null : inheritance
})

/** Finding the dispatch commit walks the agent's history, so the answer is kept for as long as its goal's file is. */
const inheritances = new WeakMap<TreeFile, Inheritance | null>()

const inheritedOf = Effect.fnUntraced(function* (
  repo: Repository,
  agent: Agent,
  { files, layout }: Snapshot,
  options: DialogOptions,
) {
  const goalFile = files.find(({ path }) => path === inLayout("goal.md", layout))
  if (goalFile === undefined) return undefined
  if (!inheritances.has(goalFile)) inheritances.set(goalFile, yield* readInheritance(repo, agent, layout, options))
  const born = inheritances.get(goalFile)
  return born ? { goal: born.goal, through: inheritedThrough(born.entries, files, layout) } : undefined
})

export const context = Effect.fn("Agents.context")(function* (
  repo: Repository,
  wanted: string,
  options: DialogOptions,
) {
  const agent = yield* findAgent(repo, wanted)
  const snapshot = yield* snapshotOf(repo, agent.record)
  const all = yield* readContents(repo, snapshot)
  const entries = all.filter((content) => "seq" in content)
  const documents = all.filter((content) => "path" in content)
  const inherited = yield* inheritedOf(repo, agent, snapshot, options)
  const staleThrough = yield* staleThroughOf(repo, snapshot, entries)
  const result: CurrentContext = {
    commit: snapshot.commit,
    ...contextFromEntries(entries, documents, snapshot.layout),
    ...(inherited && { inherited }),
    ...(staleThrough !== undefined && { staleThrough }),
  }
  return result
})
