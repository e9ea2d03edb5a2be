import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { optionalSwitch, optionalText, Options } from "#core/input/decode"
import { isPlainMessage } from "../../repo/commitMessages.ts"
import { decodeRequest, invalid } from "../../repo/InvalidRequest.ts"
import type { Repository } from "../../repo/repository.ts"

/** Where a transfer goes, and how it lands. */
export interface TransferOptions {
  /** A branch, or an agent's id or name. The default is the parent, or the branch that a root was started from. */
  readonly into?: string | undefined
  /** Brings the work as it was at this commit of the agent's: the `commit` of a reviewed `diff`. */
  readonly at?: string | undefined
  /** The commit's message. The trailer that names the source is added to it. */
  readonly message?: string | undefined
  /** Makes the branch `into`, for a pull request into the branch of the project that the agent follows. */
  readonly createBranch?: boolean | undefined
  /** Commits with `git commit`, so that the repository's hooks run and the commit is signed if it asks for that. */
  readonly verify?: boolean | undefined
  /** An answer to `WorkTakenOut`: brings back the work that was taken out. */
  readonly again?: boolean | undefined
  /** The other answer: leaves that work out, now and from now on. */
  readonly onlyNew?: boolean | undefined
  /** An answer to `UnresolvedConflicts`: files with no markers that are right as the update left them. */
  readonly settled?: ReadonlyArray<string> | undefined
}

const TransferInput = Options({
  into: optionalText,
  at: optionalText,
  message: optionalText,
  createBranch: optionalSwitch,
  verify: optionalSwitch,
  again: optionalSwitch,
  onlyNew: optionalSwitch,
  settled: Schema.optional(Schema.Array(Schema.String)),
})

export const decodeTransferOptions = Effect.fnUntraced(function* (given: unknown) {
  const options: TransferOptions = yield* decodeRequest("transfer", TransferInput, given)
  if (options.message !== undefined && !isPlainMessage(options.message)) {
    return yield* invalid("The message is empty, or has a line that only forkleaf may write. Reword it.")
  }
  if (options.again && options.onlyNew) {
    return yield* invalid("Work that was taken out cannot both come again and be left out. Choose one of the two.")
  }
  return options
})

/** The words after `forkleaf` that ask for this transfer, from the current folder. A value follows `=`, so it is no flag. */
export const commandOf = (repo: Repository, agent: string, options: TransferOptions): ReadonlyArray<string> => {
  const { into, at, message, createBranch, verify, again, onlyNew, settled = [] } = options
  const values = Object.entries({ at, message, repo: repo.folder === process.cwd() ? undefined : repo.folder })
  const switches = Object.entries({ "create-branch": createBranch, verify, again, "only-new": onlyNew })
  return [
    "transfer",
    agent,
    ...(into === undefined ? [] : into.startsWith("-") ? [`--into=${into}`] : ["--into", into]),
    ...values.flatMap(([flag, value]) => (value === undefined ? [] : [`--${flag}=${value}`])),
    ...switches.flatMap(([flag, isOn]) => (isOn ? [`--${flag}`] : [])),
    ...settled.map((path) => `--settled=${path}`),
  ]
}
