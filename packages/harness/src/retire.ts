import * as Effect from "effect/Effect"
import { Archivist, type ConversationOutcome } from "forkleaf/archivist"
import { Agents, type Removed } from "forkleaf/git-layer"
import { optionalSwitch, Options } from "#core/input/decode"
import { decodeRequest } from "#git-layer/repo/InvalidRequest"

/** How far a retirement reaches, and whether it may leave work untransferred. */
export interface RetireOptions {
  /** Retires the agent's live descendants first, each before its parent. */
  readonly recursive?: boolean | undefined
  /** Goes on despite a run in progress, live children, or uncommitted or untransferred work. */
  readonly force?: boolean | undefined
}

/** A retired agent, and what became of its conversation. */
export interface Retired extends Removed, ConversationOutcome {
  /** The ids of the descendants that were retired with it. */
  readonly descendants: ReadonlyArray<string>
  /** What was rescued from their worktrees. Absent if nothing was. */
  readonly rescuedBelow?: ReadonlyArray<NonNullable<Removed["rescued"]>>
}

const archive = Effect.fnUntraced(function* (id: string) {
  const conversation = yield* Agents.use((agents) => agents.conversation(id))
  return yield* Archivist.use((archivist) => archivist.archiveConversation(conversation))
})

/** A runner may be about to write, so the worktree is not taken from under it without `force`. */
const remove = (id: string, force: boolean | undefined) =>
  Agents.use((agents) =>
    force ? agents.remove(id, { force }) : agents.exclusively(id, agents.remove(id), { wait: false }),
  )

/** Archives first, so that a retirement that is refused or killed has lost nothing. */
const retireOne = Effect.fnUntraced(function* (wanted: string, force: boolean | undefined) {
  const agents = yield* Agents
  const { id, commit, retired } = yield* agents.get(wanted)
  const first = yield* archive(id)
  const removed: Removed = retired ? { id, commit, ref: `refs/forkleaf/retired/${id}` } : yield* remove(id, force)
  // An entry may have been appended between the two. The record also moves to name the last work, which adds no turn.
  const last = removed.commit === commit ? first : yield* archive(id)
  return { ...removed, ...(last.status === "unchanged" ? first : last) }
})

const RetireInput = Options({ recursive: optionalSwitch, force: optionalSwitch })

export const retire = Effect.fn("Harness.retire")(function* (wanted: string, options?: RetireOptions) {
  const { recursive, force } = yield* decodeRequest("retire", RetireInput, options)
  const agents = yield* Agents
  const { id } = yield* agents.get(wanted)
  const live = recursive ? yield* agents.list() : []
  // A list has each agent before its descendants.
  const descendants = live.flatMap((agent) => (agent.id.startsWith(`${id}-`) ? [agent.id] : [])).reverse()
  const below = yield* Effect.forEach(descendants, (descendant) => retireOne(descendant, force))
  const rescuedBelow = below.flatMap(({ rescued }) => rescued ?? [])
  const result: Retired = {
    ...(yield* retireOne(id, force)),
    descendants,
    ...(rescuedBelow.length > 0 && { rescuedBelow }),
  }
  return result
})
