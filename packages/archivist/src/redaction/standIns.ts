// What stands where a secret would, and is none.
import { anyOf, wordSet, wordsOf } from "./Finder.ts"

const reference = anyOf([
  /\$\{[\w{ #!]+(?:[.:}[(-]|$)|^\$\([a-z<]/, // ${VAR}, $(command)
  /\{\{(?: |[\w.$-]+(?:$|[ }|(]))|<%=/, // {{ template }}
  /^\$(?:[A-Z_][A-Z\d_]*|[A-Za-z_]+\d?|\d)(?:$|[-/:.[$])/, // $VAR, $env:VAR, $this->key
  /^@[A-Z_]+@$|^%\w+%$|^%(?:\(\w+\))?[a-z]$|^%s\W/, // @VAR@, %VAR%, %s
  /^[#%\\]?[{[(<][A-Za-z_ ][A-Za-z_ .:'"/|!-]*\d?(?:$|[}\])>](?:$|[-/:.{<_ ])|(?<=[a-z]{3})[([])/, // {name}, <name>
  /^(?:secrets|vars?|env|process\.env|import\.meta|os\.environ|local|data|module|settings|config|self|this)[.[]/,
  /^(?:env|file|vault|ssm|secretsmanager|arn|ref\+\w+):/, // where a tool is to look
  /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)*_(?:KEY|TOKEN|SECRET|PASS|PASSWORD|PWD|PAT)$/, // the name of a variable
  /^[\w.]+\.\w*(?:[Kk]ey|[Tt]oken|[Ss]ecret|[Pp]assword|KEY|TOKEN|SECRET|PASSWORD)$/, // the name of a field
])

const location = anyOf([
  /^[(<]?[a-z][a-z\d+]*:\/\//, // a URL
  /^(?:~|\.\.?)\/|^[A-Za-z]:\\|^\/(?:[a-z._-]+|Users|Volumes)(?:\/[\w.@-]+|$)/, // a path from a known root
  /^[a-z][a-z_.-]+(?:\/[a-z\d_.-]+){2,}$/, // a relative path
  /^[\w./-]+\.(?:pem|key|crt|pub|p12|pfx|jks|json|ya?ml|toml|txt|md|env|[jt]sx?|py|go|rs|png|jpe?g|pdf|csv)(?::\d+)*$/,
])

/** A hashed password, or a digest that names its algorithm. */
const hash = /^\$(?:2[abxy]?|[156y]|argon2i?d?|scrypt|apr1)\$|^(?:sha\d{1,3}|SHA256|md5|pbkdf2\w*)[:$-]/

const blankedOut = anyOf(
  [
    /\*{3}|\bx{3,}\b|_x{3}|x{8}|\.\.\.|…/, // ***, sk-xxx, abc...
    /^(?:[a-z]{2,6}[-_]){1,2}$|^my(?:api)?(?:token|key)\d?$/, // a bare prefix, mytoken
    /^(?:[a-z]+[-_]){0,3}(?:(?:your|insert|replace|enter)[-_ ]|your[a-z]*$)|[-_ ]here$/, // your-key-here
    /^(?:[a-z]+[-_])*(?:test|fake|dummy|mock|sample)(?:[-_][a-z]+)+$/, // sk-test-key
    /redacted|placeholder|example(?:key)?$|^change[-_ ]?(?:me|this)$/,
  ],
  "i",
)

/** A value made of nothing but these words, such as `my-api-key` or `not set`, only talks about a secret. */
const fillerWords = wordSet(`
  key token secret password passwd passphrase pass pwd pw credentials api apikey access auth bearer basic client private
  my the a an some new old current user db value test fake dummy mock sample example todo tbd fixme foo bar
  true false yes no on off ok none null nil undefined empty blank not n set unset required optional missing invalid
  expired valid hidden masked default auto enabled disabled include inherit omit read write string
  flag option options and or is for`)

const isFiller = (value: string): boolean =>
  /^[A-Za-z][A-Za-z /:_-]*$/.test(value) && wordsOf(value).every((word) => fillerWords.has(word))

/** A label or a message about a secret, as against a passphrase. */
const isMessage = (value: string): boolean =>
  value.includes(" ") &&
  /\b(?:passwords?|passphrase|token|must|should|cannot|please|required|invalid|incorrect)\b/i.test(value)

/** Whether the value is a reference, a placeholder, a path, a hash or words about a secret. */
export const isStandIn = (value: string): boolean =>
  reference.test(value) ||
  blankedOut.test(value) ||
  location.test(value) ||
  hash.test(value) ||
  isFiller(value) ||
  isMessage(value)

const call = anyOf([
  /^[!&*@([{]*(?:\w+(?:\??\.|->|::))*[a-z_]\w{2,}!?[([](?:$|["'[{])/, // os.getenv("KEY")
  /^[!&*@([{]*[A-Za-z_][a-z_]{2}[\w.]*[([][a-z_]{3}[\w.]*(?:$|[,()[\]])/, // read(file)
  /^[a-z]{3}\w*\.[a-z]\w{2,}\(/, // codec.b64decode(
  /^(?:qr)?\/[\^[]/, // a regular expression
])

/** Whether a value without quotes is a call or an index, with names that a person would give. */
export const isCall = (value: string): boolean => call.test(value)

/** Whether a value without quotes is like `user.name`, with names that a person would give. */
export const isMember = (value: string): boolean =>
  /^[!&*]?[A-Za-z_][a-z_]{2}\w*(?:(?:\??\.|->|::)[A-Za-z_][a-z_]\w*)+$/.test(value)

const expression = anyOf([
  /^[!&*@:([{<]*[A-Za-z_$]+\d{0,3}[A-Za-z_]*!?(?:[([<{](?!\d{4})|\??\.[A-Za-z_#]|->|::)/, // any call, index or member
  /^[!&*@:([{<+-]+[A-Za-z_]*$/, // &name, *name, !name, or an opening bracket
])

/** These symbols are common in passwords, and code has spaces around them. */
const isExpression = (value: string): boolean => expression.test(value) && !/[^<([{][@#%^&*+=;]|[!$]\w.*\d/.test(value)

const typesAndKeywords = wordSet(`
  str text bytes byte char int integer number bool boolean any unknown object buffer field option varchar uint array
  await async function lambda typeof this self input arg args val hash hashed encrypted plain raw cwd bcrypt`)

const isKnownWord = (word: string): boolean => word.length > 2 && (fillerWords.has(word) || typesAndKeywords.has(word))

/** A variable or a type, such as `userPassword` or `SecretStr`. With digits, it is more often a weak password. */
const isIdentifier = (value: string): boolean =>
  /^(?:pwd?\d|Uint8Array)$/.test(value) || (/^[A-Za-z_]+[?!]?$/.test(value) && wordsOf(value).some(isKnownWord))

/** Whether a value without quotes reads as a piece of a program. */
export const isCode = (value: string): boolean => isCall(value) || isExpression(value) || isIdentifier(value)

/** Whether the quote before this text closed a string, as in `ask("Password: ", echo)` or `"token=" + token`. */
export const continuesCode = (text: string): boolean => /^(?:\s|[,;+.)\]}]+(?:$|\s|[a-z_]+(?:$|[\s()+,.])))/.test(text)
