// A key decides the last digits of a child's id, so a retry finds the child without reading any commit.
import { createHash } from "node:crypto"
import * as DateTime from "effect/DateTime"
import { makeAgentId } from "forkleaf/core"
import { ancestorsOf, parseAgentId } from "#core/family/agentId"
import type { Agent } from "../../repo/branches.ts"
import { randomNonce } from "./createAgent.ts"

const nonceOf = (parent: string, key: string): number =>
  createHash("sha256").update(`${parent}\0${key}`).digest().readUInt32BE()

/** The child that an earlier fork with this key made. */
export const childOfKey = (among: ReadonlyArray<Agent>, parent: string, key: string): Agent | undefined =>
  among.find(
    ({ id }) =>
      ancestorsOf(id).at(-1) === parent && Number(`0x${parseAgentId(id).at(-1)?.nonce}`) === nonceOf(parent, key),
  )

/** A retired child of the same key may have been made in this very second. */
export const newChildId = (
  used: ReadonlyArray<Agent>,
  parent: string,
  key: string | undefined,
  time: DateTime.Utc,
): string => {
  const id = makeAgentId(parent, time, key === undefined ? randomNonce() : nonceOf(parent, key))
  return used.some((agent) => agent.id === id) ? newChildId(used, parent, key, DateTime.add(time, { seconds: 1 })) : id
}
