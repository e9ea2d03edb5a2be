// Whether a process still lives. Its number alone does not say: another host has its own, and numbers are used again.
import { createHash } from "node:crypto"
import { readFileSync, readlinkSync } from "node:fs"
import { hostname, uptime } from "node:os"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { bestEffort } from "./disk.ts"

export const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 24)

/** `began` is the system's own count at the start of the process. It is empty where the system does not tell. */
export const ProcessId = Schema.Struct({ host: Schema.String, pid: Schema.Int, began: Schema.String })
export type ProcessId = typeof ProcessId.Type

/** A container is a host of its own. */
const thisHost = (): string => digest(`${hostname()} ${bestEffort(() => readlinkSync("/proc/self/ns/pid"))}`)

/** Fields 3 and 22 of proc_pid_stat(5). */
const statOf = (pid: number): { readonly state: string; readonly began: string } => {
  const line = bestEffort(() => readFileSync(`/proc/${pid}/stat`, "utf8")) ?? ""
  const fields = line.slice(line.lastIndexOf(")") + 2).split(" ")
  return { state: fields[0] ?? "", began: fields[19] ?? "" }
}

export const identify = (pid: number): ProcessId => ({ host: thisHost(), pid, began: statOf(pid).began })

const hasNumber = (pid: number): boolean => {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return Predicate.hasProperty(error, "code") && error.code === "EPERM"
  }
}

/** A suspended process lives. `seenAt` is a time at which it did. Nothing, for a process of another host. */
export const isAlive = ({ host, pid, began }: ProcessId, seenAt: number): boolean | undefined => {
  if (host !== thisHost()) return undefined
  if (pid <= 0 || !hasNumber(pid)) return false
  const now = statOf(pid)
  const isSame = began === "" || now.began === "" ? seenAt > Date.now() - uptime() * 1000 : began === now.began
  // A killed process stays a zombie until its parent has noticed.
  return isSame && now.state !== "Z"
}
