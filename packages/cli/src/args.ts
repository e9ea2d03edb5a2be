import type { CommandDescriptor } from "effect/cli/Completions"
import { Namespace, Repo, Store } from "./globals.ts"

const globalsWithValue = [Repo, Store, Namespace].map(({ id }) => `--${id}`)

/** The first word that is neither a flag nor a global flag's value. */
export const commandNameIn = (args: ReadonlyArray<string>): string | undefined =>
  args.find((arg, index) => !arg.startsWith("-") && !globalsWithValue.includes(args[index - 1] ?? ""))

const isPhraseWithDash = (arg: string): boolean => /^-[^=]*\s/.test(arg)

/**
 * The parser takes any word with a leading dash for a flag, but a goal or a query may start with one. So such a value
 * is joined to its flag, and a phrase that cannot be a flag's name is moved behind `--`.
 */
export const keepTextAsText = (
  args: ReadonlyArray<string>,
  { subcommands }: CommandDescriptor,
): ReadonlyArray<string> => {
  const own = subcommands.find(({ name }) => name === commandNameIn(args))?.flags ?? []
  const takesValue = new Set([
    ...globalsWithValue,
    ...own.flatMap(({ name, type }) => (type._tag === "Boolean" ? [] : `--${name}`)),
  ])
  const words: Array<string> = []
  const phrases: Array<string> = []
  const unread = [...args]
  for (let arg = unread.shift(); arg !== undefined && arg !== "--"; arg = unread.shift()) {
    if (takesValue.has(arg) && unread[0]?.startsWith("-")) words.push(`${arg}=${unread.shift()}`)
    else if (isPhraseWithDash(arg)) phrases.push(arg)
    else words.push(arg)
  }
  const plainText = [...phrases, ...unread]
  return plainText.length === 0 ? words : [...words, "--", ...plainText]
}
