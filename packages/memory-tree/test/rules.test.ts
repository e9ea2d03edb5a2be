import { describe, expect, it } from "@effect/vitest"
import * as chrono from "chrono-node/en"
import * as Arbitrary from "effect/Arbitrary"
import * as DateTime from "effect/DateTime"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { extractive } from "../src/domain/Summariser.ts"
import { combine, encodeSegment, runsIn } from "../src/internal/index/postings.ts"
import { periodsIn } from "../src/internal/search/period.ts"
import { grow } from "../src/internal/tree/growth.ts"
import { clipBytes } from "../src/text/clip.ts"
import { visitWords } from "../src/text/words.ts"
import { textArbitrary } from "./suite/text.ts"

/** `u:hi a:ok@2` is a user's turn, then an assistant's at time 2. */
const turns = (script: string) =>
  script.split(" ").map((turn) => {
    const [role, content, time] = turn.split(/[:@]/)
    return { role: role === "s" ? "system" : role!, content: content!, ...(time && { time: Number(time) }) }
  })

describe("growth", () => {
  it.each([
    ["a repeat is a turn of its own", "u:yes a:ok", "u:yes a:ok u:yes", "u:yes a:ok u:yes"],
    ["so is the same text at another time", "u:yes@1", "u:yes@2", "u:yes@1 u:yes@2"],
    ["a window adds only what is new", "u:a a:b u:c", "u:c a:d", "u:a a:b u:c a:d"],
    ["an edit keeps both", "u:a a:b", "u:a a:c", "u:a a:b a:c"],
    ["a longer last turn replaces", "u:a a:b", "u:a a:bb u:c", "u:a a:bb u:c"],
    ["even if its time moved", "u:a@1 a:b@2", "u:a@1 a:bb@3", "u:a@1 a:bb@3"],
    ["or the system prompt changed", "s:1 u:a a:b s:2", "s:3 u:a a:bb", "s:1 u:a a:bb s:2 s:3"],
    ["or a window starts with it", "u:a a:b", "a:bb u:c", "u:a a:bb u:c"],
    ["a later turn that only starts alike does not", "u:a a:ok", "u:c a:okay", "u:a a:ok u:c a:okay"],
    ["nor one beside its shorter self", "u:ok", "u:ok u:okay", "u:ok u:okay"],
    ["nor another speaker's", "u:a a:b", "u:a u:bb", "u:a a:b u:bb"],
    ["an older copy that ends mid-turn adds nothing", "u:a a:bb u:c", "u:a a:b", "u:a a:bb u:c"],
    ["a new short turn is not an old long one", "u:okay a:b", "u:okay a:b u:ok", "u:okay a:b u:ok"],
  ])("%s", (_, stored, copy, expected) => {
    expect(grow(turns(stored), turns(copy))).toMatchObject({ turns: turns(expected), changed: stored !== expected })
  })

  const Turn = Schema.Struct({
    role: Schema.Literals(["user", "assistant", "system"]),
    content: Schema.Literals(["", "a", "ab", "abc", "b"]),
  })
  const some = Arbitrary.array(Arbitrary.schema(Turn), { maxLength: 6 })
  it.prop(
    "loses no words, and a retry changes nothing",
    [some, some],
    ([stored, copy]) => {
      const { turns } = grow(stored, copy)
      stored.forEach(({ content }, index) => expect(turns[index]!.content.startsWith(content)).toBe(true))
      for (const { role, content } of copy)
        expect(turns.some((turn) => turn.role === role && turn.content.startsWith(content))).toBe(true)
      expect(grow(turns, copy).changed).toBe(false)
    },
    { arbitrary: { runs: 3000 } },
  )
})

it.prop("words lie within their text, in order", [textArbitrary], ([text]) => {
  let previous = 0
  visitWords(text, {
    word: (_, start, end) => {
      expect(start < end && end <= text.length && end >= previous).toBe(true)
      previous = end
    },
  })
})

it.prop("a clip is a start of the text that fits and splits no character", [textArbitrary], ([text]) => {
  const clipped = clipBytes(text, 17)
  expect(Buffer.byteLength(clipped)).toBeLessThanOrEqual(17)
  expect(Array.from(text).slice(0, Array.from(clipped).length).join("")).toBe(clipped)
})

it("postings of several segments add up, and cancel", () => {
  const pages = [
    [1, 2, 300, 70_000],
    [1, -2, 5, 1],
  ].flatMap((postings) => encodeSegment([[-1, postings]]).pages)
  expect(combine(runsIn(pages).get(-1)!)).toEqual([1, 0, 5, 1, 300, 70_000])
})

it.prop(
  "the default summary fits its budget and has a line for every child",
  [Arbitrary.array(textArbitrary, { minLength: 1 })],
  (args) => {
    const children = Array.from({ length: 50 }, (_, index) => {
      const text = args[0][index % args[0].length]!.repeat(100)
      return {
        title: `n${index} ${text}`,
        timestamp: DateTime.makeUnsafe(0),
        text,
        turns: index % 2 ? [{ role: text, content: text }] : undefined,
      }
    })
    const summary = Effect.runSync(extractive.summarise({ children, maxTokens: 5000 }))
    expect(Buffer.byteLength(summary)).toBeLessThanOrEqual(20_000)
    expect(summary.match(/^- 1970-01-01 n\d+/gm)).toHaveLength(50)
  },
)

it.each([
  ["on the evening of 7 July, 2023", "2023-07-07", "2023-07-08"],
  ["in June 2022", "2022-06-01", "2022-07-01"],
  ["in summer 2021", "2021-01-01", "2022-01-01"],
  ["yesterday", "2025-03-09", "2025-03-10"],
  ["last month", "2025-02-01", "2025-03-01"],
  ["we may deploy the marker", undefined, undefined],
])("the period in %j", (query, from, to) => {
  expect(periodsIn(query, Date.UTC(2025, 2, 10, 12), chrono)).toEqual(
    from ? [{ from: Date.parse(from), to: Date.parse(to!) }] : [],
  )
})
