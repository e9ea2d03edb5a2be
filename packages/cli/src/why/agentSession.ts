// One of forkleaf's own agents as an answer. A live one is not in the memory yet, so it is read from its record.
import * as Effect from "effect/Effect"
import { cleanConversation, type Turn } from "forkleaf/core"
import { Agents, GitRunner } from "forkleaf/git-layer"
import { MemoryTree, type WhySession } from "forkleaf/memory-tree"
import { redactSession } from "#archivist/redaction/redact"
import { opening } from "#memory-tree/text/clip"
import { exchangeBehind } from "#memory-tree/text/exchange"
import { ancestorsHere } from "../agents/ancestors.ts"
import type { Commit } from "./git.ts"

const TITLE_BYTES = 400

const archived = Effect.fnUntraced(function* (id: string) {
  const node = yield* Effect.catchTag((yield* MemoryTree).read(id), "NodeNotFound", () => Effect.undefined)
  return node?.kind === "leaf" ? node : undefined
})

/** A retired agent that the memory lacks was forgotten or excluded. And no worker is shown its ancestors' orders. */
const live = Effect.fnUntraced(function* (repo: string, id: string) {
  if ((yield* ancestorsHere).includes(id)) return undefined
  const read = Agents.use((agents) =>
    Effect.flatMap(agents.get(id), ({ retired }) => (retired ? Effect.undefined : agents.conversation(id))),
  )
  const conversation = yield* read.pipe(
    Effect.catchTag("AgentNotFound", () => Effect.undefined),
    Effect.provide(Agents.layer({ repo })),
    Effect.provide(GitRunner.layer),
  )
  return conversation && redactSession({ ...conversation, turns: cleanConversation(conversation.turns) }).session
})

export const agentSession = Effect.fnUntraced(function* (repo: string, id: string, commit: Commit, clue: string) {
  const stored = yield* archived(id)
  const found: { readonly title?: string | undefined; readonly turns: ReadonlyArray<Turn> } | undefined =
    stored ?? (yield* live(repo, id))
  if (found === undefined) return []
  const turns = found.turns.map((turn) => ({ ...turn, time: turn.timestamp?.epochMilliseconds }))
  const session: WhySession = {
    sessionId: id,
    title: opening(found.title ?? "", TITLE_BYTES),
    basis: "commit",
    evidence: `The commit ${commit.commit.slice(0, 7)} holds this agent's work.${stored ? "" : " It is live, and not archived yet."}`,
    ...exchangeBehind(turns, clue, commit.commitTime),
  }
  return [session]
})
