import { expect, it } from "@effect/vitest"
import * as Arbitrary from "effect/Arbitrary"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Public from "forkleaf/core"
import * as assembling from "#core/context/AgentContext"
import * as compaction from "#core/context/compaction"
import * as entryFile from "#core/context/entryFile"
import * as entryTurn from "#core/context/entryTurn"
import * as pairing from "#core/context/pairing"
import * as usage from "#core/context/usage"
import * as dialogRule from "#core/dialog"
import * as agentId from "#core/family/agentId"
import * as forkLimits from "#core/family/forkLimits"
import { toStored, unshownTypes } from "#core/prompts/toStored"
import { toJson } from "#core/prompts/values"
import { json, oddEntry, response } from "./promptArbitraries.ts"

const Core = {
  ...Public,
  ...assembling,
  ...compaction,
  ...entryFile,
  ...entryTurn,
  ...pairing,
  ...usage,
  ...dialogRule,
  ...agentId,
  ...forkLimits,
  toJson,
  toStored,
  unshownTypes,
}

const { Arbitraries: Any } = Core
const { all, array, map, schema } = Arbitrary

/** The importable arbitrary, or anything that the Schema allows. */
const either = <A>(a: Arbitrary.Arbitrary<A>, b: Arbitrary.Arbitrary<A>) =>
  Arbitrary.flatMap(schema(Schema.Boolean), (first) => (first ? a : b))

const { text, layout } = Any
const texts = array(text)
const id = either(text, Any.agentId)
const number = schema(Schema.Number)
const time = schema(Schema.DateTimeUtc)
const turns = array(either(Any.turn, schema(Core.Turn)))
const entry = either(Any.entry, schema(Core.Entry))
const path = either(
  either(text, Any.path),
  map(entry, (one) => Core.entryPath(one)),
)
const file = all({ path, text: either(text, map(entry, Core.printEntry)) })
const options = all({ keepers: texts, layout })
const dialog = map(array(all([path, text])), (pairs) => new Map(pairs))

const context = either(
  schema(Core.AgentContext),
  map(array(oddEntry), (entries) => Core.contextFromEntries(entries, [])),
)
const kind = schema(Schema.Literals(["model", "tool"]))

const inputs = {
  ancestorsOf: [id],
  assembleContext: [array(file), layout],
  branchScopedPaths: [layout],
  cleanConversation: [turns],
  composeConversationMd: [turns],
  contextFromEntries: [array(entry), array(file), layout],
  contextToMessages: [context, schema(Schema.Literals(["anthropic", "openai-chat", "vercel"]))],
  contextToPrompt: [context],
  dialogPaths: [layout],
  entryFromResponse: [response],
  entryFromToolResults: [array(all({ id: text, result: either<unknown>(schema(Schema.Unknown), json) }))],
  entryPath: [entry, layout],
  entryToTurn: [entry, time],
  forkRefusal: [
    all({ parent: id, parentIsKeeper: schema(Schema.Boolean), role: Any.role, live: array(id) }),
    all({ maxDepth: number, maxAgents: number, keepers: texts }),
  ],
  inLayout: [path, layout],
  inReadingOrder: [array(file)],
  isDialogPath: [path, layout],
  isKeeper: [Any.role, options],
  isPaused: [entry],
  isWithin: [path, array(path)],
  layoutOf: [map(array(path), (paths) => (one: string) => paths.includes(one))],
  makeAgentId: [id, time, number],
  pairToolCalls: [array(entry)],
  parseAgentId: [id],
  parseEntry: [file, layout],
  parseEntryPath: [path, layout],
  pathsClearedAtBirth: [Any.role, options],
  planCompaction: [
    all({
      layout,
      born: dialog,
      landed: dialog,
      compactor: dialog,
      parent: dialog,
      touched: map(array(path), (paths) => new Set(paths)),
      transcript: array(all({ path, entry })),
    }),
  ],
  printAgentId: [array(all({ stamp: text, nonce: text }))],
  printEntry: [entry],
  prunePaths: [Any.role, options],
  readUsage: [json],
  sumUsage: [array(schema(Core.Usage))],
  toJson: [schema(Schema.Unknown)],
  toStored: [
    kind,
    either(
      text,
      map(json, (value) => JSON.stringify(value)),
    ),
    schema(Schema.Boolean),
  ],
  unshownTypes: [either(entry, oddEntry)],
}

const functions = Object.entries(Core).filter(([name, value]) => typeof value === "function" && /^[a-z]/.test(name))

it("every public function of core, and every rule that other packages use, has inputs here", () => {
  expect(functions.map(([name]) => name).toSorted()).toEqual(Object.keys(inputs).toSorted())
})

for (const [name, run] of functions) {
  it.prop(`${name} returns, and gives the same answer twice`, inputs[name as keyof typeof inputs] ?? [], (args) => {
    const call = () => Reflect.apply(run as () => unknown, undefined, args)
    expect(call()).toEqual(call())
  })
}

it.effect("arbitrary text includes the empty string, NUL and lone surrogates", () =>
  Effect.gen(function* () {
    const samples = yield* Arbitrary.sampleEffect(text, { count: 500, seed: 1 })
    for (const pattern of [/^$/, /\0/, /\p{Surrogate}/u]) expect(samples.some((one) => pattern.test(one))).toBe(true)
  }),
)
