// What a session was about, told without a model: a title, what was asked, and how it ended.
import type { Turn } from "forkleaf/core"
import { opening } from "./clip.ts"
import { mostRepeated, type PlacedWord, placedWords } from "./distinctiveWords.ts"
import { topicsOf } from "./topics.ts"

type Turns = ReadonlyArray<Pick<Turn, "role" | "content">>

/** The length of a title that we make. One that is given may be four times as long. */
export const TITLE_BYTES = 100
const ASKED_BYTES = 240
const ENDED_BYTES = 360

/** Only so many turns from each end are looked at, and only so much of each, so a long session costs no more. */
const TURNS_READ = 12
const CHARACTERS_READ = 2_000
const KEYWORDS = 4

const countOf = (kind: PlacedWord["kind"], words: ReadonlyArray<PlacedWord>): number =>
  words.filter((word) => word.kind === kind).length

/** "hi", "181" and "ok, commit this" do not. */
const saysSomething = (prompt: string): boolean => {
  const words = placedWords(prompt.slice(0, ASKED_BYTES))
  const distinctive = countOf("distinctive", words)
  return distinctive + countOf("routine", words) >= 2 || (distinctive === 1 && words.length >= 3)
}

const hasWords = ({ content }: Turns[number]): boolean => /\S/.test(content)

/** The user's turns. Where people go by their names, anyone's. */
const promptsOf = (turns: Turns): ReadonlyArray<string> => {
  const said = turns.filter((turn) => turn.role !== "system" && hasWords(turn))
  const own = said.filter((turn) => turn.role === "user")
  return (own.length > 0 ? own : said).slice(0, TURNS_READ).map((turn) => turn.content.trimStart())
}

/** The heading of a plan that a prompt hands over, as in "Implement the following plan:". */
const planHeadingIn = (prompt: string): string | undefined =>
  /^[^\n]{0,80}\bplan\b[^\n]{0,40}\n\s{0,8}# +(?:Plan: *)?(\S[^\r\n]*)/i.exec(prompt)?.[1]

const beginningOf = (turns: Turns): string => {
  const said = turns.filter((turn) => turn.role !== "system").slice(0, TURNS_READ * 2)
  return said.map((turn) => turn.content.slice(0, CHARACTERS_READ)).join("\n")
}

const keywordsOf = (turns: Turns, atLeast: number): string =>
  mostRepeated(beginningOf(turns), KEYWORDS, atLeast).join(", ")

/** A plan's heading, else the first prompt that says something, else the most distinctive words. */
export const titleOfTurns = (turns: Turns): string => {
  const prompts = promptsOf(turns)
  const prompt = prompts.find(saysSomething)
  if (prompt === undefined) {
    const [first = turns.find(hasWords)?.content ?? ""] = prompts
    const isName = countOf("distinctive", placedWords(opening(first, TITLE_BYTES))) > 0
    return opening(isName ? first : keywordsOf(turns, 1) || first, TITLE_BYTES)
  }

  const title = opening(planHeadingIn(prompt) ?? prompt, TITLE_BYTES)
  // "Review the changes in this branch" is true of many sessions.
  const keywords = countOf("distinctive", placedWords(title)) === 0 ? keywordsOf(turns, 3) : ""
  return keywords === ""
    ? title
    : `${opening(title, TITLE_BYTES / 2)} (${opening(keywords, TITLE_BYTES / 2 - 3).replace(/,…$/, "")})`
}

/** The sentences of some Markdown, without its code blocks, tables and marks. */
const sentencesOf = (markdown: string): ReadonlyArray<string> =>
  markdown
    .replace(/^```[^]*?(?:^```|$(?![^]))|^\|.*|^-{3,}$/gm, "")
    .replace(/^[ \t]*(?:#+|[-*]|\d+\.) +|\*\*/gm, "")
    .split(/\n|(?<=[.!?]) /)
    .map((sentence) => sentence.trim())
    .filter((sentence) => sentence !== "")

/** A sentence that only says what comes next, such as "Now let me run the tests:" or "Here's a summary:". */
const announces = (sentence: string): boolean =>
  /^(?:now,? )?(?:let me|let's|I'll|I will)\b|^here(?:'s| is) (?:a|the) (?:\w+ )?summary|^summary:?$/i.test(sentence)

const tells = (sentence: string): boolean => countOf("distinctive", placedWords(sentence)) > 0

/** A reply from its first sentence that tells anything: "All done." does not. */
const substanceOf = (reply: string): string | undefined => {
  const sentences = sentencesOf(reply.trimStart().slice(0, CHARACTERS_READ)).filter((sentence) => !announces(sentence))
  const first = sentences.findIndex(tells)
  if (first < 0) return undefined
  // What was a heading or an item of a list has no stop of its own.
  const last = sentences.length - 1
  const stopped = sentences.map((sentence, at) =>
    at === last || /[.!?:;,]$/.test(sentence) ? sentence : `${sentence};`,
  )
  return stopped.slice(first).join(" ")
}

/** The last reply that tells anything, else the very last. */
const endingOf = (turns: Turns): string => {
  const replies = turns.filter((turn) => turn.role !== "system" && turn.role !== "user" && hasWords(turn))
  for (const { content } of replies.slice(-TURNS_READ).reverse()) {
    const substance = substanceOf(content)
    if (substance !== undefined) return substance
  }
  return replies.at(-1)?.content ?? ""
}

/** What was asked in a session and how it ended, each on one line, and what it was about. Any may be empty. */
export interface Gist {
  readonly asked: string
  readonly ended: string
  readonly topics: ReadonlyArray<string>
}

/** The gist of a session. `givenTitle` is its app's, or empty. */
export const gistOf = (turns: Turns, givenTitle: string): Gist => {
  const prompts = promptsOf(turns)
  const prompt = prompts.find(saysSomething) ?? prompts[0] ?? ""
  const asked = opening(prompt, ASKED_BYTES)
  const chosenTitle = opening(givenTitle || (planHeadingIn(prompt) ?? ""), TITLE_BYTES)
  const topics = topicsOf(chosenTitle || asked, chosenTitle !== "", beginningOf(turns))
  return { asked, ended: opening(endingOf(turns), ENDED_BYTES), topics }
}
