import * as Arr from "effect/Array"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import {
  type AmbiguousId,
  MemoryTree,
  type NodeContent,
  type NodeNotFound,
  type SessionFilter,
  type StoreError,
} from "forkleaf/memory-tree"
import { Api } from "../api/Api.ts"
import { BadInput, NotFound, Unreadable } from "../api/errors.ts"
import { marksOf, showsInMarkdown } from "../api/finding.ts"
import type { Prompt, Reading } from "../api/memory.ts"
import type { Owner } from "../api/Owner.ts"
import type { Commands } from "./Commands.ts"
import type { Extras } from "./Extras.ts"
import { readFilter } from "./filter.ts"
import type { Handlers } from "./Handlers.ts"
import { stableHits, withMatched } from "./hits.ts"

type Memory = MemoryTree["Service"]
type Turns = Extract<NodeContent, { kind: "leaf" }>["turns"]

const explained = Effect.mapError((error: AmbiguousId | BadInput | NodeNotFound | StoreError) => {
  if (error._tag === "BadInput") return error
  const { message } = error
  if (error._tag !== "StoreError") return new NotFound({ message })
  return error.reason._tag === "InvalidInput" ? new BadInput({ message }) : new Unreadable({ message })
})

const NO_TURNS = { to: 0 }
const OPENING_CHARACTERS = 140

const turnsOf = (node: NodeContent): Turns => (node.kind === "leaf" ? node.turns : [])

const promptsIn = (turns: Turns): ReadonlyArray<Prompt> =>
  turns
    .filter(({ role }) => role === "user")
    .map(({ number, content }) => ({ turn: number, opening: content.trimStart().slice(0, OPENING_CHARACTERS) }))

const lettersOf = (text: string): string => text.toLowerCase().replace(/\]\([^)\s]*\)|[^\p{L}\p{N}]+/gu, "")

/** The turns that have a text as they are stored or, for a reply, as it reads. Parsing is slow, so few are parsed. */
const turnsWith = (text: string, turns: Turns): ReadonlyArray<number> => {
  const marks = marksOf([text])
  if (marks === undefined) return []
  const letters = lettersOf(text)
  const readsSo = (content: string) => lettersOf(content).includes(letters) && showsInMarkdown(content, marks)
  return turns
    .filter(({ role, content }) => content.search(marks) >= 0 || (role === "assistant" && readsSo(content)))
    .map(({ number }) => number)
}

/** The reader may be in another time zone than this machine, as through `ssh -L`. */
const statsIn = Effect.fnUntraced(function* (memory: Memory, timeZone: string | undefined) {
  const stats = yield* memory.stats
  const isOurs = timeZone === undefined || timeZone === DateTime.zoneMakeLocal().id
  return isOurs ? stats : { ...stats, weeks: yield* memory.weeks({ timeZone }) }
})

const countsOf = Effect.fnUntraced(function* (memory: Memory, filter: SessionFilter, timeZone: string | undefined) {
  const { sessions, turns } = yield* memory.count(filter)
  const { projects } = yield* memory.count({ ...filter, project: undefined })
  const { sources } = yield* memory.count({ ...filter, source: undefined })
  const weeks = yield* memory.weeks({ project: filter.project, source: filter.source, timeZone })
  return { sessions, turns, projects, sources, weeks }
})

const titleOf = (memory: Memory, id: string): Effect.Effect<string | undefined, StoreError> =>
  memory.read(id, NO_TURNS).pipe(
    Effect.map(({ title }) => title),
    Effect.catchTag("NodeNotFound", () => Effect.undefined),
  )

const readingOf = Effect.fnUntraced(function* (
  memory: Memory,
  commands: Commands,
  node: NodeContent,
): Effect.fn.Return<Reading, NodeNotFound | StoreError> {
  if (node.kind === "summary") return { node, subAgents: [], commands: {} }
  const { sessionId, parentSessionId } = node
  const resume = yield* memory.resume(sessionId).pipe(
    Effect.map(commands.resume),
    Effect.catchTag("CannotResume", () => Effect.undefined),
  )
  return {
    node,
    parentTitle: parentSessionId === undefined ? undefined : yield* titleOf(memory, parentSessionId),
    subAgents: (yield* memory.list({ parent: sessionId, limit: Infinity })).toReversed(),
    commands: { resume, forget: commands.forget(sessionId) },
  }
})

/** Answers from the `MemoryTree`, in the namespace that it was opened with. */
export const layerMemory = (commands: Commands, why: Extras["why"]): Handlers<"memory", MemoryTree | Owner> =>
  HttpApiBuilder.group(
    Api,
    "memory",
    Effect.fnUntraced(function* (handlers) {
      const memory = yield* MemoryTree
      return handlers.handleAll({
        revision: () => explained(memory.revision),
        stats: ({ query: { timeZone } }) => explained(statsIn(memory, timeZone)),
        counts: ({ query: { timeZone, ...typed } }) =>
          readFilter(memory, typed).pipe(
            Effect.flatMap((filter) => countsOf(memory, filter, timeZone)),
            explained,
          ),
        projects: () =>
          explained(Effect.map(memory.frontier(), (tops) => Arr.dedupe(tops.flatMap(({ project }) => project ?? [])))),
        howToFill: () => Effect.succeed({ sync: commands.sync, archive: commands.archive }),
        why: Effect.fnUntraced(
          function* ({ query: { commit } }) {
            const found = yield* Effect.provideService(why(commit), MemoryTree, memory)
            const sessions = yield* Effect.forEach(found?.sessions ?? [], (session) =>
              Effect.map(titleOf(memory, session.sessionId), (title) => ({
                ...session,
                isStored: title !== undefined,
              })),
            )
            return found && { ...found, sessions }
          },
          Effect.mapError(({ message }) => new Unreadable({ message })),
        ),
        list: ({ query: { limit, ...typed } }) =>
          readFilter(memory, typed).pipe(
            Effect.flatMap((filter) =>
              Effect.flatMap(memory.list({ ...filter, limit }), (found) => withMatched(memory, found, filter)),
            ),
            explained,
          ),
        search: ({ query: { q, exact, words, limit, ...typed } }) =>
          readFilter(memory, typed).pipe(
            Effect.flatMap((filter) => stableHits(memory, q, { ...filter, exact, words }, limit)),
            explained,
          ),
        read: ({ query: { id, from, to } }) =>
          memory.resolveId(id).pipe(
            Effect.flatMap((whole) => memory.read(whole, { from, to })),
            Effect.flatMap((node) => readingOf(memory, commands, node)),
            explained,
          ),
        outline: ({ query: { id } }) => memory.read(id).pipe(Effect.map(turnsOf), Effect.map(promptsIn), explained),
        grep: ({ query: { id, text } }) =>
          memory.read(id).pipe(
            Effect.map((node) => turnsWith(text, turnsOf(node))),
            explained,
          ),
        frontier: () => explained(memory.frontier()),
        unfold: ({ query: { id } }) =>
          Effect.zipWith(memory.read(id, NO_TURNS), memory.children(id), (node, children) => ({
            text: node.kind === "summary" ? node.text : "",
            children,
          })).pipe(explained),
      })
    }),
  )
