import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { dataDir } from "../../../test/support/sandbox.ts"
import { expectationsIn, fixtures, readAt } from "./support.ts"

const holdTo = (folder: string) =>
  it.each(expectationsIn(folder))("$file: $why", async ({ file, keep = [], drop = [], ...expected }) => {
    const { conversations, warnings, error } = await readAt(join(folder, file))
    expect(error?.reason._tag).toBe(expected.fails ? "NotUnderstood" : undefined)
    expect(warnings.length > 0, warnings.join("\n")).toBe(expected.warns ?? false)
    const spoken = conversations.filter(({ turns }) => turns.length > 0)
    expect(spoken).toHaveLength(expected.conversations ?? 0)

    const turns = spoken.flatMap((conversation) => conversation.turns)
    const text = turns.map(({ content }) => content).join("\0")
    for (const phrase of drop) expect(text).not.toContain(phrase)
    for (const [role, phrase] of keep) {
      expect(text.split(phrase), phrase).toHaveLength(2)
      expect(turns.find(({ content }) => content.includes(phrase))?.role, phrase).toBe(role)
    }
    const places = keep.map(([, phrase]) => text.indexOf(phrase))
    expect(places).toEqual(places.toSorted((a, b) => a - b))

    const [format] = file.split("/")
    if (format !== "turns") for (const { source } of spoken) expect(source).toBe(format)
  })

describe("small files, one trap each", () => holdTo(fixtures))
describe.skipIf(dataDir === undefined)("real files", () => {
  if (dataDir === undefined) return
  for (const folder of ["transcripts", "agents/public", "agents/made-up"]) holdTo(join(dataDir, folder))
})
