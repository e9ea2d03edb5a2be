import * as DateTime from "effect/DateTime"

/** One generation of an id: when the agent was made, and 32 bits that tell it from its siblings. */
export interface IdSegment {
  /** `YYYYMMDDTHHMMSSZ` */
  readonly stamp: string
  /** 8 hex digits. */
  readonly nonce: string
}

const SEGMENT = /(\d{8}T\d{6}Z)-([\da-f]{8})/g

/** An id is its lineage: one segment for the root, and one more for each generation. */
export const printAgentId = (segments: ReadonlyArray<IdSegment>): string =>
  segments.map(({ stamp, nonce }) => `${stamp}-${nonce}`).join("-")

/** The segments of an id, the root's first. Text that is no id has none. */
export const parseAgentId = (id: string): ReadonlyArray<IdSegment> => {
  const segments = [...id.matchAll(SEGMENT)].map(([, stamp, nonce]) => ({ stamp: `${stamp}`, nonce: `${nonce}` }))
  return printAgentId(segments) === id ? segments : []
}

/** The id of a new agent: a root's when there is no parent. `nonce` is taken as an unsigned 32-bit number. */
export const makeAgentId = (parent: string | undefined, time: DateTime.Utc, nonce: number): string =>
  printAgentId([
    ...(parent === undefined ? [] : parseAgentId(parent)),
    { stamp: DateTime.formatIso(time).replace(/[-:]|\.\d+/g, ""), nonce: (nonce >>> 0).toString(16).padStart(8, "0") },
  ])

/** The ids of an agent's ancestors, the root first and its parent last. Its depth is their number. */
export const ancestorsOf = (id: string): ReadonlyArray<string> =>
  parseAgentId(id)
    .slice(0, -1)
    .map((_, index, segments) => printAgentId(segments.slice(0, index + 1)))
