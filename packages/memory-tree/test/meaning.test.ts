import { createHash } from "node:crypto"
import { expect, it } from "@effect/vitest"
import * as Arbitrary from "effect/Arbitrary"
import * as Schema from "effect/Schema"
import { Arbitraries } from "forkleaf/core"
import { barAmong } from "../src/internal/meaning/fusion.ts"
import { nearestAmong, toCentres } from "../src/internal/meaning/nearest.ts"
import { passagesOf } from "../src/internal/meaning/passages.ts"
import { meaningfulPart } from "../src/internal/meaning/passages.ts"
import { isInOtherLanguage } from "../src/models/languages.ts"
import { readerOf } from "../src/models/scripts.ts"

const turn = Arbitrary.all({
  role: Arbitrary.schema(Schema.Literals(["user", "assistant"])),
  content: Arbitrary.map(
    Arbitrary.all([Arbitraries.text, Arbitrary.schema(Schema.Literals([1, 30, 700]))]),
    ([text, times]) => text.repeat(times),
  ),
})

it.prop("passages are short stretches of one turn that do not overlap", [Arbitrary.array(turn)], ([turns]) => {
  const passages = passagesOf({ title: "", turns })
  for (const [index, { turn, start, end, text }] of passages.entries()) {
    expect(text).toBe(turns[turn - 1]?.content.slice(start, end).trim())
    expect(end - start).toBeLessThanOrEqual(800)
    const previous = passages[index - 1]
    if (previous?.turn === turn) expect(start).toBeGreaterThanOrEqual(previous.end)
  }
})

it("takes a few passages of a huge paste, both ends of an answer, and no remark between tool calls", () => {
  const long = (word: string) => `Opening ${word}. ${"More of it follows. ".repeat(150_000)}Closing ${word}.`
  const turns = [
    { role: "user", content: long("paste") },
    { role: "assistant", content: "Let me look." },
    { role: "assistant", content: long("answer") },
  ]
  const passages = passagesOf({ title: "Notes", turns })
  expect(passages.map(({ turn }) => turn)).toEqual([0, 1, 1, 1, 1, 1, 1, 3, 3])
  expect(passages.at(-1)?.text).toMatch(/^More of it.* Closing answer\.$/)
})

it.each([
  ["why did 3fa9c1b fail", "why did   fail"],
  ["550e8400-e29b-41d4-a716-446655440000", undefined],
  ["01HZX3K9QW7E5R8T2Y4U6I0OPA", undefined],
  ["404", undefined],
  ["the decade of utf8 and sha256", "the decade of utf8 and sha256"],
  ["税率の計算", "税率の計算"],
])("the meaningful part of %j is %j", (query, part) => expect(meaningfulPart(query)).toBe(part))

it("a model reads the scripts whose words it has", () => {
  const han = Array.from({ length: 2000 }, (_, n) => String.fromCodePoint(0x4e00 + n))
  const [english, bilingual] = [readerOf(() => ["tax", "税", "д"]), readerOf(() => ["tax", ...han])]
  const texts = ["Why the café tax?", "The word 税 means tax", "为什么删除 tax 缓存", "Почему убрали кэш", "ภาษี"]
  expect(texts.map(english)).toEqual([true, true, false, false, false])
  expect(texts.map(bilingual)).toEqual([true, true, true, false, false])
})

it.each(["ગુજરાતી", "ಕನ್ನಡ ಭಾಷೆ", "සිංහල", "မြန်မာစာ", "ភាសាខ្មែរ", "ພາສາລາວ", "አማርኛ ቋንቋ", "한국어 문장", "ᏣᎳᎩ ᎦᏬᏂᎯᏍᏗ"])(
  "%s is read by a model that has words of its script, and not by one that has only its letters",
  (text) => {
    const letters = Array.from(text.normalize("NFD").replace(" ", ""))
    const words = letters.flatMap((a) => letters.flatMap((b) => letters.map((c) => a + b + c)))
    expect([readerOf(() => words)(text), readerOf(() => words)("Почему")]).toEqual([true, false])
    expect(readerOf(() => letters)(text)).toBe(false)
  },
)

it.each([
  ["La batterie de ma voiture était à plat.", true],
  ["Ich liege jede Nacht stundenlang wach.", true],
  ["¿Por qué quitamos la caché?", true],
  ["A weekend in La Paz", false],
  ["el.style = der.encode(et, x.de)", false],
  ["kubectl rollout restart", false],
])("%j is in another language than English: %s", (text, is) => expect(isInOtherLanguage(text)).toBe(is))

it("a faint likeness counts only where it stands out", () => {
  expect(barAmong([0.32])).toBeLessThan(0.32)
  expect(barAmong([0.1, 0.32, 0.2, 0.15, 0.31, 0.12])).toBeLessThan(0.31)
  expect(barAmong([0.27, 0.32, 0.29, 0.28, 0.31, 0.26])).toBeGreaterThan(0.32)
  expect(barAmong([0.5, 0.5, 0.5, 0.5, 0.5, 0.4])).toBeLessThan(0.4)
})

it.each([100, 384])("finds the one related centre among thousands, in %i dimensions", (outputLength) => {
  const vectorOf = (n) => new Int8Array(createHash("shake128", { outputLength }).update(String(n)).digest())
  const centres = toCentres(Array.from({ length: 5000 }, (_, leaf) => ({ leaf, vector: vectorOf(leaf) })))
  for (const leaf of [0, 77, 4999]) {
    const noise = vectorOf(-1 - leaf)
    const vector = vectorOf(leaf).map((value, at) => 0.4 * value + 0.6 * noise[at]!)
    expect(nearestAmong(centres, { vector, count: 10, within: undefined })[0]).toBe(leaf)
    expect(nearestAmong(centres, { vector, count: 10, within: new Set([5]) })).toEqual([5])
  }
})
