import { estimateTokens } from "#archivist/TreeLeafSink"
import type { NodeContent, ReadOptions } from "../../domain/nodes.ts"
import { clipBytes } from "../../text/clip.ts"
import { finderOf } from "../../text/literal.ts"
import { type StoredTurn, toTurn } from "./StoredTurn.ts"

type Range = Pick<Extract<NodeContent, { kind: "leaf" }>, "turns" | "next">

const whole = (value: number | undefined, fallback: number): number =>
  value === undefined || Number.isNaN(value) ? fallback : Math.floor(value)

const isPromptOrLastReply = ({ role }: StoredTurn, next: StoredTurn | undefined): boolean =>
  role === "user" || (role !== "system" && next?.role !== role)

/** The turns asked for, as far as the budget goes. Only a turn too long for the whole budget is cut. */
export const turnRange = (all: ReadonlyArray<StoredTurn>, options: ReadOptions): Range => {
  const from = Math.max(1, whole(options.from, 1))
  const inRange = all.slice(from - 1, Math.max(0, whole(options.to, all.length)))
  const find = options.grep === undefined ? undefined : finderOf(options.grep)
  const turns: Array<Range["turns"][number]> = []
  // Where people go by their names, no turn is a prompt or a reply.
  const isDigest = options.digest === true && all.some(({ role }) => role === "user")
  let room = Math.max(1, whole(options.maxTokens, Infinity))
  for (const [index, turn] of inRange.entries()) {
    if (find !== undefined && find(turn.content) === undefined) continue
    const number = from + index
    if (isDigest && !isPromptOrLastReply(turn, all[number])) continue
    const offset = index === 0 ? Math.max(0, whole(options.offset, 0)) : 0
    const rest = turn.content.slice(offset)
    const tokens = estimateTokens(rest)
    if (tokens > room && turns.length > 0) return { turns, next: { from: number, offset } }
    const content = tokens > room ? clipBytes(rest, room * 4) : rest
    turns.push({ number, ...toTurn({ ...turn, content }) })
    if (content !== rest) return { turns, next: { from: number, offset: offset + content.length } }
    room -= tokens
  }
  return { turns }
}
