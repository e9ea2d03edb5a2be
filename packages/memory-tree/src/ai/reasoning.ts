// Some servers leave a model's reasoning in its answer, between marks that differ from one family of models to the next.

const names = "think|thinking|thought|reasoning|seed:think"
const opening = String.raw`<(?:${names})>|\[THINK\]|◁think▷|<\|channel\|>analysis|<\|begin_of_thought\|>`
const closing = String.raw`</(?:${names})>|\[/THINK\]|◁/think▷|<\|channel\|>final<\|message\|>|<\|end_of_thought\|>`

/** A mark between backquotes is being talked about. */
const marks = new RegExp(`(?<!\`(?=[^\\s\`]+\`))(?:(${opening})|${closing})`, "gi")

/** An answer without the reasoning in it. */
export const withoutReasoning = (answer: string): string => {
  let kept = ""
  let readUpTo = 0
  let openedAt: number | undefined
  for (const { 0: mark, 1: isOpening, index } of answer.matchAll(marks)) {
    if (isOpening !== undefined) openedAt ??= index
    else {
      // With no opening mark, the server's template has put that in the prompt.
      kept = openedAt === undefined ? "" : kept + answer.slice(readUpTo, openedAt)
      readUpTo = index + mark.length
      openedAt = undefined
    }
  }
  const rest = answer.slice(readUpTo)
  const beforeOpening = answer.slice(readUpTo, openedAt)
  // A mark that is never closed starts reasoning if it starts a line. Within a sentence it is only a word.
  const isLeftOpen = /^\s*$/.test(beforeOpening.slice(beforeOpening.lastIndexOf("\n") + 1))
  return (kept + (isLeftOpen ? beforeOpening : rest)).trim()
}
