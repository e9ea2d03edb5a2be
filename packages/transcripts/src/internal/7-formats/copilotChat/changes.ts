import * as Predicate from "effect/Predicate"
import { type Fields, listOf } from "../../fields.ts"

const Kind = { set: 1, push: 2, delete: 3 } as const

type Holder = Record<string, unknown>

/** The keys come from the file, so they may lead only into its own values, and no further than a list's end. */
const canHold = (holder: unknown, key: unknown): holder is Holder => {
  if (Array.isArray(holder)) return typeof key === "number" && key >= 0 && key <= holder.length
  return Predicate.isObject(holder) && typeof key === "string" && !(key in Object.prototype)
}

/** Applies one line of VS Code's log of changes to a chat. Gives false if its path `k` leads nowhere. */
export const applyChange = (chat: Fields, { kind, k: path, v: value, i: keptLength }: Fields): boolean => {
  const keys = listOf(path)
  const holder = keys.slice(0, -1).reduce((at: unknown, key) => (canHold(at, key) ? at[String(key)] : undefined), chat)
  if (!canHold(holder, keys.at(-1))) return false
  const key = String(keys.at(-1))
  if (kind === Kind.set) holder[key] = value
  if (kind === Kind.delete) holder[key] = undefined
  if (kind === Kind.push) {
    const kept = listOf(holder[key]).slice(0, typeof keptLength === "number" ? keptLength : undefined)
    holder[key] = kept.concat(listOf(value))
  }
  return true
}
