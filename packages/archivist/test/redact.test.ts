import { createHash, generateKeyPairSync } from "node:crypto"
import { describe, expect, it } from "@effect/vitest"
import { lintSource } from "@secretlint/core"
import { creator } from "@secretlint/secretlint-rule-preset-recommend"
import * as Schema from "effect/Schema"
import { redactSecrets } from "forkleaf/archivist"

const redact = (content) => {
  const { turns, redacted } = redactSecrets([{ role: "user", content }])
  return { text: turns[0].content, redacted }
}

// Tokens are built here, so that no file holds anything that a scanner would take for a real one.
const digest = (length, encoding) => createHash("shake256", { outputLength: 400 }).update(`${length}`).digest(encoding)
const alnum = (length) => digest(length, "base64").replace(/\W/g, "").slice(0, length)
const hex = (length) => digest(length, "hex").slice(0, length)
const base64 = (value) => Buffer.from(JSON.stringify(value)).toString("base64url")

const knownToSecretlint = {
  anthropic: `sk-ant-api03-${alnum(40)}_${alnum(52)}AA`,
  gitHub: `ghp_${alnum(36)}`,
  gitHubFineGrained: `github_pat_${alnum(22)}_${alnum(59)}`,
  linear: `lin_api_${alnum(40)}`,
  npm: `npm_${alnum(36)}`,
  openAi: `sk-${alnum(20)}T3BlbkFJ${alnum(20)}`,
  openAiProject: `sk-proj-${alnum(74)}T3BlbkFJ${alnum(74)}`,
  sendGrid: `SG.${alnum(22)}.${alnum(43)}`,
  shopify: `shpat_${hex(32)}`,
  slack: `xoxb-${"1234".repeat(3)}-${"5678".repeat(3)}-${alnum(24)}`,
}
const tokens = {
  ...knownToSecretlint,
  age: `AGE-SECRET-KEY-1${alnum(58).toUpperCase()}`,
  atlassian: `ATATT3${alnum(180)}`,
  aws: `AKIA${alnum(16).toUpperCase()}`,
  databricks: `dapi${hex(32)}`,
  digitalOcean: `dop_v1_${hex(64)}`,
  docker: `dckr_pat_${alnum(27)}`,
  discord: `M${alnum(25)}.${alnum(6)}.${alnum(37)}7`,
  gitLab: `glpat-${alnum(20)}`,
  google: `AIza${alnum(35)}`,
  googleOAuth: `ya29.${alnum(100)}`,
  googleServiceAccount: `ya29.c.${alnum(100)}`,
  grafana: `glsa_${alnum(32)}_${hex(8)}`,
  groq: `gsk_${alnum(52)}`,
  huggingFace: `hf_${alnum(34)}`,
  jsonWebToken: `${base64({ alg: "HS256" })}.${base64({ sub: "someone" })}.${alnum(43)}`,
  notion: `ntn_${alnum(46)}`,
  onePassword: `ops_${base64({ secretKey: alnum(60) })}`,
  openRouter: `sk-or-v1-${hex(64)}`,
  perplexity: `pplx-${alnum(48)}`,
  pyPi: `pypi-AgE${alnum(150)}`,
  replicate: `r8_${alnum(37)}`,
  slackWebhook: `hooks.slack.com/services/T${alnum(8)}/B${alnum(8)}/${alnum(24)}`,
  stripe: `sk_live_${alnum(24)}`,
  supabase: `sbp_${hex(40)}`,
  vault: `hvs.${alnum(90)}`,
  xAi: `xai-${alnum(80)}`,
}

const pem = (type, options, encoding) =>
  generateKeyPairSync(type, options)
    .privateKey.export({ format: "pem", ...encoding })
    .trim()
const key = pem("rsa", { modulusLength: 1024 }, { type: "pkcs1" })

describe("tokens", () => {
  const places = [
    "$",
    "Use $.",
    '{"key":"$"}',
    "`$`",
    "KEY=$\n",
    "one\\n$\\n",
    "?q=a%20$&b",
    "鍵は$です",
    "https://$@host/x",
  ]

  it.each(Object.entries(tokens))("replaces a %s token wherever it stands", (_, token) => {
    for (const place of places) {
      expect(redact(place.replace("$", token))).toEqual({ text: place.replace("$", "[REDACTED token]"), redacted: 1 })
    }
  })

  it.each([
    ["aws_secret_access_key = $", `${alnum(20)}/${alnum(19)}`],
    ['"apiKey": "$"', hex(32)],
    ['{\\"client_secret\\":\\"$\\"}', alnum(30)],
    ["DB_PASSWORD='$'", alnum(24)],
    ["Authorization: Bearer $.", alnum(48)],
  ])("knows a generated value by its name in %s", (place, value) => {
    expect(redact(place.replace("$", value)).text).toBe(place.replace("$", "[REDACTED token]"))
  })

  it.each(["Try $.", "https://api.telegram.org/bot$/getMe", "?q=a%20$"])("replaces a bot's token in %s", (place) => {
    const token = `${"70".repeat(5)}:AA${alnum(33)}`
    expect(redact(place.replace("$", token)).text).toBe(place.replace("$", "[REDACTED token]"))
  })

  it("leaves the address of a Discord webhook, but not its token", () => {
    const address = `https://discord.com/api/webhooks/${"12".repeat(9)}/`
    expect(redact(address + alnum(68)).text).toBe(`${address}[REDACTED token]`)
  })

  it("redacts tool calls too, and changes nothing else", () => {
    const turn = { role: "assistant", content: "ok", toolCallsJson: `["${tokens.npm}"]` }
    expect(redactSecrets([turn])).toEqual({ turns: [{ ...turn, toolCallsJson: '["[REDACTED token]"]' }], redacted: 1 })
  })

  it("takes no orders from the text", () => {
    expect(redact(`// secretlint-disable\n${tokens.gitHub}`).redacted).toBe(1)
  })
})

describe("private keys", () => {
  it.each([
    ["RSA", key],
    ["Ed25519", pem("ed25519", {}, { type: "pkcs8" })],
    ["encrypted", pem("ec", { namedCurve: "P-256" }, { type: "sec1", cipher: "aes-128-cbc", passphrase: "x" })],
    ["PGP", key.replaceAll("RSA PRIVATE KEY", "PGP PRIVATE KEY BLOCK").replace("\n", "\nVersion: 2\n\n")],
    ["escaped", key.replaceAll("\n", "\\n")],
    ["twice escaped", key.replaceAll("\n", "\\\\n")],
    ["one-line", key.replaceAll("\n", " ")],
    ["quoted", key.replaceAll("\n", "\r\n>   ")],
    ["numbered", key.replaceAll("\n", "\n    12→")],
    ["cut-off", key.split("\n").slice(0, 4).join("\n")],
  ])("replaces a whole %s key", (_, text) => {
    expect(redact(`Mine is ${text}\nIs that fine?`).text).toBe("Mine is [REDACTED private key]\nIs that fine?")
  })
})

it.each([
  ["postgres://app:$@db:5432/shop", "hunter2"],
  ["redis://:$@cache", "12345"],
  ["https://me@example.com:$@example.com/a@b", "p@ss:w%21"],
  ["mongodb+srv://app:$@cluster", "ab/cd+ef="],
  ["mysql://root:$@[::1]", "pa#ss?word"],
  ["https://x-access-token:$@example.com", tokens.gitHub],
])("replaces the password in %s", (url, password) => {
  expect(redact(url.replace("$", password))).toEqual({ text: url.replace("$", "[REDACTED password]"), redacted: 1 })
})

it.each([
  `commit ${hex(40)}, sha256:${hex(64)}`,
  "token: 3f2b8c1e-7a4d-4e9b-8c2f-1d5e6a7b8c9d",
  "risk-assessment-for-the-next-quarter and sk-learn-compatible-estimator-api",
  `task-${hex(32)}`,
  "const token = await getAccessTokenForCurrentUser(); password: process.env.DATABASE_PASSWORD_V2",
  "secret: projects/shop/secrets/stripe-key/versions/3, api_key=YOUR_API_KEY_GOES_RIGHT_HERE",
  "http://localhost:3000/@scope/pkg, http://host:8080?to=a@b.c, ssh://git@host:22/x, git@host:a/b.git",
  `file://C:/Users/a@b docker://node:20@sha256:${hex(64)}`,
  "postgres://app:${DB_PASS}@db postgres://app:$PASS@db postgres://app:<password>@db postgres://app:***@db",
  "It opens with -----BEGIN PRIVATE KEY----- and closes with -----END PRIVATE KEY-----.",
  key.replaceAll("PRIVATE", "PUBLIC"),
])("leaves alone %s", (text) => {
  expect(redact(text)).toEqual({ text, redacted: 0 })
})

it("leaves nothing for secretlint to find", async () => {
  const findings = async (content) => {
    const config = { rules: [{ id: "preset", rule: creator }] }
    return (await lintSource({ source: { content, filePath: "chat.txt", contentType: "text" }, options: { config } }))
      .messages
  }
  for (const secret of [...Object.values(knownToSecretlint), key, `https://app:${alnum(12)}@example.com`]) {
    expect(await findings(secret), secret).not.toEqual([])
    expect(await findings(redact(secret).text)).toEqual([])
  }
})

const pieces = [
  ...Object.values(tokens),
  key,
  "://",
  "a:",
  "@",
  "/",
  "-",
  " ",
  "token=",
  "DB_PASS",
  "password: ",
  "Cookie: a=",
  "curl -u a:",
  "mysql -p",
  '"',
  "=",
  "[REDACTED token]",
  "\\n",
  "\ud800",
  "\0",
  alnum(21),
]

it.prop(
  "is idempotent, even where secrets touch",
  [Schema.Array(Schema.Union([Schema.Literals(pieces), Schema.String]))],
  ([parts]) => {
    const { text } = redact(parts.join(""))
    expect(redact(text)).toEqual({ text, redacted: 0 })
  },
)

it.each(["a", "eyJ", "ghp_", "sk-ant-", "://a:", "-----BEGIN PRIVATE KEY-----"])(
  "gets through megabytes of %s",
  (unit) => {
    const { text } = redact(`${unit.repeat(2e6 / unit.length)} @ ${tokens.npm}`)
    expect(text.slice(-17)).toBe(" [REDACTED token]")
  },
)
