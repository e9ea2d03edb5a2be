import { inspect } from "node:util"
import { describe, expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { MemoryTree } from "forkleaf/memory-tree"
import { layerPostgres } from "forkleaf/memory-tree/postgres"
import { afterAll, beforeAll } from "vitest"
import { postgresBin, startPostgres } from "../../../test/support/postgres.mjs"
import { embed, testModel } from "./suite/embedding.ts"
import { behavesAsAMemoryTree } from "./suite/index.ts"
import { archive, archiveMany, chat, found, problems, using, walkedSessions } from "./suite/support.ts"

describe.skipIf(!postgresBin)("on PostgreSQL", () => {
  let server: Awaited<ReturnType<typeof startPostgres>>
  beforeAll(async () => void (server = await startPostgres({ tls: true })))
  afterAll(() => server.remove())

  const newStore = (url = server.createDatabase()) => ({
    url,
    layer: (options = {}) => layerPostgres({ url: Redacted.make(url), ...options }),
    tamper: (statement: string) => server.psql(url, statement),
  })

  behavesAsAMemoryTree(newStore)

  it.effect("says what to install for search by meaning, and serves the rest without it", (context) => {
    const store = newStore()
    if (store.tamper("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'") !== "") context.skip()
    return Effect.gen(function* () {
      yield* archive("garage", chat("My car is broken."))
      expect((yield* Effect.flip(embed())).message).toMatch(/pgvector extension: install it/)
      expect([yield* found("car"), yield* problems]).toEqual([["garage"], []])
    }).pipe(using(store), testModel().use)
  })

  it.live("a refusal names its cause and never the password", () =>
    Effect.gen(function* () {
      const newer = newStore()
      yield* using(newer)(Effect.void)
      newer.tamper("UPDATE forkleaf_format SET version = 99")
      const { password } = server
      const cases = [
        [newer.url, "NewerFormat", "format 99"],
        [newer.url.replace(password, `${password}x`), "AccessDenied", "password authentication failed"],
        [`${newer.url}?password=${password}@x`, "AccessDenied", "password authentication failed"],
        [server.urlOf("nowhere"), "CannotOpen", 'database "nowhere" does not exist'],
        [server.createDatabase("ENCODING LATIN1 TEMPLATE template0"), "CannotOpen", "LATIN1"],
        [newer.url.replace(password, `12/${password}`), "CannotOpen", "percent-encoded"],
        [newer.url.replace(password, `12?${password}`), "CannotOpen", "percent-encoded"],
        [newer.url.replace("postgres:", "mysql:"), "CannotOpen", "postgres://"],
        [`${newer.url}?sslmode=sideways`, "CannotOpen", "sslmode"],
      ]
      for (const [url, reason, cause] of cases) {
        const error = yield* Effect.flip(using(newStore(url))(Effect.void))
        expect([error.reason._tag, error.message]).toEqual([reason, expect.stringContaining(cause!)])
        expect(JSON.stringify([error, error.message, error.stack, inspect(error, { depth: null })])).not.toContain(
          password,
        )
      }
    }),
  )

  it.live.each(["immediate", "fast"])(
    "a stop (%s) gives typed errors, loses nothing, and the same Layer recovers",
    (mode) =>
      Effect.gen(function* () {
        const acknowledged: Array<string> = []
        const writeUntilFailure = Effect.fnUntraced(function* (writer: string) {
          for (let index = 0; ; index++) {
            yield* archive(`${writer}${index}`, chat("Note"))
            if (acknowledged.push(`${writer}${index}`) === 40) setTimeout(() => server.stop(mode), 2)
          }
        }, Effect.flip)
        const errors = yield* Effect.forEach(["a", "b", "c"], writeUntilFailure, { concurrency: 3 })
        for (const error of errors)
          expect(error).toMatchObject({
            _tag: "SinkError",
            kind: "Unavailable",
            cause: { reason: { _tag: "Unavailable" } },
          })
        expect((yield* Effect.flip(found("note"))).reason._tag).toBe("Unavailable")
        server.start()
        expect(yield* walkedSessions).toEqual(expect.arrayContaining(acknowledged))
        expect([(yield* archive("after", chat("Back"))).status, yield* problems]).toEqual(["added", []])
      }).pipe(using(newStore())),
  )

  it.live("a frozen server gives a typed error in bounded time", () => {
    const store = newStore()
    return Effect.gen(function* () {
      yield* archiveMany(1)
      const backends = store
        .tamper("SELECT pid FROM pg_stat_activity WHERE application_name = 'forkleaf'")
        .split("\n")
        .map(Number)
      // An empty answer reads as 0, which would stop the tests themselves.
      expect(backends).not.toContain(0)
      const signal = (name: string) => Effect.sync(() => backends.forEach((pid) => process.kill(pid, name)))
      yield* signal("SIGSTOP")
      const error = yield* Effect.ensuring(Effect.flip(found("topics0x")), signal("SIGCONT"))
      expect(error.reason).toEqual({ _tag: "Unavailable", detail: expect.stringContaining("no answer") })
      expect(yield* found("topics0x")).toEqual(["s0"])
    }).pipe(using(store))
  })

  it.effect("forget does not claim to have erased the bytes", () =>
    Effect.gen(function* () {
      yield* archiveMany(1)
      expect(yield* MemoryTree.use((memory) => memory.forget("s0"))).toEqual({ sessionIds: ["s0"], erased: false })
    }).pipe(using(newStore())),
  )
})
