// The one decoder of arguments, and what an export may say of a memory's rules.
import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import {
  decodeInput,
  InvalidInput,
  optionalFunction,
  Options,
  optionalSwitch,
  optionalText,
  optionalTexts,
} from "../src/input/decode.ts"
import { MemoryRules } from "../src/memory/MemoryRules.ts"
import { Place } from "../src/memory/Place.ts"

const options = Options({ name: optionalText, tags: optionalTexts, force: optionalSwitch, onDone: optionalFunction() })
const decode = (given: unknown) => decodeInput("plant", options, given)

describe("options", () => {
  it("come through as they are, without those that nobody asked for", () => {
    const given = { name: "", tags: ["a"], force: false, onDone: () => 1 }
    expect(Effect.runSync(decode({ ...given, other: 1 }))).toEqual(given)
  })

  it.each([[undefined], [null], [{}], [{ name: null, force: null }]])("are left out by %j", (given) => {
    expect(Effect.runSync(decode(given))).toStrictEqual({})
  })

  it.each([
    [{ name: 7 }, /^Correct the arguments of plant\. Expected string.* at \["name"\]$/],
    [{ tags: ["a", null] }, /^Correct the arguments of plant\. Expected string.* at \["tags"\]\[1\]$/],
    [{ force: "hunter2" }, /Expected boolean.* at \["force"\]$/],
    [{ onDone: "hunter2" }, /Expected a function.* at \["onDone"\]$/],
    ["hunter2", /Expected object/],
    [0, /Expected object/],
  ])("refuse %j in one line that says where, and does not quote it", (given, detail) => {
    const reason = Effect.runSync(Effect.flip(decode(given)))
    expect(Schema.decodeUnknownSync(InvalidInput)(reason)).toEqual(reason)
    expect(reason.detail).toMatch(detail)
    expect(reason.detail).not.toMatch(/hunter2|\s\s/)
  })
})

describe("a memory's rules", () => {
  const secret = { length: 4, checksum: 0, salt: "s-A_1", digest: "09af" }
  const name = { project: "shop", kind: "main", name: "/shop", repository: "r", seenAt: 1.5 }
  const isRules = Schema.is(MemoryRules)

  it("are decoded whole", () => {
    const rules = {
      exclusions: [{ rule: "shop", keptOut: [{ sessionId: "s", parentSessionId: "p" }] }],
      secrets: [secret, { length: 2 ** 31 - 1, checksum: 65_535, salt: "s".repeat(64), digest: "f".repeat(64) }],
      names: ["project", "main", "worktree"].map((kind) => ({ ...name, kind })),
      keepFootprint: false,
    }
    expect(Schema.decodeUnknownSync(MemoryRules)(rules)).toEqual(rules)
  })

  it.each([
    ["length", [0, 1.5, 2 ** 31]],
    ["checksum", [-1, 65_536]],
    ["salt", ["", " s", "s ", "s".repeat(65)]],
    ["digest", ["", "g0", "0g", "f".repeat(65)]],
  ])("refuse a secret whose %s the tables could not hold", (field, values) => {
    expect(values.filter((value) => isRules({ secrets: [{ ...secret, [field]: value }] }))).toEqual([])
  })

  it("refuse an empty exclusion, an unknown kind of name, and turning footprints back on", () => {
    const wrong = [{ exclusions: [{ rule: "" }] }, { names: [{ ...name, kind: "other" }] }, { keepFootprint: true }]
    expect(wrong.filter(isRules)).toEqual([])
  })
})

it("a place is decoded whole, and needs only its folder", () => {
  const repository = { id: "r", createdAt: 0, main: "/shop", worktree: "/shop-fix" }
  for (const place of [{ folder: "/tmp" }, { folder: "/shop-fix/src", project: "shop", repository }])
    expect(Schema.decodeUnknownSync(Place)(place)).toEqual(place)
})
