import { copyFileSync, mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import * as ConfigProvider from "effect/ConfigProvider"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { afterAll, beforeAll } from "vitest"
import { postgresBin, startPostgres } from "../../../test/support/postgres.mjs"
import { tempDir } from "../../../test/support/sandbox.ts"
import { openPostgres } from "../src/internal/postgres/openPostgres.ts"

describe.skipIf(!postgresBin)("connecting to PostgreSQL", () => {
  let secure: Awaited<ReturnType<typeof startPostgres>>
  let plain: typeof secure
  beforeAll(async () => {
    const rules = [
      "hostnossl only_tls,by_certificate all all reject",
      "hostssl only_plain all all reject",
      "hostssl by_certificate all all cert",
    ]
    secure = await startPostgres({ tls: true, rules })
    plain = await startPostgres()
    for (const name of ["only_tls", "only_plain", "by_certificate"])
      secure.psql(secure.urlOf("postgres"), `CREATE DATABASE ${name}`)
  })
  afterAll(() => [secure, plain].forEach((server) => server.remove()))

  /** `TLS` or `plain`, as the server sees it, or else the error. Only `env` is in the environment. */
  const connect = (text: string, env = {}) =>
    openPostgres(Redacted.make(text.replaceAll("$dir", secure.dir))).pipe(
      Effect.flatMap(({ sql }) => sql`SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()`),
      Effect.map(([row]) => (row?.ssl ? "TLS" : "plain")),
      Effect.catchTag("StoreError", (error) => {
        for (const { password } of [secure, plain])
          expect(JSON.stringify([error, error.message])).not.toContain(password)
        return Effect.succeed(`${error.reason._tag}: ${error.message}`)
      }),
      Effect.scoped,
      Effect.provide(ConfigProvider.layer(ConfigProvider.fromEnv({ env: { HOME: tempDir(), ...env } }))),
    )

  const untrusted = /^CannotOpen: .*certificate is not trusted/
  const otherName = "host=other.invalid&hostaddr=127.0.0.1"

  it.live.each<[string, string, string | RegExp]>([
    ["postgres", "", /^TLS/],
    ["postgres", "sslmode=disable", /^plain/],
    ["postgres", "sslmode=allow", /^plain/],
    ["only_tls", "sslmode=allow", /^TLS/],
    ["only_tls", "sslmode=disable", /^AccessDenied/],
    ["only_plain", "sslmode=prefer", /^plain/],
    ["only_plain", "sslmode=require", /^AccessDenied/],
    ["postgres", "ssl=true", /^TLS/],
    ["postgres", "sslmode=require", /^TLS/],
    ["postgres", "sslmode=require&sslrootcert=$dir/stranger.crt", untrusted],
    ["only_tls", "sslrootcert=$dir/stranger.crt", untrusted],
    ["postgres", "sslmode=verify-ca", untrusted],
    ["postgres", "sslmode=verify-full", untrusted],
    ["postgres", "sslrootcert=system", untrusted],
    ["postgres", `sslmode=verify-ca&sslrootcert=$dir/root.crt&${otherName}`, /^TLS/],
    ["postgres", `sslmode=verify-full&sslrootcert=$dir/root.crt&${otherName}`, /certificate is for another host/],
    ["postgres", "sslmode=verify-full&sslrootcert=$dir/root.crt&host=db.invalid&hostaddr=127.0.0.1", /^TLS/],
    ["postgres", "sslmode=verify-full&sslrootcert=$dir/root.crt", /^TLS/],
    ["postgres", "sslmode=verify-full&sslrootcert=$dir/missing.crt", /root certificate file .* does not exist/],
    ["postgres", "sslmode=verify-full&sslrootcert=$dir/password", /not in PEM form/],
    ["postgres", "sslmode=verify-full&host=$dir", /^plain/],
    ["by_certificate", "sslcert=$dir/client.crt&sslkey=$dir/client.key", /^TLS/],
    ["by_certificate", "", /^AccessDenied: .*client certificate/],
    ["by_certificate", "sslcert=$dir/stranger.crt&sslkey=$dir/stranger.key", /certificate/],
    ["by_certificate", "sslcert=$dir/client.crt&sslkey=$dir/stranger.key", /^CannotOpen: .*key/],
  ])("%s?%s gives %s", ([database, query, expected]) =>
    Effect.map(connect(`${secure.urlOf(database)}?${query}`), (result) => expect(result).toMatch(expected)),
  )

  it.live("goes without TLS only if that is allowed", () =>
    Effect.gen(function* () {
      const url = plain.urlOf("postgres")
      const results = [
        yield* connect(url),
        yield* connect(`${url}?ssl=true`),
        yield* connect(url, { PGSSLMODE: "require" }),
      ]
      const refused = expect.stringMatching(/^CannotOpen: .*does not offer TLS/)
      expect(results).toEqual(["plain", refused, refused])
      expect(yield* connect(`${url}?sslmode=disable`, { PGSSLMODE: "require" })).toBe("plain")
    }),
  )

  it.live("takes the rest from the PG* variables and libpq's files", () =>
    Effect.gen(function* () {
      const { dir, port, password } = secure
      const address = `host=127.0.0.1 port=${port}`
      const login = { PGUSER: "forkleaf", PGPASSWORD: password, PGDATABASE: "only_tls" }
      expect(
        yield* connect(address, { ...login, PGSSLMODE: "verify-full", PGSSLROOTCERT: join(dir, "root.crt") }),
      ).toBe("TLS")
      expect(yield* connect(`${address} sslrootcert=system`, { ...login, SSL_CERT_FILE: join(dir, "root.crt") })).toBe(
        "TLS",
      )

      const HOME = tempDir()
      mkdirSync(join(HOME, ".postgresql"))
      writeFileSync(join(HOME, ".pgpass"), `127.0.0.1:${port}:*:forkleaf:${password}\n`, { mode: 0o600 })
      writeFileSync(join(HOME, ".pg_service.conf"), "[memory]\nuser=forkleaf\ndbname=postgres\nsslmode=require\n")
      copyFileSync(join(dir, "root.crt"), join(HOME, ".postgresql/root.crt"))
      expect(yield* connect(`${address} service=memory sslmode=verify-full`, { HOME })).toBe("TLS")
      copyFileSync(join(dir, "stranger.crt"), join(HOME, ".postgresql/root.crt"))
      expect(yield* connect(address, { HOME, PGSERVICE: "memory" })).toMatch(untrusted)
    }),
  )
})
