// Reads a name and its value, however the two are written: in settings, code, headers, flags, URLs or a sentence.
import { anyOf } from "./Finder.ts"
import { mixesCharacters } from "./isSecret.ts"
import { isUpperCase } from "./names.ts"
import { endOfField, endOfLine, endOfWord, readValue, type Value } from "./values.ts"

/** In `export TOKEN="abc" # note`, these are `export `, `TOKEN`, `=`, `abc` and `" # note`. */
export interface Pair {
  readonly before: string
  readonly name: string
  readonly link: string
  readonly value: Value
  readonly after: string
  /** The link is one that gives a name its value. */
  readonly isAssigned: boolean
}

/** How much of the text on each side of a pair is kept with it. */
const CONTEXT_LENGTH = 20

/** What may close a name: `"name"`, `env['name']`, `**name**`. */
const closesName = /(?:\\{0,7}["'`”\]*]){0,4}/

const assigns = anyOf([
  /(?<=[Aa]uth)(?: ?= ?)?\(["'][^"'\n]{1,60}["'], ?/, // past a user's name: `auth=("me", `
  /(?:: ?&?[\w.[\]<>|?' ]{1,30}? | string |\[\] ?)= /, // past a type: `key: str = `
  /:-(?<=\$\{\w{1,100}:-)/, // a default in the shell: `${KEY:-`
  /[ \t]{0,40}(?:(?:[:?]|\|\|)?=(?![>~]|=[ =])|=>|<- |:(?![:=]|\/\/)|：)(?:\*\*(?= ))?[ \t]{0,40}(?:\*\*(?=\w))?/,
  /[,\s]\s{0,40}\\?"?value\\?"?[=:] ?/, // `name: DB_PASSWORD`, and then `value: `
  /(?:(?<=<[\w:.-]{1,60})(?: \w{1,20}="[^"\n]{0,200}")?|(?<=name="[\w.-]{1,60}"))>(?:<!\[CDATA\[)?(?=[^<\n]{1,4096}<\/)/, // an XML element
])

/** What often stands between a name and its value, and as often between a name and something else. */
const mentions = anyOf([
  /(?: is)?(?::|\s?=)(?:\*\*| [|>]-?)?(?:\s{1,8}```\w{0,10})? {0,8}\r?\n\s{0,40}/, // the value is on the next line
  /(?:\(|, ?|\)? (?:===?|!==?|\|\||\?\?|or) )(?=\\?["'])/, // `setKey("`, `"KEY", "`, `KEY || "`
  /<\/key>\s{0,40}<string>/, // a property list
  /(?: is:?| to| for \w{1,20}(?::| is)| \(\w{1,20}\):| ->| [-–—]| {0,40}\|)?[ \t]{1,40}(?:\*\*)?/, // a sentence, a table or a command
])

// Each of these is tried at one place in the text, by `matchAt`.
const nameSoFar = /(?<=([\w.-]{0,60}))/y
const restOfName = /[\w-]{0,40}/y
const assignment = new RegExp(String.raw`${closesName.source}(${assigns.source})(?!\s|[|>]-?\s)`, "y")
const mention = new RegExp(`${closesName.source}(${mentions.source})`, "y")
/** The first word of `Authorization: Scheme credentials`, unless a plain word or a field follows it. */
const scheme = /\\{0,7}["'`]?[A-Za-z][A-Za-z-]{1,20}\d? (?=[^\s-])(?![a-z]{1,20}(?:\s|$)|\w{1,40}=[^=\s"'\\])/y
const phrase = /[a-z]{1,20}(?: [a-z]{1,20}){2,23}$/my
const fewWords = /[\w@!$%]{1,20}(?: [\w@!$%]{1,20}){1,4}$/my

const matchAt = (pattern: RegExp, text: string, at: number): RegExpExecArray | null => {
  pattern.lastIndex = at
  return pattern.exec(text)
}

/** YAML and INI need no quotes around a value with spaces. Plain words are more often a remark, except as a passphrase. */
const fillsLine = (
  text: string,
  at: number,
  { before, name, link }: Pick<Pair, "before" | "name" | "link">,
): boolean => {
  if (/passphrase$/i.test(name) && matchAt(phrase, text, at) !== null) return true
  const isPasswordSetting =
    /(?:^|\n)[ \t]*$/.test(before) && /(?:password|passwd|passphrase|_pass|_secret)$/i.test(name) && link.endsWith(" ")
  return isPasswordSetting && mixesCharacters(matchAt(fewWords, text, at)?.[0] ?? "")
}

/** The pair whose name includes the character at `at`, if that name has something after it. */
export const readPair = (text: string, at: number): Pair | undefined => {
  const nameEnd = at + (matchAt(restOfName, text, at)?.[0].length ?? 0)
  const assigned = matchAt(assignment, text, nameEnd)
  const [gap, link] = assigned ?? matchAt(mention, text, nameEnd) ?? []
  if (gap === undefined || link === undefined) return undefined

  const nameStart = at - (matchAt(nameSoFar, text, at)?.[1]?.length ?? 0)
  const name = text.slice(nameStart, nameEnd)
  const before = text.slice(Math.max(0, nameStart - CONTEXT_LENGTH), nameStart)

  const gapEnd = nameEnd + gap.length
  const schemeLength = /authorization$/i.test(name) ? (matchAt(scheme, text, gapEnd)?.[0].length ?? 0) : 0
  const valueAt = gapEnd + schemeLength
  const isPhrase = assigned !== null && fillsLine(text, valueAt, { before, name, link })
  const isField = /\S$/.test(link) && (!isUpperCase(name) || /[?&;,]$/.test(before))
  const value = readValue(text, valueAt, isPhrase ? endOfLine : isField ? endOfField : endOfWord)
  const after = text.slice(value.end, value.end + CONTEXT_LENGTH)
  return { before, name, link, value, after, isAssigned: assigned !== null }
}
