import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { layerPostgres } from "forkleaf/memory-tree/postgres"
import { afterAll, beforeAll } from "vitest"
import { pgvectorBin, startPostgres } from "../../../test/support/postgres.mjs"
import { embed, testModel } from "./suite/embedding.ts"
import { searchesByMeaning } from "./suite/meaning.ts"
import { archive, chat, found, using } from "./suite/support.ts"

describe.skipIf(!pgvectorBin)("on PostgreSQL with pgvector", () => {
  let server: Awaited<ReturnType<typeof startPostgres>>
  beforeAll(async () => void (server = await startPostgres({ bin: pgvectorBin })))
  afterAll(() => server.remove())

  const newStore = (url = server.createDatabase()) => ({
    url,
    layer: (options = {}) => layerPostgres({ url, ...options }),
    tamper: (statement: string) => server.psql(url, statement),
  })

  searchesByMeaning(newStore)

  it.effect("tells a plain user what a superuser must run, and then finds the extension in any schema", () => {
    const admin = newStore()
    admin.tamper(`CREATE ROLE plain LOGIN PASSWORD '${server.password}'; GRANT CREATE ON SCHEMA public TO plain`)
    return Effect.gen(function* () {
      yield* archive("garage", chat("My car is broken."))
      expect((yield* Effect.flip(embed())).message).toContain("CREATE EXTENSION vector")
      admin.tamper(`CREATE SCHEMA "Add Ons"; GRANT USAGE ON SCHEMA "Add Ons" TO plain`)
      admin.tamper(`CREATE EXTENSION vector SCHEMA "Add Ons"`)
      yield* embed()
      expect(yield* found("faulty automobile")).toEqual(["garage"])
    }).pipe(using(newStore(admin.url.replace("forkleaf:", "plain:"))), testModel().use)
  })
})
