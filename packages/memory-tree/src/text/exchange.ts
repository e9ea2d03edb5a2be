// Which prompt of a session led to a change, and what the model then said of it.
import { opening } from "./clip.ts"
import { placedWords } from "./distinctiveWords.ts"

interface Spoken {
  readonly role: string
  readonly content: string
  /** In epoch milliseconds. */
  readonly time?: number | undefined
}

const PROMPT_BYTES = 400
const REPLY_BYTES = 500
const CHARACTERS_READ = 4000
/** Words are compared by so many letters, which makes "cache" and "caches" one. */
const STEM_LETTERS = 5
/** How much less an exchange counts for each that came between it and the change. */
const FADING = 0.85

const stemsIn = (text: string): ReadonlyArray<string> =>
  placedWords(text).flatMap(({ kind, start, end }) =>
    kind === "distinctive" ? text.slice(start, Math.min(end, start + STEM_LETTERS)).toLowerCase() : [],
  )

/** "Yes", and "commit and push that", only go on with the exchange before. */
const opensExchange = ({ role, content }: Spoken): boolean =>
  role === "user" && stemsIn(content.slice(0, 200)).length > 0

/** The index of the highest score, and of equals the last. */
const bestOf = (scores: ReadonlyArray<number>): number => scores.lastIndexOf(scores.reduce((a, b) => Math.max(a, b), 0))

/** The exchange that has most of `clue`, such as a commit's subject and files, among those that began by `time`. */
export const exchangeBehind = (
  turns: ReadonlyArray<Spoken>,
  clue: string,
  time = Infinity,
): { readonly turn: number; readonly passage: string } => {
  // An agent's goal is no turn, so its first exchange begins with a reply.
  const all = turns.flatMap((turn, at) => (at === 0 || opensExchange(turn) ? at : []))
  const starts = all.filter((at) => at === 0 || (turns[at]?.time ?? time) <= time)
  const exchanges = starts.map((start) => turns.slice(start, all[all.indexOf(start) + 1]))

  const stems = [...new Set(stemsIn(clue))]
  const stemsOf = (some: ReadonlyArray<Spoken>): ReadonlyArray<string> => {
    const text = some.map(({ content }) => content.slice(0, CHARACTERS_READ).toLowerCase()).join("\n")
    return stems.filter((stem) => text.includes(stem))
  }
  const found = exchanges.map(stemsOf)
  const rarities = new Map(stems.map((stem) => [stem, 1 / Math.sqrt(found.filter((has) => has.includes(stem)).length)]))
  const weightOf = (some: ReadonlyArray<string>): number =>
    some.reduce((sum, stem) => sum + (rarities.get(stem) ?? 0), 0)

  const best = bestOf(found.map((has, at) => weightOf(has) * FADING ** (found.length - at)))
  const [prompt, ...rest] = exchanges[best] ?? []
  const replies = rest.filter(({ role }) => role !== "user" && role !== "system")
  const reply = replies[bestOf(replies.map((one) => weightOf(stemsOf([one]))))]
  const quote = (turn: Spoken | undefined, bytes: number) =>
    turn ? [`${turn.role}: ${opening(turn.content, bytes)}`] : []
  return {
    turn: (starts[best] ?? 0) + 1,
    passage: [...quote(prompt, PROMPT_BYTES), ...quote(reply, REPLY_BYTES)].join("\n"),
  }
}
