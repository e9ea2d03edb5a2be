// Two machines have copies of the same sessions, at different lengths, and each has a memory. Whatever they do, and in
// whatever order, each memory must hold exactly what a simple model says: nothing that was removed, and all the rest.
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import * as Arbitrary from "effect/Arbitrary"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import { MemoryTree } from "forkleaf/memory-tree"
import { layerPostgres } from "forkleaf/memory-tree/postgres"
import { afterAll, beforeAll } from "vitest"
import { claudeSession, save } from "../../../test/e2e/sessions.ts"
import { atLeast } from "../../../test/support/effort.ts"
import { postgresBin, startPostgres } from "../../../test/support/postgres.mjs"
import { tempDir } from "../../../test/support/sandbox.ts"
import { archive, intoMemory, stored, sync } from "./support.ts"

const secrets = ["plum-walrus", "teal-badger"]
const folders = ["/nowhere/diary", "/nowhere/shop"]
const sessions = [
  { id: "a", cwd: "/nowhere/diary" },
  { id: "b", cwd: "/nowhere/shop" },
  { id: "c", cwd: "/nowhere/shop" },
  { id: "a/x", cwd: "/nowhere/scratch", parent: "a" },
]
type Session = (typeof sessions)[number]

const textsOf = ({ id }: Session, length: number) =>
  Array.from({ length }, (_, at) => `Turn ${at} of ${id} has ${secrets[at % 2]} in it`)

const upTo = (maximum: number) => Schema.Int.check(Schema.isBetween({ minimum: 0, maximum }))
const Step = Schema.Struct({
  kind: Schema.Literals(["archive", "sync", "exchange", "forget", "redact", "exclude", "export", "restore"]),
  machine: upTo(1),
  which: upTo(3),
  length: upTo(3),
})
const steps = Arbitrary.schema(Schema.Array(Step).check(Schema.isBetweenLength(12, 24)))

/** What a memory should hold: how many turns of each session, and what it keeps out. */
const emptyModel = () => ({
  lengths: new Map<string, number>(),
  forgotten: new Set<string>(),
  secrets: new Set<string>(),
  rules: new Set<string>(),
  /** The sessions that are known to lie in an excluded folder, or below one that does. */
  keptOut: new Set<string>(),
})
type Model = ReturnType<typeof emptyModel>

const offer = (model: Model, copies: ReadonlyMap<string, number>) => {
  const offered = sessions.filter(({ id }) => copies.has(id))
  for (const { id, cwd, parent = "" } of sessions) {
    const isSeen = copies.has(id) || (model.lengths.has(id) && offered.some((each) => each.parent === id))
    if (isSeen && (model.rules.has(cwd) || model.keptOut.has(parent))) model.keptOut.add(id)
  }
  for (const { id, parent = "" } of offered) {
    const isStored = model.lengths.has(id)
    if (!isStored && model.forgotten.has(parent)) model.forgotten.add(id)
    if (!model.forgotten.has(id) && !model.keptOut.has(id))
      model.lengths.set(id, Math.max(model.lengths.get(id) ?? 0, copies.get(id) ?? 0))
    // A sub-agent that came first goes once its session turns out to be excluded.
    if (!isStored && model.keptOut.has(id)) for (const child of childrenOf(id)) model.lengths.delete(child)
  }
}

const childrenOf = (id: string) => sessions.filter(({ parent }) => parent === id).map((child) => child.id)

const takeOver = (model: Model, theirs: Model) => {
  for (const secret of theirs.secrets) model.secrets.add(secret)
  offer(model, theirs.lengths)
  for (const id of theirs.forgotten) if (!model.lengths.has(id)) model.forgotten.add(id)
  for (const rule of theirs.rules) model.rules.add(rule)
  for (const id of theirs.keptOut) model.keptOut.add(id)
}

const expected = ({ lengths, secrets: removed }: Model) => {
  const hidden = (text: string) =>
    [...removed].reduce((left, secret) => left.replace(secret, "[REDACTED secret]"), text)
  return Object.fromEntries(
    sessions.flatMap((each) =>
      lengths.has(each.id) ? [[each.id, textsOf(each, lengths.get(each.id)).map(hidden)]] : [],
    ),
  )
}

const fileOf = (home: string, session: Session, length: number) => {
  const { id, cwd, parent } = session
  const name = parent ? `${parent}/subagents/agent-x.jsonl` : `${id}.jsonl`
  const fields = { cwd, ...(parent && { isSidechain: true, agentId: "x" }) }
  return save(join(home, ".claude/projects/-x", name), claudeSession(parent ?? id, textsOf(session, length), fields))
}

const play = Effect.fnUntraced(function* (plan: ReadonlyArray<typeof Step.Type>, newStore) {
  const newMemory = Effect.suspend(() => Layer.build(Layer.fresh(intoMemory(undefined, newStore()))))
  const newMachine = Effect.map(newMemory, (memory) => ({
    memory,
    model: emptyModel(),
    home: tempDir(),
    files: new Map<string, number>(),
    unread: new Map<string, number>(),
  }))
  const machines = [yield* newMachine, yield* newMachine]
  const backupOf = ({ memory, model }) =>
    Effect.map(Effect.provide(stored, memory), (lines) => ({
      path: save(join(tempDir(), "backup.jsonl"), lines.map((line) => `${JSON.stringify(line)}\n`).join("")),
      model: structuredClone(model),
    }))
  const backups = [yield* backupOf(machines[0])]

  for (const { kind, machine, which, length } of plan) {
    const here = machines[machine]
    const session = sessions[which]
    const run = (effect) => Effect.provide(effect, here.memory)
    const take = ({ path, model }) => {
      takeOver(here.model, model)
      return run(archive([path], { onEvent: () => Effect.void }))
    }

    if (kind === "archive") {
      yield* run(archive([fileOf(tempDir(), session, length + 1)]))
      offer(here.model, new Map([[session.id, length + 1]]))
    } else if (kind === "sync") {
      // A file may be longer than before, or an older copy may have taken its place.
      for (const each of sessions.slice(0, which + 1)) {
        fileOf(here.home, each, length + 1)
        here.files.set(each.id, length + 1)
        here.unread.set(each.id, length + 1)
      }
      yield* run(sync(here.home))
      offer(here.model, here.unread)
      here.unread.clear()
    } else if (kind === "forget") {
      const { lengths, forgotten } = here.model
      yield* run(MemoryTree.use((memory) => memory.forget(session.id)))
      for (const child of childrenOf(session.id)) if (lengths.delete(child)) forgotten.add(child)
      lengths.delete(session.id)
      forgotten.add(session.id)
    } else if (kind === "redact") {
      yield* run(MemoryTree.use((memory) => memory.redact(secrets[which % 2])))
      here.model.secrets.add(secrets[which % 2])
    } else if (kind === "exclude") {
      yield* run(MemoryTree.use((memory) => memory.exclude(folders[which % 2])))
      here.model.rules.add(folders[which % 2])
    } else if (kind === "export") {
      backups.push(yield* backupOf(here))
    } else if (kind === "exchange") {
      // The other machine's export of now, or any that was made before.
      yield* take(which < 2 ? yield* backupOf(machines[1 - machine]) : backups.at(-1 - (length % backups.length)))
    } else {
      const backup = yield* backupOf(here)
      Object.assign(here, { memory: yield* newMemory, model: emptyModel(), unread: new Map(here.files) })
      yield* take(backup)
      expect(expected(here.model)).toEqual(expected(backup.model))
    }

    const lines = yield* run(stored)
    const held = lines.flatMap(({ sessionId, turns }) =>
      turns.length > 0 ? [[sessionId, turns.map((turn) => turn.content)]] : [],
    )
    expect(Object.fromEntries(held)).toEqual(expected(here.model))
    for (const secret of here.model.secrets) expect(JSON.stringify(lines)).not.toContain(secret)
  }
  for (const { memory } of machines)
    expect(
      yield* Effect.provide(
        MemoryTree.use((it) => it.check),
        memory,
      ),
    ).toMatchObject({ problems: [] })
}, Effect.scoped)

const keepsItsPromises = (newStore, runs: number) =>
  it.live.prop(
    "nothing that was removed comes back, and nothing else is lost",
    [steps],
    ([plan]) => play(plan, newStore),
    {
      arbitrary: { runs: atLeast(runs), maxShrinks: 30 },
    },
  )

describe("on SQLite", () => keepsItsPromises(() => MemoryTree.layerMemory(), 8))

describe.skipIf(!postgresBin)("on PostgreSQL", () => {
  let server: Awaited<ReturnType<typeof startPostgres>>
  let stores = 0
  beforeAll(async () => void (server = await startPostgres()))
  afterAll(() => server.remove())
  keepsItsPromises(
    () => layerPostgres({ url: Redacted.make(server.urlOf("postgres")), namespace: `store${++stores}` }),
    3,
  )
})
