import { describe, expect, it } from "@effect/vitest"
import * as Arbitrary from "effect/Arbitrary"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { jsonc } from "../src/setup/jsonc.ts"
import { planFile } from "../src/setup/plan.ts"
import type { Setting, Syntax } from "../src/setup/Setting.ts"
import { SetupError } from "../src/setup/SetupError.ts"
import { toml } from "../src/setup/toml.ts"

const ours = { hooks: [{ command: "forkleaf hook" }] }
const server: Setting = { label: "", path: ["servers", "forkleaf"], value: { args: ["mcp"] }, isItem: false }
const hook = (event: string): Setting => ({ label: "", path: ["hooks", event], value: ours, isItem: true })
const all = [server, hook("Stop"), hook("End")]

const plan = (syntax: Syntax, text: string | null, wanted: Array<Setting>, receipt = { added: [] }) =>
  Result.getOrThrow(planFile(syntax, text, wanted, receipt))

/** Sets up, lets `edit` play the user or the app, and undoes. */
const roundTrip = (syntax: Syntax, text: string | null, edit = (connected: string) => connected) => {
  const wanted = syntax === toml ? [server] : all
  const { text: connected, receipt } = plan(syntax, text, wanted)
  expect(plan(syntax, connected, wanted, receipt)).toMatchObject({ text: connected, added: [], removed: [] })
  const undone = plan(syntax, edit(connected!), [], receipt)
  expect(undone.receipt.added).toEqual([])
  return { connected: connected!, undone: undone.text }
}

describe("JSON", () => {
  it.each([
    null,
    "",
    " \n",
    "{}",
    '{"a":1}',
    '{ "hooks": {}, "servers": {} }',
    '{ "hooks": { "Stop": [] } }\n',
    '{ "a": 1,\n  "b": 2 }',
    '{ "a": 1,\n  "url": "http://b" }',
    "{ // only a comment\n}\n",
    '// top\r\n{\r\n\t"a": [1, 2,], /* b */\r\n\t// end\r\n}',
    '{\n  "hooks": {\n    "Stop": [\n      { "command": "mine" } // why\n    ],\n  },\n}\n',
    '{ "big": 12345678901234567890, "url": "a//b", "__proto__": 1.0 }',
  ])("%j comes back byte for byte", (text) => {
    const { connected, undone } = roundTrip(jsonc, text)
    expect(Result.getOrThrow(jsonc.parse(connected))).toMatchObject({
      servers: { forkleaf: {} },
      hooks: { End: [ours] },
    })
    expect(undone).toBe(text)
  })

  const json = Arbitrary.schema(Schema.Json)
  it.prop(
    "any settings, however they are laid out, keep their values and come back byte for byte",
    [
      json,
      Arbitrary.array(json),
      Arbitrary.schema(Schema.Literals(["", " ", "\t", "    "])),
      Arbitrary.schema(Schema.Literals(["\n", "\r\n", " // note\n"])),
    ],
    ([other, Stop, indent, lineEnd]) => {
      const text = JSON.stringify({ hooks: { Stop }, other }, undefined, indent).replaceAll("\n", lineEnd)
      const { connected, undone } = roundTrip(jsonc, text)
      expect(JSON.stringify(Result.getOrThrow(jsonc.parse(connected)))).toBe(
        JSON.stringify({ hooks: { Stop: [...Stop, ours], End: [ours] }, other, servers: { forkleaf: server.value } }),
      )
      expect(undone).toBe(text)
    },
  )

  it("is laid out like the file, and a comment stays beside its setting", () => {
    expect(plan(jsonc, '{\r\n\t"a": 1 // why\r\n}', [server]).text!.split("\r\n")).toEqual([
      "{",
      '\t"a": 1, // why',
      '\t"servers": {',
      '\t\t"forkleaf": {',
      '\t\t\t"args": [',
      '\t\t\t\t"mcp"',
      "\t\t\t]",
      "\t\t}",
      "\t}",
      "}",
    ])
  })

  it("keeps what was added since, beside ours and within it", () => {
    const { undone } = roundTrip(jsonc, null, (text) =>
      text.replace('"End": [', '// mine\n"Own": 1, // too\n"End": [ "first",').replace(/\n\}\n$/, ', "z": 1 }'),
    )
    expect(Result.getOrThrow(jsonc.parse(undone!))).toEqual({ hooks: { Own: 1, End: ["first"] }, z: 1 })
    expect(undone).toMatch(/\/\/ mine[^]*\/\/ too/)
  })

  it.each(["forkleaf hook --no-redact", "npx forkleaf hook", '"/my apps/forkleaf" --store x hook'])(
    "takes the user's own %s for ours, and leaves it",
    (command) => {
      const text = JSON.stringify({ hooks: { Stop: [{ hooks: [{ command }] }] }, servers: { forkleaf: { own: true } } })
      expect(plan(jsonc, text, all).added).toEqual([hook("End")])
      expect(roundTrip(jsonc, text).undone).toBe(text)
    },
  )
})

describe("TOML", () => {
  it.each([
    null,
    "",
    "a = 1",
    "# mine\r\n[p]\r\nbig = 9007199254740993\r\n",
    '[servers.other]\nargs = ["x"] # why\n\n# end\n',
  ])("%j comes back byte for byte", (text) => {
    const { connected, undone } = roundTrip(toml, text)
    expect(Result.getOrThrow(toml.parse(connected))).toMatchObject({ servers: { forkleaf: server.value } })
    expect(undone).toBe(text)
  })

  it.each(["a = 1", "a = 1\n"])("takes out the tables that the app put within ours, and no other, after %j", (text) => {
    const rest = "\n# about tui\n[tui]\nb = 1\n[servers.forkleaf2]\n"
    const edit = (connected: string) =>
      `${connected}\n# inside\nmore = [\n  1,\n]\n[servers.forkleaf.tools.x]\nc = 1\n${rest}`
    expect(roundTrip(toml, text, edit).undone).toBe(`a = 1\n${rest}`)
  })
})

it.each([
  [jsonc, '{\n"key": "sk-secret" "b": 1 }', "comma expected on line 2"],
  [jsonc, "[]", '"top level"'],
  [jsonc, '{ "hooks": [] }', '"hooks"'],
  [jsonc, '{ "hooks": { "Stop": null } }', '"hooks.Stop"'],
  [jsonc, '{ "hooks": {}, "hooks": {} }', '"hooks"'],
  [toml, 'a = 1\nkey = "sk-secret', "line 2"],
  [toml, "servers = { a = 1 }", '"servers"'],
])("refuses case %#, names the place, and quotes no value", (syntax, text, words) => {
  const reason = Result.getOrThrow(Result.flip(planFile(syntax, text, syntax === toml ? [server] : all, { added: [] })))
  const error = new SetupError({ path: "p", reason })
  expect(error.message).toContain(words)
  expect(error.message).not.toContain("secret")
  expect(Schema.decodeSync(SetupError)(Schema.encodeSync(SetupError)(error))).toEqual(error)
})
