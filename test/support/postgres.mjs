import { execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import { chownSync, mkdtempSync, rmSync, writeFileSync, readFileSync } from "node:fs"
import { createServer } from "node:net"
import { tmpdir } from "node:os"
import { join } from "node:path"

/** The folder of PostgreSQL's server programs. The tests that need a server are skipped without it. */
export const postgresBin = process.env.FORKLEAF_POSTGRES_BIN

/** The same for a server that has pgvector. */
export const pgvectorBin = process.env.FORKLEAF_PGVECTOR_BIN

/** The program `pgbouncer`. */
export const pgbouncer = process.env.FORKLEAF_PGBOUNCER

const freePort = () =>
  new Promise((resolve) => {
    const server = createServer().listen(0, "127.0.0.1", () => {
      const { port } = server.address()
      server.close(() => resolve(port))
    })
  })

/** Makes two authorities, `root` and `stranger`. The first signs `server`, for 127.0.0.1, and `client`. */
const makeCertificates = (openssl) => {
  const make = (name, subject, ...more) =>
    openssl(
      ...`req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=${subject}`.split(" "),
      ...`-keyout ${name}.key -out ${name}.crt`.split(" "),
      ...more,
    )
  const signed = "-CA root.crt -CAkey root.key -addext basicConstraints=CA:FALSE".split(" ")
  make("root", "root")
  make("stranger", "stranger")
  make("server", "127.0.0.1", ...signed, "-addext", "subjectAltName=DNS:db.invalid")
  make("client", "forkleaf", ...signed)
}

/** Starts a throw-away server on loopback. `rules` are lines of pg_hba.conf that go before the usual ones. */
export const startPostgres = async ({ tls = false, rules = [], bin = postgresBin } = {}) => {
  const dir = mkdtempSync(join(tmpdir(), "forkleaf-postgres-"))
  // PostgreSQL refuses to run as root.
  const nobody = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined
  if (nobody) chownSync(dir, nobody.uid, nobody.gid)
  const password = `pw${Math.random().toString(36).slice(2)}`
  const env = { PATH: process.env.PATH, HOME: dir, PGPASSWORD: password, PGDATA: join(dir, "data") }
  const options = { ...nobody, env, cwd: dir, encoding: "utf8", stdio: "pipe" }
  const run = (program, ...args) => execFileSync(join(bin, program), args, options)

  const port = await freePort()
  const urlOf = (database) => `postgres://forkleaf:${password}@127.0.0.1:${port}/${database}`
  const psql = (url, statement) => run("psql", "-XAtq", "-c", statement, url).trim()
  const withTls = `-c ssl=on -c ssl_cert_file=../server.crt -c ssl_key_file=../server.key -c ssl_ca_file=../root.crt`
  const settings = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=${dir} ${tls ? withTls : ""}`
  // Tests stop the server and never the machine, and recovery would sync the files of every database.
  const start = () => run("pg_ctl", "start", "-w", "-l", "log", "-o", `${settings} -c fsync=off`)
  const stop = (mode = "immediate") => run("pg_ctl", "stop", "-w", "-m", mode)
  let databases = 0

  writeFileSync(join(dir, "password"), password)
  run("initdb", "-U", "forkleaf", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync")
  const hba = join(env.PGDATA, "pg_hba.conf")
  writeFileSync(hba, [...rules, readFileSync(hba, "utf8")].join("\n"))
  if (tls) makeCertificates((...args) => execFileSync("openssl", args, options))
  start()
  return {
    /** Holds its socket, and its certificates and keys. */
    dir,
    port,
    password,
    urlOf,
    psql,
    start,
    stop,
    log: () => readFileSync(join(dir, "log"), "utf8"),
    /** The URL of a new, empty database. */
    createDatabase: (options = "") => {
      psql(urlOf("postgres"), `CREATE DATABASE memory${++databases} ${options}`)
      return urlOf(`memory${databases}`)
    },
    /** Starts PgBouncer in front of it, which gives each transaction the next connection and keeps no statement. */
    startPooler: async () => {
      const pooled = await freePort()
      const keepsStatements = !/ 1\.(?:1\d|20)\./.test(execFileSync(pgbouncer, ["--version"], options))
      const lines = [
        `[databases]\n* = host=127.0.0.1 port=${port} user=forkleaf password=${password}`,
        `[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = ${pooled}\nunix_socket_dir =\nauth_type = any`,
        "pool_mode = transaction\nserver_round_robin = 1\nlog_connections = 0\nlog_disconnections = 0",
        keepsStatements ? "max_prepared_statements = 0" : "",
      ]
      writeFileSync(join(dir, "pooler.ini"), lines.join("\n"))
      const pooler = spawn(pgbouncer, ["pooler.ini"], options)
      for (let said = ""; !said.includes("process up");) said += await once(pooler.stderr, "data")
      return { urlOf: (url) => url.replace(`:${port}/`, `:${pooled}/`), stop: () => pooler.kill("SIGKILL") }
    },
    remove: () => {
      try {
        stop()
      } finally {
        rmSync(dir, { recursive: true, force: true })
      }
    },
  }
}
