import { expect, it } from "@effect/vitest"
import * as chrono from "chrono-node/en"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/testing/TestClock"
import { MemoryTree, readTimeBound } from "forkleaf/memory-tree"
import { afterEach, vi } from "vitest"
import { periodsIn } from "../src/internal/search/period.ts"
import { archive, at, chat, using } from "./suite/support.ts"

afterEach(() => void vi.unstubAllEnvs())

it.effect.each([
  ["since", "Friday", "2026-01-02T00:00"],
  ["until", "sat", "2026-01-03T23:59:59.999"],
  ["since", "Thursday", "2026-01-08T00:00"],
  ["since", "Thursday 5pm", "2026-01-01T17:00"],
  ["since", "Monday", "2026-01-05T00:00"],
  ["since", "Feb 10", "2025-02-10T00:00"],
  ["since", "9 January", "2025-01-09T00:00"],
  ["since", "8 January", "2026-01-08T00:00"],
  ["since", "July 5", "2025-07-05T00:00"],
  ["until", "March", "2025-03-31T23:59:59.999"],
  ["since", "January", "2026-01-01T00:00"],
  ["since", "9pm", "2026-01-07T21:00"],
  ["until", "next Friday", "2026-01-16T23:59:59.999"],
  ["until", "tomorrow", "2026-01-09T23:59:59.999"],
  ["until", "Feb 10 2026", "2026-02-10T23:59:59.999"],
] as const)("on the morning of Thursday 8 January 2026, %s %j is %s", ([side, text, time]) =>
  Effect.gen(function* () {
    vi.stubEnv("TZ", "Pacific/Auckland")
    for (const [zone, offset] of [["utc", "Z"] as const, ["local", "+13:00"] as const]) {
      yield* TestClock.setTime(Date.parse(`2026-01-08T08:00${offset}`))
      const expected = Date.parse(zone === "utc" ? `${time}Z` : time)
      expect((yield* readTimeBound(side, text, zone))?.epochMilliseconds).toBe(expected)
    }
  }),
)

it("a day that a query names is the user's", () => {
  vi.stubEnv("TZ", "Pacific/Auckland")
  expect(periodsIn("the deploy yesterday", Date.parse("2026-01-08T08:00+13:00"), chrono)).toEqual([
    { from: Date.parse("2026-01-07T00:00+13:00"), to: Date.parse("2026-01-08T00:00+13:00") },
  ])
})

it.effect.each([
  ["Pacific/Auckland", "2026-03-09T00:10:00+13:00", "2026-03-09"],
  ["Pacific/Auckland", "2026-06-07T23:50:00+12:00", "2026-06-01"],
  ["America/Los_Angeles", "2026-03-15T19:00:00-07:00", "2026-03-09"],
  ["Asia/Kathmandu", "2026-03-09T00:05:00+05:45", "2026-03-09"],
] as const)("in %s, %s is in the week of %s", ([zone, time, week]) =>
  Effect.gen(function* () {
    vi.stubEnv("TZ", zone)
    yield* archive("one", chat("Check the invoice"), { timestamp: at(time) })
    expect((yield* MemoryTree.use((memory) => memory.stats)).weeks).toEqual([{ week, sessions: 1 }])
  }).pipe(using({ layer: MemoryTree.layerMemory })),
)

it.effect.each([
  ["Asia/Tokyo", "2025-03-09T15:00:00Z", "2025-03-10"],
  ["Asia/Tokyo", "2025-03-09T14:59:59Z", "2025-03-03"],
  // The clocks went forward that Sunday.
  ["America/New_York", "2025-03-10T04:00:00Z", "2025-03-10"],
  ["America/New_York", "2025-03-10T03:59:59Z", "2025-03-03"],
])("in %s, %s is in the week of %s", ([timeZone, time, week]) =>
  Effect.gen(function* () {
    yield* archive("s", [{ role: "user", content: "Hello", timestamp: at(time) }])
    expect(yield* MemoryTree.use((memory) => memory.weeks({ timeZone }))).toEqual([{ week, sessions: 1 }])
  }).pipe(using({ layer: MemoryTree.layerMemory, tamper: () => {} })),
)
