import * as DateTime from "effect/DateTime"
import type { Turn } from "forkleaf/core"

/** A turn as it is stored, with its time in epoch milliseconds. */
export interface StoredTurn {
  readonly role: string
  readonly content: string
  readonly time?: number | undefined
}

/** A turn in the form that is stored. */
export const toStored = ({ role, content, timestamp }: Turn): StoredTurn =>
  timestamp === undefined ? { role, content } : { role, content, time: DateTime.toEpochMillis(timestamp) }

/** A stored turn as users see it. */
export const toTurn = ({ role, content, time }: StoredTurn): Turn =>
  time === undefined ? { role, content } : { role, content, timestamp: DateTime.makeUnsafe(time) }

/** Whether two turns have the same role, time and words. */
export const isSameTurn = (a: StoredTurn | undefined, b: StoredTurn | undefined): boolean =>
  a?.role === b?.role && a?.time === b?.time && a?.content === b?.content
