import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import { layerPostgres } from "forkleaf/memory-tree/postgres"
import { afterAll, beforeAll, onTestFinished } from "vitest"
import { pgbouncer, pgvectorBin, startPostgres } from "../../../test/support/postgres.mjs"
import { embed, testModel } from "./suite/embedding.ts"
import { searchesByMeaning } from "./suite/meaning.ts"
import { archive, archiveMany, chat, found, problems, using } from "./suite/support.ts"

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

  it.skipIf(!pgbouncer)("works behind a transaction pooler, and leaves no lock there", async () => {
    const pooler = await server.startPooler()
    onTestFinished(() => void pooler.stop())
    const direct = newStore()
    const store = newStore(pooler.urlOf(direct.url))
    const beside: Array<boolean> = []
    const embedBeside = Effect.map(using(store)(embed()), ({ busy }) => beside.push(busy))
    await Effect.gen(function* () {
      yield* Effect.all([archiveMany(20), archive("garage", chat("My car is broken."))], { concurrency: 2 })
      const thrice = Effect.orDie(Effect.repeat(embedBeside, { times: 2 }))
      yield* testModel({ before: (inputs) => (inputs.includes("My car is broken.") ? thrice : Effect.void) }).use(
        embed(),
      )
      expect(beside).toEqual([true, true, true])
      expect(direct.tamper("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'")).toBe("0")
      expect([yield* testModel().use(found("faulty automobile")), yield* problems]).toEqual([["garage"], []])
    }).pipe(using(store), Effect.runPromise)
  })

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
