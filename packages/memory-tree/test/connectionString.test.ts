// Nothing here connects: the defaults of host, port and socket would reach whatever runs on the machine.
import { expect, it } from "@effect/vitest"
import * as Result from "effect/Result"
import { parseConnectionString, passwordIn, serviceIn } from "../src/internal/postgres/connectionString.ts"
import { serverOf } from "../src/internal/postgres/server.ts"
import { modeOf } from "../src/internal/postgres/tls.ts"

const parsed = (text: string) => Result.getOrThrow(parseConnectionString(text))
const server = (text: string) => Result.flatMap(parseConnectionString(text), (settings) => serverOf(settings, "local"))

it("reads a URL and a keyword string alike", () => {
  const settings = { user: "me", password: "p@ss 'w+/", host: "::1", port: "7", dbname: "a b", options: "-c x=1" }
  expect(parsed("postgresql://me:p@ss%20'w+%2F@[::1]:7/a%20b?options=-c+x%3D1&pgbouncer=true")).toEqual(settings)
  expect(
    parsed(String.raw` user=me password = 'p@ss \'w+/' host=::1 port=7 dbname=a\ b options='-c x=1'` + "\n"),
  ).toEqual(settings)
})

it.each([
  [
    "postgres://me:plum@db.invalid/memory?password=plum",
    "postgres://me@db.invalid/memory",
    { host: "db.invalid", port: 5432 },
  ],
  ["postgres:///memory?host=/run/db", "postgres://local@%2Frun%2Fdb/memory", { path: "/run/db/.s.PGSQL.5432" }],
  ["postgres://me:plum@%2Frun%2Fdb:7", "postgres://me@%2Frun%2Fdb:7/me", { path: "/run/db/.s.PGSQL.7" }],
  ["host=db.invalid hostaddr=192.0.2.1", "postgres://local@db.invalid/local", { host: "192.0.2.1", port: 5432 }],
])("fills in the defaults of %s, and shows it without its password", (text, location, address) =>
  expect(Result.getOrThrow(server(text))).toMatchObject({ location, address }),
)

it.each([
  ["postgres://me:plum@/memory", "no host"],
  ["dbname=memory password=plum", "no host"],
  ["postgres://me:12?a=plum@h/m", "percent-encoded"],
  ["postgres://me:plum%@h/m", "percent-encoded"],
  ["postgres://me:plum/m", "port"],
  ["postgres://h/m&password=plum", "run together"],
  ["postgres://h/m?sslMode=require", "about TLS"],
  ["jdbc:postgresql://h/m?password=plum", "postgres://"],
  ["host=h password=ripe plum", "keywords"],
  ["host=h password=ripe plum=x", "keywords"],
  ["host=h password='plum", "keywords"],
  ["Host=h;Password=plum", "keywords"],
  ["host=h;password=plum", "run together"],
  ["host=h dbname=postgres://me:plum@h/m", "run together"],
  ["host=me:plum@h", "not a name"],
  ["host=a,b", "several hosts"],
  ["host=h gssencmode=require", "not supported"],
])("refuses %s without quoting it", (text, cause) => {
  const refusal = Result.getOrThrow(Result.flip(server(text)))
  expect(refusal).toContain(cause)
  expect(refusal).not.toContain("plum")
})

it.each([
  ["", "prefer"],
  ["ssl=true", "require"],
  ["ssl=1&sslmode=disable", "require"],
  ["sslmode=verify-ca&ssl=true", "verify-ca"],
  ["ssl=false", "disable"],
  ["requiressl=1", "require"],
  ["sslrootcert=system", "verify-full"],
  ["sslmode=require&channel_binding=require", "verify-full"],
  ["sslrootcert=system&sslmode=require", undefined],
  ["ssl=maybe", undefined],
])("takes ?%s for %s", (query, mode) =>
  expect(Result.getOrUndefined(modeOf(parsed(`postgres://h?${query}`)))).toBe(mode),
)

it("reads libpq's files", () => {
  const passwords = "# h:1:d:u:no\r\n\r\nh:2:*:*:no\r\n\\:\\:1:*:d:u:a\\:b\\\\\r\n*:*:*:*:last"
  expect([passwordIn(passwords, ["::1", "1", "d", "u"]), passwordIn(passwords, ["h", "1", "d", "u"])]).toEqual([
    "a:b\\",
    "last",
  ])
  const services = "[a]\r\n# port=1\r\nhost=one\r\n\r\n[b]\r\nport=2"
  expect(["a", "b", "c"].map((name) => serviceIn(services, name))).toEqual([{ host: "one" }, { port: "2" }, undefined])
})
