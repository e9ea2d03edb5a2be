import type { Outcome } from "../../8-dialog/Actions.ts"
import type { Dialog } from "../../8-dialog/Dialog.ts"
import { type Fields, fieldsOf, listOf, textOf, wordOf } from "../../fields.ts"
import { asParagraphs, kindOf } from "../shared/messages.ts"
import { asLines } from "../shared/questions.ts"

const pathOf = (uri: unknown): string | undefined => textOf(fieldsOf(uri).fsPath) ?? textOf(fieldsOf(uri).path)

/** A reference stands in a sentence for the name of a symbol or a file. */
const nameOf = (part: Fields): string => {
  const target = fieldsOf(part.inlineReference)
  const fileName = (pathOf(target) ?? pathOf(target.uri))?.split(/[/\\]/).at(-1)
  return textOf(part.name) ?? textOf(target.name) ?? fileName ?? ""
}

const markdownOf = ({ kind, value, content }: Fields): string | undefined => {
  if (wordOf(kind) === "markdowncontent") return textOf(fieldsOf(content).value)
  // Reasoning has a `value` too, but only Markdown has no kind.
  return kind ? undefined : textOf(value)
}

const isPartOfEdit = ({ kind }: Fields): boolean => /^(?:codeblockuri|undostop|\w+editgroup)$/.test(wordOf(kind))

/** The words that a part adds to the reply. An edit is shown in an empty code block, whose fences are no words. */
const fragmentOf = (part: Fields, neighbours: ReadonlyArray<Fields>): string | undefined => {
  if (wordOf(part.kind) === "inlinereference") return nameOf(part)
  const text = markdownOf(part)
  const isFence = /^`{3,}\w*$/.test(text?.trim() ?? "")
  return isFence && neighbours.some(isPartOfEdit) ? undefined : text
}

const questionOf = (question: unknown): unknown => {
  const { message, title } = fieldsOf(question)
  return textOf(message) ?? fieldsOf(message).value ?? title
}

const answerOf = (answer: unknown): ReadonlyArray<unknown> => {
  const { selectedValue, selectedValues, freeformValue } = fieldsOf(answer)
  return [answer, selectedValue, selectedValues, freeformValue]
}

/** The person's choices about a call are numbered: 0 denies it, and 5 skips it. */
const isRefused = (confirmation: unknown): boolean =>
  confirmation === false || fieldsOf(confirmation).type === 0 || fieldsOf(confirmation).type === 5

const noteAction = (part: Fields, dialog: Dialog): void => {
  if (wordOf(part.kind).endsWith("editgroup")) return dialog.actions.add({ files: [pathOf(part.uri)] })
  const { commandLine, terminalCommandOutput, terminalCommandState } = fieldsOf(part.toolSpecificData)
  const { original, userEdited } = fieldsOf(commandLine)
  const ran: Outcome = {
    status: fieldsOf(terminalCommandState).exitCode ? "failed" : "done",
    output: textOf(fieldsOf(terminalCommandOutput).text),
  }
  if (!isRefused(part.isConfirmed)) dialog.actions.add({ commands: [userEdited ?? original] }, ran)
}

/** Reads the parts of one response. Its text is one turn, unless the agent stops to ask something. */
export const readResponse = (parts: ReadonlyArray<Fields>, time: unknown, dialog: Dialog): void => {
  let paragraphs = [""]
  const sayParagraphs = (): void => {
    dialog.say("assistant", asParagraphs(paragraphs.map((paragraph) => paragraph.trim())), time)
    paragraphs = [""]
  }

  for (const [place, part] of parts.entries()) {
    const fragment = fragmentOf(part, parts.slice(Math.max(0, place - 1), place + 2))
    const kind = wordOf(part.kind)
    if (fragment !== undefined) paragraphs[paragraphs.length - 1] += fragment
    else if (kind === "questioncarousel") {
      paragraphs.push(asLines(listOf(part.questions).map(questionOf)))
      sayParagraphs()
      dialog.say("user", asLines(Object.values(fieldsOf(part.data)).flatMap(answerOf)), time)
    } else {
      noteAction(part, dialog)
      dialog.drop(kindOf(kind))
      // Other parts, such as a marker for undoing, may come in the middle of a sentence.
      if (/^toolinvocation|editgroup$/.test(kind)) paragraphs.push("")
    }
  }
  sayParagraphs()
}
