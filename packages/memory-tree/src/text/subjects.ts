// The subjects that a session gave its commits and pull requests, going by how its commands look.

const naming =
  /\bgit\b[^\n;&|]{0,200}? commit\b[^\n;&|]{0,200}?(?: -[a-z]*m|--message|-F -)|\bgh pr create\b[^\n;&|]{0,200}?(?:--title| -t)/g

/** The first line of a here-document, of a quoted text, or else a word. */
const firstLine =
  /^[= ]*(?:(?:"\$\(cat ?)?<<-? ?\S+[^\n]*\n\s*(.+)|@['"]\s*(.+)|"\s*((?:[^"\\\n]|\\.)+)|'\s*((?:'\\''|[^'\n])+)|([^\s;&|]+))/

export const subjectsIn = (commands: ReadonlyArray<string>): ReadonlyArray<string> =>
  commands.flatMap((command) =>
    Array.from(command.matchAll(naming)).flatMap(({ 0: start, index }) => {
      const [, here, powerShell, doubleQuoted, singleQuoted, word] =
        firstLine.exec(command.slice(index + start.length)) ?? []
      const quoted = doubleQuoted?.replace(/\\(["\\$`])/g, "$1") ?? singleQuoted?.replaceAll("'\\''", "'")
      return (here ?? powerShell ?? quoted ?? word)?.trim() ?? []
    }),
  )

/** A subject without the number that a forge adds when it squashes a pull request. */
export const withoutNumber = (subject: string): string => subject.replace(/ \([#!]\d+\)$/, "")

export const isSameSubject = (a: string, b: string): boolean =>
  withoutNumber(a.trim()).toLowerCase() === withoutNumber(b.trim()).toLowerCase()
