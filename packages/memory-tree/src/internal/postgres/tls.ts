import { isIP } from "node:net"
import { checkServerIdentity, type ConnectionOptions, type PeerCertificate, type SecureVersion } from "node:tls"
import * as Result from "effect/Result"
import type { Settings } from "./connectionString.ts"

/** From the weakest to the strongest. */
const modes = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"] as const
type Mode = (typeof modes)[number]

const versions: ReadonlyArray<SecureVersion> = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"]

/** The text of those files that exist. */
export interface TlsFiles {
  readonly root?: string | undefined
  readonly revoked?: string | undefined
  readonly certificate?: string | undefined
  readonly key?: string | undefined
}

/** One way to connect: in plain text, or by TLS with these options. */
export type Transport = false | ConnectionOptions

const isWeaker = (mode: Mode, than: Mode): boolean => modes.indexOf(mode) < modes.indexOf(than)

/** The mode that the settings come to, or why they contradict each other. */
export const modeOf = (settings: Settings): Result.Result<Mode, string> => {
  const { ssl, sslmode, sslrootcert } = settings
  const wantsTls = /^(?:true|1)$/i.test(ssl ?? "")
  const wantsPlain = /^(?:false|0)$/i.test(ssl ?? "")
  if (ssl !== undefined && !wantsTls && !wantsPlain)
    return Result.fail("its ssl is neither true nor false. Use sslmode")

  const byDefault =
    sslrootcert === "system"
      ? "verify-full"
      : settings.requiressl === "1"
        ? "require"
        : wantsPlain
          ? "disable"
          : "prefer"
  const named = modes.find((mode) => mode === (sslmode ?? byDefault))
  if (named === undefined) return Result.fail(`its sslmode is not one of ${modes.join(", ")}`)
  if (sslrootcert === "system" && named !== "verify-full") {
    return Result.fail("sslrootcert=system needs sslmode=verify-full, since anyone can get a public certificate")
  }
  // The driver cannot bind a login to its channel. Verifying the server in full keeps out the same impostors.
  if (settings.channel_binding === "require") return Result.succeed("verify-full")
  return Result.succeed(wantsTls && isWeaker(named, "require") ? "require" : named)
}

/** As in Node, but libpq also lets a certificate that lists no address have one as its name. */
const checkName = (host: string, certificate: PeerCertificate): Error | undefined => {
  const others = certificate.subjectaltname?.split(", ") ?? []
  const listsAddresses = others.some((name) => name.startsWith("IP Address:"))
  const isNamed = others.includes(`DNS:${host}`) || (!listsAddresses && certificate.subject?.CN === host)
  if (isIP(host) !== 0 && isNamed) return undefined
  const mismatch = checkServerIdentity(host, certificate)
  // The error holds the certificate, whose root is its own issuer. Whoever logged it as JSON would crash.
  return mismatch && Object.assign(mismatch, { cert: undefined })
}

const optionsFor = (
  mode: Mode,
  host: string,
  settings: Settings,
  files: TlsFiles,
): Result.Result<ConnectionOptions, string> => {
  const mustVerify = !isWeaker(mode, "verify-ca")
  const { sslrootcert = "system", ssl_min_protocol_version: min, ssl_max_protocol_version: max } = settings
  if (mustVerify && files.root === undefined && sslrootcert !== "system") {
    return Result.fail("the root certificate file that sslrootcert names does not exist")
  }
  if (files.root?.includes("-----BEGIN") === false) return Result.fail("the root certificate file is not in PEM form")
  if (files.certificate !== undefined && files.key === undefined) {
    return Result.fail("there is a client certificate, but its key file (sslkey) does not exist")
  }
  const [minVersion, maxVersion] = [min, max].map((given) =>
    versions.find((name) => name.toLowerCase() === given?.toLowerCase()),
  )
  if ((min && !minVersion) || (max && !maxVersion))
    return Result.fail(`a TLS version is not one of ${versions.join(", ")}`)

  // With no root file the public authorities are trusted, and their word is worth nothing without the name.
  const checksName = mode === "verify-full" || (mustVerify && files.root === undefined)
  return Result.succeed({
    // In any mode, a root file that exists is used.
    rejectUnauthorized: mustVerify || files.root !== undefined,
    checkServerIdentity: (_, certificate) => (checksName ? checkName(host, certificate) : undefined),
    ca: files.root,
    crl: files.revoked?.match(/-----BEGIN[^]*?-----END.*/g) ?? undefined,
    ...(files.certificate !== undefined && {
      cert: files.certificate,
      key: files.key,
      passphrase: settings.sslpassword,
    }),
    ...(settings.sslsni === "0" && { servername: "" }),
    ...(minVersion && { minVersion }),
    ...(maxVersion && { maxVersion }),
  })
}

/** The ways to try, in order. */
export const transportsFor = (
  mode: Mode,
  host: string,
  settings: Settings,
  files: TlsFiles,
): Result.Result<readonly [Transport, Transport?], string> =>
  mode === "disable"
    ? Result.succeed([false])
    : Result.map(optionsFor(mode, host, settings, files), (tls) =>
        mode === "allow" ? [false, tls] : mode === "prefer" ? [tls, false] : [tls],
      )

/** The driver gives this failure no code. */
export const NO_TLS = "The server does not support TLS"

/** What a failure of TLS means to a person, or nothing if it is another failure. */
export const tlsProblem = (code: string, message: string): string | undefined => {
  if (message === NO_TLS) return "the server does not offer TLS, and the connection asks for it"
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID") return `the server's certificate is for another host (${message.trim()})`
  if (/CERT|CRL|^UNABLE_TO_|^INVALID_(?:CA|PURPOSE)$/.test(code) && !code.startsWith("ERR_")) {
    return `the server's certificate is not trusted (${message}). Name its authority's certificate in sslrootcert`
  }
  if (/^ERR_SSL_.*ALERT.*(?:CERT|UNKNOWN_CA)/.test(code)) return `the server refused the client certificate (${code})`
  return /^ERR_(?:SSL|TLS|OSSL)_/.test(code) ? `TLS could not be set up (${code})` : undefined
}
