// Secrets that are named in another language than English.
import { findAfter, type Finder, type Span, wordSet } from "./Finder.ts"
import { isSecret } from "./isSecret.ts"
import type { Suspicion } from "./names.ts"
import { isCode } from "./standIns.ts"
import { endOfWord, readValue, type Value } from "./values.ts"

// These are without the endings that a language may add. Some languages have borrowed the English word.
const password = `
  парол|лозинк|κωδικό|contraseña|contrasena|senha|mot de passe|passwort|kennwort|wachtwoord|lösenord|passord
  adgangskode|salasana|hasło|heslo|jelszó|parolă|şifre|kata sandi|mật khẩu|密[码碼](?![学學])|口令|パスワード|비밀번호
  كلمة المرور|كلمة السر|رمز عبور|סיסמ|पासवर्ड|รหัสผ่าน
  password(?= (?:è|é|es|est|ist) )`
const keyOrToken = "ключ|токен|секрет|clave|chave|chiave|clé|jeton|schlüssel|密[钥鑰]|秘钥|令牌|トークン|토큰"

const clue = new RegExp(`${password.trim().replace(/\n */g, "|")}|${keyOrToken}`, "gi")
const namesKey = new RegExp(keyOrToken, "i")

/** After "for", "of" or "in" comes an account or a place. */
const beforeAccount = wordSet("для от к в у für von in mit para de do da del en em pour du dans voor dla")

/** How far past the name a value is looked for. */
const REACH = 80

const ending = String.raw`^[\p{L}\p{M}]{0,8}?["'*]{0,3}`

/** What may stand between a name and its value, in the order in which they are tried. */
const links = [
  new RegExp(String.raw`${ending}(?: [^\s:=：]{1,30}){0,4}? ?[:=：]\**\s*`, "u"), // `пароль от db1: `
  /^[^\s!-~]{0,8} ?(?=[!-~“])/, // `密码是`
  ...[0, 1, 2, 3, 4].map((count) => new RegExp(String.raw`${ending}(?: [\p{L}\p{M},–—-]{1,20}){${count}} `, "u")),
]

const suspicionOf = (name: string, link: string, value: Value, after: string): Suspicion | undefined => {
  const words = link.trimEnd().split(" ")
  if (beforeAccount.has(words.at(-1) ?? "")) return undefined
  if (namesKey.test(name)) return words.length > 2 ? "remote" : "possible"
  if (words.length > 1) return "likely"

  const isAssigned = /[:=：]/.test(link)
  if (/[a-z]/i.test(name)) return isAssigned && value.isQuoted ? "certain" : "likely"
  // Amid another script, Latin letters and digits are no word of the sentence.
  const endsLine = /^[ \t]*(?:[\r\n]|$)/.test(after)
  return value.isQuoted || /^\d{6,}$/.test(value.text) || (isAssigned && endsLine) ? "certain" : "likely"
}

const secretAfter = (text: string, { start, end }: Span): Span | undefined => {
  const isInsideWord = /[a-zа-я]{2}/.test(text.charAt(start - 1) + text.charAt(start))
  if (isInsideWord) return undefined
  const ahead = text.slice(end, end + REACH)
  for (const pattern of links) {
    const link = pattern.exec(ahead)?.[0]
    if (link === undefined) continue
    const value = readValue(text, end + link.length, endOfWord)
    const isData = /^[!-~]+$/.test(value.text) && (value.isQuoted || !isCode(value.text))
    const suspicion = suspicionOf(text.slice(start, end), link, value, text.slice(value.end, value.end + REACH))
    if (isData && suspicion !== undefined && isSecret(value.text, suspicion)) return value.wholeSpan()
  }
  return undefined
}

/** The value in `пароль hunter22`, `密码是hunter22` or `Das Passwort lautet hunter22`. */
export const secretsInOtherLanguages: Finder = findAfter(clue, secretAfter)
