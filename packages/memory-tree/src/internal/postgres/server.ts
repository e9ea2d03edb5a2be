import { isIP } from "node:net"
import * as Result from "effect/Result"
import type { Settings } from "./connectionString.ts"

/** Where to connect, and as whom. */
export interface Server {
  /** Safe to print. */
  readonly location: string
  /** The name that its certificate is for, or the folder of its socket. */
  readonly host: string
  readonly port: number
  readonly address: { readonly path: string } | { readonly host: string; readonly port: number }
  readonly user: string
  readonly database: string
  /** The default is the driver's, 5. */
  readonly connectSeconds: number | undefined
}

/** A demand for safety that the driver cannot meet. It is refused, never passed over. */
const unmetDemand = (settings: Settings): string | undefined => {
  if (settings.gssencmode === "require") return "gssencmode=require"
  if (settings.sslcertmode === "require") return "sslcertmode=require"
  return (["require_auth", "requirepeer", "sslcrldir"] as const).find((keyword) => settings[keyword] !== undefined)
}

/** The server that the settings name, or why they name none. `localUser` is the operating system's. */
export const serverOf = (settings: Settings, localUser: string | undefined): Result.Result<Server, string> => {
  const { hostaddr, host = hostaddr, user = localUser, dbname: database = user } = settings
  const port = Number(settings.port ?? 5432)
  const seconds = settings.connect_timeout === undefined ? undefined : Number(settings.connect_timeout)

  // libpq would try this machine, but what is left of an unset variable must not send a memory to whatever runs here.
  if (host === undefined) {
    return Result.fail(
      "it names no host, and PGHOST is not set. For a local server, give host=/var/run/postgresql or host=localhost",
    )
  }
  if (user === undefined || database === undefined) return Result.fail("it names no user, and PGUSER is not set")
  // These get into messages, and with the wrong separator they hold the settings that follow them.
  if ([host, user, database, settings.options ?? ""].some((name) => /(?:password|pwd)\s*=|:\/\/|\0/i.test(name))) {
    return Result.fail("its settings run together. Put a space between keywords, or ? and & between a URL's parameters")
  }
  if (`${host}${hostaddr}${settings.port}`.includes(","))
    return Result.fail("it lists several hosts, and only one is supported")
  if (!host.startsWith("/") && isIP(host) === 0 && !/^[\p{L}\d._-]+$/u.test(host)) {
    return Result.fail("its host is not a name, an address or the folder of a socket")
  }
  if (hostaddr !== undefined && isIP(hostaddr) === 0) return Result.fail("its hostaddr is not an IP address")
  if (!Number.isInteger(port) || port < 1 || port > 65_535)
    return Result.fail("its port is not a number from 1 to 65535")
  if (seconds !== undefined && !Number.isInteger(seconds))
    return Result.fail("its connect_timeout is not a whole number")
  const demand = unmetDemand(settings)
  if (demand !== undefined) return Result.fail(`it asks for ${demand}, which is not supported`)

  const shownHost = isIP(host) === 6 ? `[${host}]` : host.replaceAll("/", "%2F")
  const isSocket = hostaddr === undefined && host.startsWith("/")
  return Result.succeed({
    location: `postgres://${user}@${shownHost}${settings.port === undefined ? "" : `:${port}`}/${database}`,
    host,
    port,
    address: isSocket ? { path: `${host}/.s.PGSQL.${port}` } : { host: hostaddr ?? host, port },
    user,
    database,
    connectSeconds: seconds !== undefined && seconds <= 0 ? Infinity : seconds,
  })
}
