// What plain JavaScript can pass.
import { join } from "node:path"
import { it } from "@effect/vitest"
import * as ConfigProvider from "effect/ConfigProvider"
import * as Effect from "effect/Effect"
import * as Logger from "effect/Logger"
import * as Schema from "effect/Schema"
import { Ingest, Ledger, preview } from "forkleaf/ingest"
import { around, expectDoneOrRefused } from "../../../test/support/anyArguments.ts"
import { atLeast } from "../../../test/support/effort.ts"
import { tempDir } from "../../../test/support/sandbox.ts"
import { intoMemory } from "./support.ts"

const conversation = { sessionId: "s", turns: [{ role: "user", content: "Hello" }] }
const optionNames = ["redact", "keepFootprint", "onEvent", "format", "project", "sessionId", "findProjects"]

it.effect.prop(
  "any JSON, as any argument of any method, gives a result or InvalidInput",
  [Schema.Json],
  ([value]) => {
    const home = tempDir()
    // A path is only ever one of the test's own.
    const safe = JSON.parse(JSON.stringify(value), (_, part) =>
      typeof part === "string" ? join(home, "absent") : part,
    )
    return Effect.gen(function* () {
      const ingest: any = yield* Ingest
      for (const input of around(safe, conversation, "name", "bytes", "footprint")) {
        yield* expectDoneOrRefused(ingest.archive([input]))
        yield* expectDoneOrRefused(preview(input), "CannotRead")
      }
      for (const options of around(safe, {}, ...optionNames, "home", "memoryPath")) {
        yield* expectDoneOrRefused(ingest.archive([conversation], options))
        yield* expectDoneOrRefused(preview(conversation, options))
        yield* expectDoneOrRefused(ingest.sync(options))
        yield* expectDoneOrRefused(ingest.syncSession(safe, options), "NoSuchSession")
      }
      yield* expectDoneOrRefused(ingest.archive(safe))
      for (const ledger of [yield* Ledger, yield* Effect.provide(Ledger, Ledger.layerMemory)] as Array<any>) {
        for (const method of ["bookmarks", "setBookmarks", "storedSession"])
          yield* expectDoneOrRefused(ledger[method](value))
      }
    }).pipe(
      Effect.provide([intoMemory(), Logger.layer([])]),
      Effect.provideService(
        ConfigProvider.ConfigProvider,
        ConfigProvider.fromEnvRecord({ HOME: home, USERPROFILE: home }),
      ),
    )
  },
  { arbitrary: { runs: atLeast(15) } },
)
