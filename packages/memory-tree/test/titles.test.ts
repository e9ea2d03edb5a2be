import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { TestClock } from "effect/testing"
import { readTimeBound } from "forkleaf/memory-tree"
import { isExcluded } from "../src/internal/tree/exclusion.ts"
import { gistOf, titleOfTurns } from "../src/text/gist.ts"
import { subjectsIn } from "../src/text/subjects.ts"
import { rarityAmong, titleOfPeriod } from "../src/text/topics.ts"
import { at, chat } from "./suite/support.ts"

const rounding =
  "The rounding of the invoice is per line. Rounding the invoice once would do. I changed the invoice rounding."

it.each([
  [["Fix the login bug", "Done", "Now make the thumbnails smaller"], "Fix the login bug"],
  [["hi", "Hello!", "181", "What of it?", "ok, commit this", "Done", "Why is the cart slow?"], "Why is the cart slow?"],
  [["/model", "Set", "https://example.com/acme/shop/pull/7", "Read", "Rename the cart"], "Rename the cart"],
  [["Implement the following plan:\r\n\r\n# Plan: One rounding\r\n\r\n## Why"], "One rounding"],
  [["commit this", rounding], "rounding, invoice"],
  [["review the changes in this branch", rounding], "review the changes in this branch (rounding, invoice)"],
  [["明天去北京开会", "好"], "明天去北京开会"],
  [["Plums", "What of them?"], "Plums"],
  [["hi", "Hi!"], "hi"],
])("a session that opens with %j is titled %j", (said, title) => {
  expect(titleOfTurns(chat(...said))).toBe(title)
})

it("a gist ends with the last reply that tells anything, without its Markdown", () => {
  const report =
    "All tests pass. Here's a summary:\n\n## Changes\n\n- **Rounded** the sum once\n```js\nsum()\n```\n- Dropped the cache"
  const turns = chat("Why is the total off?", report, "commit", "Now let me commit the invoice:", "thanks", "Done.")
  expect(gistOf(turns, "").ended).toBe("Rounded the sum once; Dropped the cache")
})

it("a period is named by what its sessions have, and the project's others have not", () => {
  const rarity = rarityAmong(Array.from({ length: 60 }, () => "shop checkout"))
  const subjects = [["shop checkout", "VAT rounding"], ["rounding errors"], ["thumbnails"]].map((topics) => ({
    topics,
    weight: 1,
  }))
  expect(titleOfPeriod(subjects, rarity, 100)).toBe("VAT rounding · thumbnails")
})

it.each([
  ["shop", { project: "https://example.com/acme/Shop" }, true],
  ["shop", { project: "/work/workshop", cwd: "/work/shop" }, false],
  ["/work/acme/", { project: "https://example.com/acme/shop", cwd: "/work/acme/shop" }, true],
  ["/work/acme", { project: "/work/acme" }, true],
  ["/work/acme", { project: "/work/acme-two", cwd: "/work" }, false],
  ["C:\\work", { cwd: "C:\\work\\shop" }, true],
  ["/", { cwd: "/work" }, true],
  ["shop", {}, false],
])("the rule %s, given %j, excludes: %s", (rule, place, expected) => {
  expect(isExcluded([rule], place)).toBe(expected)
})

it.effect.each([
  ["since", " 2025-03 ", "2025-03-01T00:00:00Z"],
  ["until", "2024-02", "2024-02-29T23:59:59.999Z"],
  ["until", "yesterday", "2025-03-30T23:59:59.999Z"],
  ["since", "2025-03-31T10:00:00+02:00", "2025-03-31T08:00:00Z"],
  ["since", "2025-02-31", undefined],
  ["since", "01/02/2025", undefined],
] as const)("%s %j is %s", ([side, text, time]) =>
  Effect.gen(function* () {
    yield* TestClock.setTime(at("2025-03-31T12:00:00Z").epochMilliseconds)
    expect((yield* readTimeBound(side, text, "utc"))?.epochMilliseconds).toBe(time && at(time).epochMilliseconds)
  }),
)

it.each([
  ['git add . && git commit -m "Say \\"hi\\"" -m "Body" && git push', ['Say "hi"']],
  ["git -C shop commit -qam 'Don'\\''t round\n\nBody'", ["Don't round"]],
  ["git commit -m \"$(cat <<'EOF'\nCache it\n\nBody\nEOF\n)\"", ["Cache it"]],
  ["git commit -F - <<EOF\nCache it\nEOF", ["Cache it"]],
  ["git commit --message=wip; gh pr create --title 'Faster cart' --body x", ["wip", "Faster cart"]],
  ["git commit -m @'\nCache it\n'@", ["Cache it"]],
  ["git commit --amend --no-edit && git log -m", []],
])("the subjects in %j are %j", (command, subjects) => {
  expect(subjectsIn([command])).toEqual(subjects)
})
