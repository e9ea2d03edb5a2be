// A module of its own, so that this code is loaded only when there is a store to read.
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Stream from "effect/Stream"
import { EpisodicStore } from "forkleaf/archivist"
import type { Conversation } from "forkleaf/core"
import { Agents, type GitRunner } from "forkleaf/git-layer"
import type { InputError } from "../reports.ts"

type Conversations = Stream.Stream<Result.Result<Conversation, InputError>, never, GitRunner>

/** Every session of the per-turn store under `root`. */
export const readPerTurnStore = (root: string): Conversations =>
  Stream.unwrap(Effect.map(EpisodicStore, (store) => store.conversations)).pipe(
    Stream.provide(EpisodicStore.layer({ root })),
    Stream.catch((error) => Stream.succeed(Result.fail(error))),
  )

/** The conversation of every live agent of a repository. One that cannot be read costs only itself. */
export const readAgents = (repo: string): Conversations =>
  Stream.fromIterableEffect(Agents.use((agents) => agents.list())).pipe(
    Stream.mapEffect(({ id }) => Effect.result(Agents.use((agents) => agents.conversation(id)))),
    Stream.provide(Agents.layer({ repo })),
    Stream.catch((error) => Stream.succeed(Result.fail(error))),
  )
