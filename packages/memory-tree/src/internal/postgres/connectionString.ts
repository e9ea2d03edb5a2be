// libpq's two ways to write a connection. `pg-connection-string` does not fit: it takes a keyword string for a database's
// name, reads files as it parses, and knows neither the PG* variables nor `sslrootcert=system`.
// No refusal here quotes the text, since any part of a malformed one may be the password.
import * as Result from "effect/Result"

/** The keywords that have an effect, each with the variable that stands in for it. */
export const variables = {
  host: "PGHOST",
  hostaddr: "PGHOSTADDR",
  port: "PGPORT",
  dbname: "PGDATABASE",
  user: "PGUSER",
  password: "PGPASSWORD",
  passfile: "PGPASSFILE",
  service: "PGSERVICE",
  options: "PGOPTIONS",
  application_name: "PGAPPNAME",
  connect_timeout: "PGCONNECT_TIMEOUT",
  sslmode: "PGSSLMODE",
  requiressl: "PGREQUIRESSL",
  sslrootcert: "PGSSLROOTCERT",
  sslcrl: "PGSSLCRL",
  sslcrldir: "PGSSLCRLDIR",
  sslcert: "PGSSLCERT",
  sslkey: "PGSSLKEY",
  sslcertmode: "PGSSLCERTMODE",
  sslsni: "PGSSLSNI",
  ssl_min_protocol_version: "PGSSLMINPROTOCOLVERSION",
  ssl_max_protocol_version: "PGSSLMAXPROTOCOLVERSION",
  channel_binding: "PGCHANNELBINDING",
  gssencmode: "PGGSSENCMODE",
  require_auth: "PGREQUIREAUTH",
  requirepeer: "PGREQUIREPEER",
} as const

/** A connection's settings, by libpq's keywords. */
export type Settings = { readonly [Keyword in keyof typeof variables | "ssl" | "sslpassword"]?: string | undefined }

/** libpq's other keywords. To do without them makes no connection less safe. */
const harmless =
  /^(?:keepalives\w*|tcp_user_timeout|client_encoding|fallback_application_name|target_session_attrs|load_balance_hosts|sslcompression|sslnegotiation|krbsrvname|gsslib|gssdelegation)$/

const isKnown = (key: string): boolean =>
  Object.hasOwn(variables, key) || key === "ssl" || key === "sslpassword" || harmless.test(key)

const NOT_A_URL = "it is not of the form postgres://user:password@host:port/database, with the password percent-encoded"
const NOT_KEYWORDS =
  "it is not of the form host=… dbname=… password='…', in libpq's keywords. If it is a file's name, write ./ before it"

const url = /^postgres(?:ql)?:\/\/(?:([^/?]*)@)?(?:\[([^\]]*)\]|([^:/?]*))(?::([^/?]*))?(?:\/([^?]*))?(?:\?(.*))?$/is

const splitAt = (text: string, separator: string): readonly [string, string] => {
  const at = text.indexOf(separator)
  return at < 0 ? [text, ""] : [text.slice(0, at), text.slice(at + 1)]
}

const parseUrl = (text: string): Result.Result<Settings, string> => {
  const match = url.exec(text)
  if (match === null) return Result.fail(NOT_A_URL)
  const [, login = "", address, name = "", port = "", dbname = "", query = ""] = match
  const parameters = query.split("&").map((parameter) => splitAt(parameter, "="))

  // Other programs keep their own parameters in the same URL, and those are passed over.
  const foreign = parameters.filter(([key]) => !isKnown(key))
  // A password with a bare `/` or `?` spills into what follows it.
  if ([dbname, ...foreign.flat()].some((part) => part.includes("@"))) return Result.fail(NOT_A_URL)
  if (foreign.some(([key]) => /ssl|tls|encrypt/i.test(key))) {
    return Result.fail("it has a parameter about TLS that libpq does not know. Use sslmode and sslrootcert")
  }

  const [user, password] = splitAt(login, ":")
  const given = Object.entries({ user, password, host: address ?? name, port, dbname }).concat(
    // `URLSearchParams` writes the spaces between options as plus signs.
    parameters.map(([key, value]) => [key, key === "options" ? value.replaceAll("+", " ") : value]),
  )
  return Result.try({
    try: () =>
      Object.fromEntries(
        given
          .filter(([key, value]) => isKnown(key) && value !== "")
          .map(([key, value]) => [key, decodeURIComponent(value)]),
      ),
    catch: () => NOT_A_URL,
  })
}

const pairs = /(\w+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|(?!')((?:[^\s\\]|\\.)*))\s*/gsy

const parseKeywords = (text: string): Result.Result<Settings, string> => {
  const matches = [...text.matchAll(pairs)]
  const given = matches.map(
    ([, key = "", quoted, bare = ""]) => [key, (quoted ?? bare).replace(/\\(.)/gs, "$1")] as const,
  )
  const isWhole = matches.map(([pair]) => pair).join("") === text
  return isWhole && given.every(([key]) => isKnown(key))
    ? Result.succeed(Object.fromEntries(given.filter(([, value]) => value !== "")))
    : Result.fail(NOT_KEYWORDS)
}

/** The settings in a URL or a keyword string, or why it is neither. An empty value counts as none. */
export const parseConnectionString = (text: string): Result.Result<Settings, string> =>
  /^\s*\w+\s*=/.test(text) ? parseKeywords(text.trim()) : parseUrl(text.trim())

/** The settings of one service in the text of a service file, if it is there. */
export const serviceIn = (file: string, service: string): Settings | undefined => {
  const lines = file.split("\n").map((line) => line.trim())
  const start = lines.indexOf(`[${service}]`)
  if (start < 0) return undefined
  const end = lines.findIndex((line, at) => at > start && line.startsWith("["))
  const given = lines.slice(start + 1, end < 0 ? undefined : end).map((line) => splitAt(line, "="))
  return Object.fromEntries(
    given.map(([key, value]) => [key.trim(), value.trim()] as const).filter(([key]) => isKnown(key)),
  )
}

const passwordLine = /^((?:[^:\\]|\\.)*):((?:[^:\\]|\\.)*):((?:[^:\\]|\\.)*):((?:[^:\\]|\\.)*):((?:[^:\\]|\\.)*)/

/** The first password for this host, port, database and user in the text of a password file. */
export const passwordIn = (file: string, wanted: ReadonlyArray<string>): string | undefined => {
  const unescape = (field: string): string => field.replace(/\\(.)/g, "$1")
  const entries = file.split(/\r?\n/).map((line) => passwordLine.exec(line)?.slice(1) ?? [])
  const entry = entries.find((fields) =>
    wanted.every((value, at) => fields[at] === "*" || unescape(fields[at] ?? "") === value),
  )
  return entry?.[4] === undefined ? undefined : unescape(entry[4])
}
