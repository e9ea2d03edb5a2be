// The command reference, from what `--help` knows.
import type { HelpDoc } from "effect/cli/HelpDoc"
import * as Option from "effect/Option"
import { commandHelp } from "../support/commandHelp.ts"

/** Help is plain text, in which these would be taken for Markdown. */
const prose = (text: string): string =>
  text.replace(/(\{.*?\}(?:\]? \})*|(?<![\w-])--[a-z][\w-]*|\$[A-Z_]+)|[<*_]/g, (found, code) =>
    code ? `\`${found}\`` : `\\${found}`,
  )

const item = (name: string, description: Option.Option<string>): string =>
  `- \`${name}\`: ${prose(Option.getOrElse(description, () => ""))}`

const parametersOf = ({ args = [], flags }: HelpDoc): string =>
  [
    ...args.map(({ name, description }) => item(`<${name}>`, description)),
    ...flags.map(({ name, type, description }) =>
      item(type === "boolean" ? `--${name}` : `--${name} ${type}`, description),
    ),
  ].join("\n")

const sectionOf = (name: string, help: HelpDoc): ReadonlyArray<string> => {
  const [summary, ...details] = help.description.split("\n").map((line) => prose(line.trim()).replace(/[^.]$/, "$&."))
  return [`### ${name}`, summary!, `\`\`\`text\n${help.usage}\n\`\`\``, parametersOf(help), details.join(" ")]
}

const conventions = `Results go to stdout; progress and warnings go to stderr. Under \`--json\`, a failure is \`{ error: { _tag, message } }\`, with one of
[these tags](errors.md). Colour appears only on a terminal, and not with \`NO_COLOR\`. Control characters in stored text are printed as escapes.

- Put \`--\` before an argument that looks like a flag.
- An agent is named by its id or a unique name. A session or a summary is named by its id or, except in \`forget\`, the start of it.
- \`--project\` takes the end of a name, such as \`shop\`, or \`.\` for the project that you are in.
- A date is \`2025-03-31\`, \`2025-03\`, an ISO time, or words such as \`yesterday\` or \`2 weeks ago\`. Days and weeks are in your time zone, and \`--until\` includes the one that it names.

| Exit code | Meaning |
| --- | --- |
| 0 | Success, a search with no hits included |
| 1 | A failure; findings from \`audit\`, \`check\` or \`setup --check\`; or one of many files failed, and the rest were archived |
| 2 | Bad usage. \`hook\` exits 1 instead |`

const completions = `## Shell completions

\`\`\`sh
forkleaf --completions bash > ~/.local/share/bash-completion/completions/forkleaf
forkleaf --completions zsh > ~/.zfunc/_forkleaf   # a folder on your fpath
forkleaf --completions fish > ~/.config/fish/completions/forkleaf.fish
\`\`\``

export const commandReference = async (): Promise<string> => {
  const helps = await commandHelp()
  const groups = helps
    .get("")!
    .subcommands!.map(({ group, commands }) => ({ group, names: commands.map(({ name }) => name) }))
  const paragraphs = [
    "<!-- Made by `npm run docs`. Change the commands' help, not this page. -->",
    "# Commands",
    groups
      .map(({ group, names }) => `- **${group}:** ${names.map((name) => `[${name}](#${name})`).join(", ")}`)
      .join("\n"),
    "## Every command",
    parametersOf(helps.get("")!),
    conventions,
    ...groups.flatMap(({ group, names }) => [
      `## ${group}`,
      ...names.flatMap((name) => sectionOf(name, helps.get(name)!)),
    ]),
    completions,
  ]
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`
}
