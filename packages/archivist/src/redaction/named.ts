// Secrets that are known by the name before them.
import { findAfter, type Finder, wordsOf } from "./Finder.ts"
import { isSecret, looksGenerated, uuid } from "./isSecret.ts"
import { isUpperCase, type Suspicion, suspicionOf, telltale } from "./names.ts"
import { type Pair, readPair } from "./pairs.ts"
import { continuesCode, isCall, isCode, isMember } from "./standIns.ts"

/** Values after a name such as `DB_PASSWORD=`, `"apiKey": `, `--token ` or `Authorization: Basic `. */
export const namedSecrets: Finder = findAfter(telltale, (text, clue) => {
  const pair = readPair(text, clue.start)
  return pair !== undefined && holdsSecret(pair) ? pair.value.wholeSpan() : undefined
})

const holdsSecret = (pair: Pair): boolean => {
  const suspicion = suspicionIn(pair)
  return suspicion !== undefined && isSecret(pair.value.text, suspicion) && !isLookAlike(pair) && !valueIsCode(pair)
}

/** The name's own suspicion, made stronger or weaker by how the pair is written. */
const suspicionIn = (pair: Pair): Suspicion | undefined => {
  const ofName = suspicionOf(pair.name, /([A-Za-z]+) $/.exec(pair.before)?.[1])
  if (ofName === undefined) return undefined
  if (valueIsData(pair)) {
    // In code a token is as often a parser's or a model's. In the shell it hardly ever is.
    const isAccessToken = isShell(pair) && /token$/i.test(pair.name) && !/^\d+$/.test(pair.value.text)
    return isAccessToken && ofName === "likely" ? "certain" : ofName
  }
  if (ofName === "certain") return "likely"
  const introducesValue = isFlag(pair) || /^bearer$/i.test(pair.name)
  return ofName === "likely" && !introducesValue ? "possible" : ofName
}

const isFlag = ({ name }: Pair): boolean => name.startsWith("-")
const isShell = (pair: Pair): boolean => isFlag(pair) || (isUpperCase(pair.name) && pair.link === "=")

/** Whether the value is surely data. Otherwise it may as well be a variable, or the next word of a sentence. */
const valueIsData = (pair: Pair): boolean => {
  const { before, name, link, value, after, isAssigned } = pair
  const endsLine = /^(?:[ \t]*(?:$|[\r\n]|\\[nr])| +#)/.test(after)

  if (isFlag(pair) && link === " ") return value.isQuoted || endsLine || after.startsWith(" -")
  if (isUpperCase(name) && link === " ") return value.isQuoted // SQL, or a `#define`
  if (!isAssigned) return false
  if (/^(?:pass|secret)$/i.test(name) && link.startsWith(":") && /[a-z] $/i.test(before)) return false // "tests pass:"
  if (value.isQuoted || /^(?:<\/|\]\]>)/.test(after)) return true
  if (endsQuotedHeader(pair)) return true
  if (link === "=") return isShell(pair) || !/^(?:\)|,\s|,$)/.test(after) // not an argument of a call
  return endsLine && !isStatement(pair)
}

/** In `"Authorization": "Bearer abc"` the value is quoted too, though its quote opened before the scheme. */
const endsQuotedHeader = ({ name, value, after }: Pair): boolean =>
  /authorization$/i.test(name) && /^[\w-]+$/.test(value.text) && /^\\*["']/.test(after)

/** `password = word` is a line of an INI file, unless something shows that it is a program's. */
const isStatement = ({ before, name, link, value }: Pair): boolean => {
  const declaresVariable = /(?:const|let|var|,) $/.test(before) || /^(?:self|this)\./.test(name)
  const readsVariable = /^[a-z]+[A-Z_][A-Za-z_]+$/.test(value.text)
  return link === " = " && (declaresVariable || readsVariable)
}

/** Ordinary text that has the form of a secret's pair. */
const lookAlikes: Record<string, (pair: Pair) => boolean> = {
  inOurMarker: ({ before }) => /\[REDACTED (?:private )?$/.test(before),
  beforeOurMarker: ({ after }) => after.startsWith("[REDACTED "),
  testVerdict: ({ name, link, value }) => name === "PASS" && link.startsWith(":") && !value.isQuoted,
  testCount: ({ name, value }) => /^pass$/i.test(name) && /^\d{1,3}$/.test(value.text),
  everydayWord: ({ name, isAssigned }) => !isAssigned && /^(?:pass|auth|sig)$/i.test(name),
  nextOption: ({ value, isAssigned }) => !isAssigned && /^(?:--?[a-z-]+(?:$|=)|\w+[=:]")/.test(value.text),
  endOfPath: ({ before, link, value }) => /\w\/$/.test(before) && /^[ :]$/.test(link) && !value.isQuoted,
  ternary: ({ before, link }) => link === " : " && /\? ["']?$/.test(before),
  commandOutput: ({ link, value, after }) => link === "=" && after.startsWith("`") && value.text.includes(" "),
  cookieFields: ({ name, value, after }) => /cookies?$/i.test(name) && /=[^=\s"']/.test(value.text + after.charAt(0)),
  rowId: ({ name, value }) => /^(?:key|token)$/i.test(name) && uuid.test(value.text),
  commit: ({ name, link, value }) => (name === "key" || name + link === "token ") && /^[\da-f]{40}$/.test(value.text),
  nameAgain: ({ name, value }) => /^[A-Za-z_-]+$/.test(value.text) && lettersOf(name).endsWith(lettersOf(value.text)),
}

const lettersOf = (name: string): string => wordsOf(name).join("")

const isLookAlike = (pair: Pair): boolean => Object.values(lookAlikes).some((matches) => matches(pair))

const valueIsCode = (pair: Pair): boolean => {
  const { text, isQuoted } = pair.value
  if (isQuoted) return continuesCode(text)
  // A password may have any punctuation. The likelier it is one, the more it takes to call it code.
  if (isShell(pair)) return isCall(text)
  return looksGenerated(text) ? isCall(text) || isMember(text) : isCode(text)
}
