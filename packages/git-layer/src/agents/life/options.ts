// What `start` and `fork` are given.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { ForkLimits } from "forkleaf/core"
import { parseAgentId } from "#core/family/agentId"
import { optionalSwitch, optionalText, optionalTexts, Options } from "#core/input/decode"
import { isFileName } from "../../repo/disk.ts"
import { decodeRequest, invalid, type InvalidRequest } from "../../repo/InvalidRequest.ts"

interface NewAgentOptions {
  /**
   * An agent, a commit of an agent's record, or any other commit, which gives only its files. The default is the parent
   * for a child, and the files of `HEAD` for a root.
   */
  readonly from?: string | undefined
  readonly name?: string | undefined
  /** Keeps the name unique among live agents: a name in use is refused, or gets a number, as in `cache-2`. */
  readonly ifNameTaken?: "refuse" | "number" | undefined
  readonly soul?: string | undefined
  /** Files that the agent always sees, by file name. */
  readonly pins?: Readonly<Record<string, string | Uint8Array>> | undefined
  /** `false` makes only the refs. */
  readonly worktree?: boolean | undefined
}

/** What a root is made from. */
export interface StartOptions extends NewAgentOptions {
  /** Required, unless `from` resumes a conversation. */
  readonly goal?: string | undefined
  /** In a litany workspace, keeps the agent's files under `.forkleaf/`. Anywhere else they are there already. */
  readonly nested?: boolean | undefined
}

/** What a child is made from. */
export interface ForkOptions extends NewAgentOptions, Pick<ForkLimits, "keepers"> {
  readonly goal: string
  /** The default is `worker`. */
  readonly role?: string | undefined
  /** The id of the call that asked for this child. While the child lives, the same key gives the same child. */
  readonly key?: string | undefined
  /** Makes the key give the same child even after that is retired, so that its task is never done twice. */
  readonly once?: boolean | undefined
}

const commonFields = {
  from: optionalText,
  name: optionalText,
  ifNameTaken: Schema.optional(Schema.Literals(["refuse", "number"])),
  soul: optionalText,
  pins: Schema.optional(Schema.Record(Schema.String, Schema.Union([Schema.String, Schema.Uint8Array]))),
  worktree: optionalSwitch,
}

const StartInput = Options({ ...commonFields, goal: optionalText, nested: optionalSwitch })

const ForkInput = Options({
  ...commonFields,
  goal: Schema.String,
  role: optionalText,
  key: optionalText,
  once: optionalSwitch,
  keepers: optionalTexts,
})

const isBlank = (text: string | undefined): boolean => text?.trim() === ""

const problemWith = ({ goal, name, pins = {}, role }: StartOptions & { readonly role?: string | undefined }) => {
  if (isBlank(goal)) return "The goal is empty. Say what the agent is for."
  if (isBlank(role)) return "The role is empty. Name one, or leave it out."
  if (isBlank(name)) return "The name is empty. Give one, or leave it out."
  if (parseAgentId(name?.trim() ?? "").length > 0) return "A name cannot have the form of an id. Choose another."
  const pin = Object.keys(pins).find((file) => !isFileName(file))
  return pin === undefined ? undefined : `A pin cannot be called ${JSON.stringify(pin)}. Give it a plain file name.`
}

const checked = <A extends Parameters<typeof problemWith>[0]>(options: A): Effect.Effect<A, InvalidRequest> => {
  const problem = problemWith(options)
  return problem === undefined ? Effect.succeed(options) : Effect.fail(invalid(problem))
}

export const decodeStartOptions = (given: unknown): Effect.Effect<StartOptions, InvalidRequest> =>
  Effect.flatMap(decodeRequest("start", StartInput, given), checked)

export const decodeForkOptions = (given: unknown): Effect.Effect<ForkOptions, InvalidRequest> =>
  Effect.flatMap(decodeRequest("fork", ForkInput, given), checked)
