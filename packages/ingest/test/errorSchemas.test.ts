// Ingest is above the archivist, the readers and the memory, so every error of theirs is within its reach.
import { describe, expect, it } from "@effect/vitest"
import * as Arbitrary from "effect/Arbitrary"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import * as archivist from "forkleaf/archivist"
import * as ingest from "forkleaf/ingest"
import * as memory from "forkleaf/memory-tree"
import * as ai from "forkleaf/memory-tree/ai"
import * as transcripts from "forkleaf/transcripts"
import { expectRoundTrip } from "../../../test/support/anyArguments.ts"

const errors: Array<[string, any]> = Object.entries({
  ...archivist,
  ...transcripts,
  ...memory,
  ...ai,
  ...ingest,
}).filter(([, value]: [string, any]) => value.prototype instanceof Error)

it("finds the errors", () => expect(errors.map(([name]) => name)).toContain("StoreError"))

describe.each(errors)("%s", (_, TheError) => {
  const fields = Arbitrary.schema(Schema.Struct(Struct.omit(TheError.fields, ["cause"])))
  it.prop("crosses a wire, with any reason", [fields], ([given]: [any]) => {
    expectRoundTrip(new TheError({ ...given, cause: new Error("below") }))
  })
})
