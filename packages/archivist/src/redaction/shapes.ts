// Secrets that are known by their own shape, wherever they stand.
import { findAfter, type Finder, matchesOf, spanOf } from "./Finder.ts"
import { isSecret } from "./isSecret.ts"
import { isStandIn } from "./standIns.ts"

const { raw } = String

// `{n,}` would keep a backtracking entry for each character, and overflow on a run of some megabytes.
const atLeast = (count: number, characters: string): string => `${characters}{${count}}${characters}*`
const alnum = (count: number): string => atLeast(count, "[A-Za-z0-9]")
const urlSafe = (count: number): string => atLeast(count, raw`[\w-]`)
/** Looks back only once `prefix` is found. One pattern that opened with a look back would slow the search tenfold. */
const notAfter = (before: string, prefix: string): string => `${prefix}(?<!${before}${prefix})`
/** For a prefix that also ends ordinary words, as `sk-` does "task-". A word also starts after `\n` or `%20`. */
const opening = (prefix: string): string => notAfter(raw`[A-Za-z0-9](?<!\\[nrt]|%[0-9A-F]{2})`, prefix)

const providers = {
  age: `AGE-SECRET-KEY-1${alnum(50)}`,
  anthropicAndOpenAi: `${opening("sk-")}(?:(?:ant|proj|svcacct|admin|or-v1|None|lf)-${urlSafe(20)}|${alnum(20)})`,
  atlassian: `ATATT3${urlSafe(40)}`,
  aws: `${opening("A[KS]IA")}[A-Z0-9]{16}(?![A-Za-z0-9])`,
  databricks: `dapi[0-9a-f]{32}${alnum(0)}`,
  digitalOcean: `do[por]_v1_${alnum(64)}`,
  discord: raw`${opening(raw`[MNO][\w-]{23}`)}[\w-]{0,4}\.[\w-]{6}\.(?=[\w-]{0,37}\d)[\w-]{27,38}(?![\w-])`,
  discordWebhook: raw`/api/webhooks/\d{17,20}/(?<secret>${urlSafe(60)})`,
  docker: `dckr_[po]at_${urlSafe(24)}`,
  gitHub: `gh[pousr]_${alnum(30)}|github_pat_${atLeast(40, raw`\w`)}`,
  gitLab: `gl(?:pat|ptt|dt|rt)-${urlSafe(20)}`,
  google: raw`AIza${urlSafe(35)}|GOCSPX-${urlSafe(24)}|ya29\.(?:[a-z]\.)?${urlSafe(30)}`,
  grafana: `glsa_${atLeast(40, raw`\w`)}`,
  groq: `gsk_${alnum(40)}`,
  huggingFace: `${opening("hf_")}${alnum(30)}`,
  jsonWebToken: raw`${opening("eyJ")}(?<![_-]eyJ)${urlSafe(8)}\.eyJ${urlSafe(8)}\.${urlSafe(8)}`,
  linear: `lin_api_${atLeast(32, raw`\w`)}`,
  notion: `ntn_${alnum(40)}`,
  npm: `npm_${alnum(36)}`,
  onePassword: `ops_eyJ${atLeast(40, raw`[\w+/-]`)}`,
  perplexity: `pplx-${alnum(40)}`,
  pyPi: `pypi-AgE${urlSafe(40)}`,
  replicate: `${opening("r8_")}${alnum(37)}`,
  sendGrid: raw`SG\.[\w-]{16,32}\.${urlSafe(32)}`,
  shopify: `shp(?:at|ca|pa|ss)_${alnum(32)}`,
  slack: raw`(?:xox[abeoprs]|xapp)-\d${urlSafe(10)}|hooks\.slack\.com/services/T${atLeast(24, "[A-Za-z0-9/]")}`,
  stripe: `[sr]k_(?:live|test)_${alnum(16)}|whsec_${alnum(24)}`,
  supabase: `sbp_${alnum(40)}|sb_secret_${urlSafe(24)}`,
  telegram: raw`${notAfter(raw`[\d%](?<!%[0-9A-F]{2})`, raw`\d{6}`)}\d{0,6}:AA${urlSafe(30)}`,
  vault: raw`hv[sb]\.${urlSafe(24)}`,
  xAi: `xai-${alnum(40)}`,
}

const providerToken = new RegExp(Object.values(providers).join("|"), "g")

/** Tokens that name their provider, such as `ghp_…`. */
export const providerTokens: Finder = function* (text) {
  for (const token of matchesOf(providerToken, text)) {
    const { end } = spanOf(token)
    const secret = token.groups?.secret ?? token[0]
    yield { start: end - secret.length, end }
  }
}

// A pasted key's lines may be indented, quoted, numbered or joined by escapes, and its end may be cut off.
const lineGap = raw`(?:\\[nr]|[^A-Za-z]){0,40}?`

const privateKey = new RegExp(
  [
    "-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----",
    raw`(?:${lineGap}(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n\\]{0,100}(?=[\r\n\\])){0,4}`,
    `(?:${lineGap}${atLeast(20, "[A-Za-z0-9+/=]")}){1,1000}`,
    "(?:[^]{0,100}?-----END [A-Z0-9 ]{1,40}-----)?",
  ].join(""),
  "g",
)

/** PEM, OpenSSH and PGP private keys. */
export const privateKeys: Finder = (text) =>
  text.includes("-----BEGIN") ? Array.from(text.matchAll(privateKey), (key) => spanOf(key)) : []

const endsUrl = raw`\s"<>\x60\\`
const port = raw`(?:\d{1,5}|\$\w{1,40}|\$?\{[\w.:-]{1,40}\})[/?#,;)\]']`

const urlPassword = new RegExp(
  [
    raw`(?<user>://[^${endsUrl}':/?#[\]]{0,128}:)(?!${port}|/)`,
    // Up to the last "@" of the authority or, for a password with a "/" in it, up to the first.
    `(?<password>[^${endsUrl}/]{1,2048}|[^${endsUrl}@]{1,128}[^${endsUrl}@/])(?=@(?!sha256:))`,
  ].join(""),
  "g",
)

/** The password in `scheme://user:password@host`. */
export const urlPasswords: Finder = function* (text) {
  if (!text.includes("@")) return
  for (const match of text.matchAll(urlPassword)) {
    const { user = "", password = "" } = match.groups ?? {}
    if (!isStandIn(password)) yield { start: match.index + user.length, end: spanOf(match).end }
  }
}

/** A token in the place of the user's name, as in `https://token@host`. */
export const urlTokens: Finder = findAfter(/:\/\/[\w-]{20,200}(?=:?@)/g, (text, { start, end }) => {
  const user = { start: start + "://".length, end }
  return isSecret(text.slice(user.start, user.end), "possible") ? user : undefined
})
