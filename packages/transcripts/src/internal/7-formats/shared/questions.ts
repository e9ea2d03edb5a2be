import { type Fields, fieldsOf, listOf, textOf } from "../../fields.ts"

/** Texts, or lists of them, one a line. Anything else among them is left out. */
export const asLines = (texts: ReadonlyArray<unknown>): string =>
  texts
    .flat()
    .flatMap((text) => textOf(text) ?? [])
    .join("\n")

/** What the agent asks in a call of its question tool, without the choices. An answer means little without it. */
export const questionsIn = (input: Fields): string =>
  asLines([input.question, ...listOf(input.questions).map((each) => fieldsOf(each).question ?? fieldsOf(each).title)])

/** What follows the first match of `mark`, where an app quotes a person after words of its own. */
export const wordsAfter = (mark: RegExp, text: string): string => {
  const found = mark.exec(text)
  return found === null ? "" : text.slice(found.index + found[0].length).trim()
}
