import { knowing, negations, questionOpeners, stopWords } from "../../text/english.ts"
import { type Term, termSet } from "../../text/terms.ts"
import type { Matcher } from "./matcher.ts"

// An earlier asking of the same question has all of its words, and so would outrank the answer.

const isOpener = termSet(questionOpeners)
const isStop = termSet(stopWords)
const isNegation = termSet(negations)
const isKnowing = termSet(knowing)

/** The terms of one sentence, and how it ends. */
export interface Sentence {
  readonly terms: Int32Array
  readonly hasQuestionMark: boolean
}

/** How many other words an asking may have for each that it shares with the query. */
const OTHERS_PER_SHARED = 0.7

/** A question that has nearly all of the query's words, and few others, is the query itself. */
export const isEcho = ({ termCount, nearlyAll, slots }: Matcher, { terms, hasQuestionMark }: Sentence): boolean => {
  // "Could not connect" is an error, and no question.
  const opensAsQuestion = isOpener(terms[0] ?? 0) && !isNegation(terms[1] ?? 0)
  if (!hasQuestionMark && !opensAsQuestion) return false
  const shared = new Set<Term>()
  let others = 0
  for (const term of terms) {
    if (slots.has(term)) shared.add(term)
    else if (!isStop(term)) others++
    if (others > termCount) return false
  }
  return shared.size >= nearlyAll && others <= shared.size * OTHERS_PER_SHARED
}

/** A reply such as "I don't know which port it uses" repeats the question and adds nothing. */
export const isShrug = ({ terms }: Sentence): boolean => terms.some(isNegation) && terms.some(isKnowing)
