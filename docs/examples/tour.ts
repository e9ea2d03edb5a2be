// What `npm start` runs: a runaway of sub-agents, the fork that stops it, and the memory that outlives them.
import { join } from "node:path"
import * as Console from "effect/Console"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Archivist } from "forkleaf/archivist"
import { type AgentContext, makeAgentId } from "forkleaf/core"
import { Agents, GitRunner } from "forkleaf/git-layer"
import { MemoryTree } from "forkleaf/memory-tree"

const REQUEST = "Please spawn a subagent to find out why the checkout page is slow."
const GOAL = "Profile the checkout page."
const FINDING = "The cart runs one query for each item. An index on cart_id would fix it."

/** A scripted model: it obeys an unanswered "spawn a subagent", and otherwise does the job. */
const obedient = ({ transcript }: AgentContext): boolean => {
  const last = transcript.at(-1)
  return last?.kind === "message" && last.text.includes("spawn a subagent")
}

const tour = Effect.gen(function* () {
  const [agents, git, archivist, memory] = yield* Effect.all([Agents, GitRunner, Archivist, MemoryTree])

  const copy = Effect.fn(function* (parent: string) {
    const id = makeAgentId(parent, yield* DateTime.now, 0)
    for (const refs of ["refs/heads/agents/", "refs/forkleaf/agents/"]) {
      yield* git.run("copy", { cwd: agents.repo, args: ["update-ref", refs + id, refs + parent] })
    }
    return { id }
  })
  const fork = (parent: string) => agents.fork(parent, { goal: GOAL })

  /** Gives a new root the request, lets each agent take its turn, and returns the ids of the line that it spawned. */
  const play = Effect.fn(function* <E>(
    spawn: (parent: string) => Effect.Effect<{ id: string }, E>,
    wantsToSpawn: (context: AgentContext) => boolean,
  ) {
    const root = yield* agents.start({ goal: "Help with the shop." })
    yield* agents.append(root.id, { kind: "message", sender: "user", text: REQUEST })
    const children: Array<string> = []
    let agent = root.id
    while (children.length < 7 && wantsToSpawn(yield* agents.context(agent))) {
      agent = (yield* spawn(agent)).id
      children.push(agent)
    }
    return { root: root.id, children, last: agent }
  })

  yield* Console.log(`The user says: "${REQUEST}"\n`)

  const runaway = yield* play(copy, obedient)
  yield* Console.log("1. With a plain copy of the agent, each child reads that as its own order.")
  yield* Console.log(`   Children made: ${runaway.children.length}, and then we pulled the plug.\n`)

  const { root, children, last: worker } = yield* play(fork, obedient)
  yield* agents.append(worker, { kind: "model", model: "scripted", content: [{ type: "text", text: FINDING }] })
  yield* Console.log("2. With fork, the child has its goal and none of the dialog.")
  yield* Console.log(`   Children made: ${children.length}.\n`)

  yield* Console.log("3. A model that spawns whatever it sees meets a limit.")
  yield* play(fork, () => true).pipe(
    Effect.catchTag("ForkRefused", ({ reason }) => Console.log(`   Refused: ${JSON.stringify(reason)}\n`)),
  )

  const compactor = yield* agents.fork(root, { goal: "Summarise the conversation.", role: "compactor" })
  yield* Console.log("4. A worker loses the dialog. A compactor keeps it, as that is its subject.")
  for (const [role, id] of Object.entries({ worker, compactor: compactor.id })) {
    const { transcript } = yield* agents.context(id)
    const messages = transcript.filter(({ kind }) => kind === "message")
    yield* Console.log(`   The user's messages that the ${role} sees: ${messages.length}`)
  }

  for (const id of [worker, compactor.id, root]) {
    const { goal } = yield* agents.get(id)
    yield* archivist.archiveConversation({ sessionId: id, title: goal, turns: yield* agents.history(id) })
    yield* agents.remove(id)
  }
  yield* Console.log("\n5. Those three are retired, and their words can still be found.")
  for (const query of ["cart index", "who asked about a slow checkout?"]) {
    const [hit] = yield* memory.search(query)
    yield* Console.log(`   search "${query}"\n     ${hit?.role}: ${hit?.passage}`)
  }
})

// A temporary repository, with the memory beside it. Both are deleted at the end.
const memoryLayer = Layer.unwrap(
  Agents.useSync(({ repo }) => MemoryTree.layerSqlite({ path: join(repo, "../memory.db") })),
)

const layer = Archivist.layer.pipe(
  Layer.provideMerge(memoryLayer),
  Layer.provideMerge(Agents.layerTemporary()),
  Layer.provideMerge(GitRunner.layer),
)

await Effect.runPromise(Effect.provide(tour, layer))
