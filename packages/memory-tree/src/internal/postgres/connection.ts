import { readFileSync, statSync } from "node:fs"
import { homedir, userInfo } from "node:os"
import { join } from "node:path"
import { createSecureContext } from "node:tls"
import * as Config from "effect/Config"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Redacted from "effect/Redacted"
import { StoreError } from "../../domain/errors.ts"
import { parseConnectionString, passwordIn, serviceIn, type Settings, variables } from "./connectionString.ts"
import { type Server, serverOf } from "./server.ts"
import { modeOf, type Transport, transportsFor } from "./tls.ts"

/** All that it takes to connect. */
export interface Connection extends Server {
  readonly password: Redacted.Redacted | undefined
  readonly applicationName: string
  readonly options: string | undefined
  readonly transports: readonly [Transport, Transport?]
}

const isWindows = process.platform === "win32"

const variable = (name: string): Effect.Effect<string | undefined, string> =>
  Effect.mapError(Config.String(name).pipe(Config.withDefault(undefined)), () => `${name} cannot be read`)

/** Where libpq looks for a file that no setting names. */
const usualPath = Effect.fnUntraced(function* (onUnix: string, onWindows: string) {
  return isWindows
    ? join((yield* variable("APPDATA")) ?? homedir(), "postgresql", onWindows)
    : join((yield* variable("HOME")) ?? homedir(), onUnix)
})

/** A file's text. As in libpq, one that cannot be found is one that is not used. */
const textOf = (what: string, path: string | undefined): Effect.Effect<string | undefined, string> =>
  path === undefined || Option.isNone(Option.liftThrowable(statSync)(path))
    ? Effect.undefined
    : Effect.try({ try: () => readFileSync(path, "utf8"), catch: () => `the ${what} ${path} cannot be read` })

const serviceNamed = Effect.fnUntraced(function* (service: string) {
  const own = (yield* variable("PGSERVICEFILE")) ?? (yield* usualPath(".pg_service.conf", ".pg_service.conf"))
  const sharedFolder = yield* variable("PGSYSCONFDIR")
  for (const path of [own, sharedFolder && join(sharedFolder, "pg_service.conf")]) {
    const settings = serviceIn((yield* textOf("service file", path)) ?? "", service)
    if (settings !== undefined) return settings
  }
  return yield* Effect.fail(`its service is not defined in ${own}`)
})

/** What the text says, else its service, else the environment. */
const settingsOf = Effect.fnUntraced(function* (text: string): Effect.fn.Return<Settings, string> {
  const given = yield* Effect.fromResult(parseConnectionString(text))
  const environment: Record<string, string | undefined> = {}
  for (const [keyword, name] of Object.entries(variables)) environment[keyword] = yield* variable(name)
  const service = given.service ?? environment["service"]
  return { ...environment, ...(service !== undefined && (yield* serviceNamed(service))), ...given }
})

const savedPassword = Effect.fnUntraced(function* (settings: Settings, { host, port, database, user }: Server) {
  const path = settings.passfile ?? (yield* usualPath(".pgpass", "pgpass.conf"))
  const file = yield* Effect.orElseSucceed(textOf("password file", path), () => undefined)
  // libpq passes over a password file that others may read.
  if (file === undefined || (!isWindows && (statSync(path).mode & 0o077) !== 0)) return undefined
  const hosts = host.startsWith("/") ? [host, "localhost"] : [host]
  return hosts.map((name) => passwordIn(file, [name, String(port), database, user])).find(Boolean)
})

const transportsTo = Effect.fnUntraced(function* (
  server: Server,
  settings: Settings,
): Effect.fn.Return<Connection["transports"], string> {
  const mode = yield* Effect.fromResult(modeOf(settings))
  // A socket does not leave the machine, and PostgreSQL offers no TLS on one.
  if (mode === "disable" || "path" in server.address) return [false]

  const read = Effect.fnUntraced(function* (what: string, path: string | undefined, usualName: string) {
    return yield* textOf(what, path ?? (yield* usualPath(join(".postgresql", usualName), usualName)))
  })
  const root = yield* settings.sslrootcert === "system"
    ? textOf("root certificate file", yield* variable("SSL_CERT_FILE"))
    : read("root certificate file", settings.sslrootcert, "root.crt")
  const revoked = root && (yield* read("certificate revocation list", settings.sslcrl, "root.crl"))
  const certificate =
    settings.sslcertmode === "disable"
      ? undefined
      : yield* read("client certificate", settings.sslcert, "postgresql.crt")
  const key = certificate && (yield* read("client certificate's key", settings.sslkey, "postgresql.key"))
  const transports = yield* Effect.fromResult(
    transportsFor(mode, server.host, settings, { root, revoked, certificate, key }),
  )

  // Tried here, since the driver would throw in an event handler, which ends the process.
  yield* Effect.try({
    try: () => transports.forEach((transport) => transport && createSecureContext(transport)),
    catch: (cause) => `a certificate file, the key or sslpassword cannot be used (${String(cause)})`,
  })
  return transports
})

const cannotOpen =
  (store: string) =>
  (detail: string): StoreError =>
    new StoreError({ store, reason: { _tag: "CannotOpen", detail } })

/** What libpq would make of a URL or a keyword string, with the PG* variables and the files that it reads. */
export const connectionFor = Effect.fnUntraced(function* (
  text: Redacted.Redacted,
): Effect.fn.Return<Connection, StoreError> {
  const { settings, server } = yield* Effect.gen(function* () {
    const settings = yield* settingsOf(Redacted.value(text))
    // A container's user may have no name.
    const localUser = Option.getOrUndefined(Option.liftThrowable(() => userInfo().username)())
    return { settings, server: yield* Effect.fromResult(serverOf(settings, (yield* variable("USER")) ?? localUser)) }
  }).pipe(Effect.mapError(cannotOpen("that connection string")))

  return yield* Effect.gen(function* () {
    const password = settings.password ?? (yield* savedPassword(settings, server))
    return {
      ...server,
      password: password === undefined ? undefined : Redacted.make(password),
      applicationName: settings.application_name ?? "forkleaf",
      options: settings.options,
      transports: yield* transportsTo(server, settings),
    }
  }).pipe(Effect.mapError(cannotOpen(server.location)))
})
