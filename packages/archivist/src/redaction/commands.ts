// Passwords that only their command gives away: `-p` is a password to mysql, and a port to ssh.
import { anyOf, findAfter, type Finder } from "./Finder.ts"
import { isSecret } from "./isSecret.ts"
import { endOfWord, readValue } from "./values.ts"

/** How far before an option its program is looked for. */
const COMMAND_LENGTH = 400

/** Matches `option`, if it comes soon after one of `programs` in the same command, which `\` may continue. */
const optionOf = (programs: string, option: string): RegExp =>
  new RegExp(
    String.raw` ${option}(?<=\b(?:${programs})(?=(?: \S{1,100}){0,2}\s{1,40}[-\\])(?:[^\n|]|\\\r?\n){0,${COMMAND_LENGTH}}?${option})`,
  )

const beforePassword = anyOf(
  [
    optionOf("mysql[a-z]{0,6}|mariadb(?:-dump)?|7z", "-p(?! )"),
    optionOf(
      "(?:docker|podman|az|oc|cf|registry) login|mongo(?:sh|dump|restore|export|import)|mosquitto_[ps]ub",
      "-p ",
    ),
    optionOf("sqlcmd|bcp|zip|unzip", "-P "),
    optionOf("redis-cli", "-a "),
    optionOf("ldap[a-z]{3,6}", "-w "),
    /sshpass -p ?/,
    /(?:IDENTIFIED|identified) (?:(?:WITH|with) \w{1,40} )?(?:BY|by) (?=['"])/,
  ],
  "g",
)

const beforeLogin = / (?:-[A-Za-z]{0,4}[uU] ?|-a |--(?:user|proxy-user|auth)[ =])(?=\\?["']?(?!-)[^\s:"']{0,100}:)/g
const httpClient = /\b(?:curl|https?|xh)(?:\.exe)? (?:[^\n|]|[\\^`]\r?\n)*$/

/** Passwords after an option such as `mysql -p` or `redis-cli -a`, and after SQL's `IDENTIFIED BY`. */
export const optionPasswords: Finder = findAfter(beforePassword, (text, clue) => {
  const password = readValue(text, clue.end, endOfWord)
  const isPortsOrOption = /^(?:[\d.:]+:\d+$|-)/.test(password.text)
  return !isPortsOrOption && isSecret(password.text, "certain") ? password.wholeSpan() : undefined
})

/** The password in `curl -u user:password`. */
export const loginPasswords: Finder = findAfter(beforeLogin, (text, clue) => {
  const login = readValue(text, clue.end, endOfWord)
  const [user = "", ...rest] = login.text.split(":")
  const userEnd = login.start + user.length
  // To other programs it may be a user and a group, or a host and a path.
  const isHttp = httpClient.test(text.slice(Math.max(0, clue.end - COMMAND_LENGTH), clue.end))
  if (isSecret(rest.join(":"), isHttp ? "certain" : "possible")) return { ...login.wholeSpan(), start: userEnd + 1 }
  // Some services take their key as the user's name.
  return isHttp && isSecret(user, "possible") ? { start: login.start, end: userEnd } : undefined
})
