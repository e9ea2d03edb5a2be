import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { decodeInput, InvalidInput, invalidInput } from "#core/input/decode"

const agent = Schema.String
const branch = Schema.String
const worktree = Schema.String

const Reason = Schema.Union([
  InvalidInput,
  /** Someone else has written to the record since the commit `after`. */
  Schema.TaggedStruct("TipMoved", { agent, after: Schema.String, tip: Schema.String }),
  /** Another runner holds the agent. `pid` is its program, if it has one. */
  Schema.TaggedStruct("AgentBusy", { agent, pid: Schema.optional(Schema.Int) }),
  /** git would drop whatever the branch gained before that has ended. */
  Schema.TaggedStruct("BranchBusy", { branch, worktree, activity: Schema.Literals(["rebase", "bisect"]) }),
  /** The agent's worktree is on another branch, or on none. */
  Schema.TaggedStruct("LeftBranch", { branch, worktree }),
  /** The worktree or the repository was moved or copied. */
  Schema.TaggedStruct("WorktreeUnlinked", { worktree }),
  /** The agent's branch was fetched without its record. */
  Schema.TaggedStruct("RecordMissing", { agent }),
  Schema.TaggedStruct("ShallowClone", { agent, branch }),
  /** No branch was named, and the agent has none to exchange work with. */
  Schema.TaggedStruct("NoTarget", { agent }),
  Schema.TaggedStruct("AlreadyExists", { kind: Schema.Literals(["branch", "folder", "name"]), name: Schema.String }),
  /** The file would change which of the agent's paths are dialog. */
  Schema.TaggedStruct("ReservedPath", { worktree, path: Schema.String }),
])

const explain = (reason: typeof Reason.Type): string => {
  switch (reason._tag) {
    case "InvalidInput":
      return reason.detail
    case "TipMoved":
      return `${reason.agent} has moved on from ${reason.after}. Read its context again.`
    case "AgentBusy":
      return `${reason.agent} is being run already. Wait until that has ended${reason.pid === undefined ? "" : `, or stop its process ${reason.pid}`}.`
    case "BranchBusy":
      return reason.activity === "rebase"
        ? `The branch ${reason.branch} is being rebased in ${reason.worktree}. Finish that, or run "git rebase --abort" there, and try again.`
        : `The branch ${reason.branch} is being bisected in ${reason.worktree}. Run "git bisect reset" there, and try again.`
    case "LeftBranch":
      return `The worktree ${reason.worktree} has left the agent's branch, so work done there is not the agent's. Run "git switch ${reason.branch}" there, and merge any commits that you made meanwhile.`
    case "WorktreeUnlinked":
      return `The worktree ${reason.worktree} is no longer linked to this repository. If either was moved, run "git worktree repair" with that path. If it is a copy, delete it.`
    case "RecordMissing":
      return `The record of ${reason.agent} is not in this repository, only its branch. Fetch it too, and try again: git fetch origin 'refs/forkleaf/*:refs/forkleaf/*'`
    case "ShallowClone":
      return `This clone is shallow, and lacks the history that shows what ${reason.agent} and ${reason.branch} share. Nothing was changed. Run "git fetch --unshallow", and try again.`
    case "NoTarget":
      return `${reason.agent} has no live parent, and no branch that it was started from. Name a branch that exists, such as main.`
    case "AlreadyExists":
      if (reason.kind === "name")
        return `A live agent is named ${JSON.stringify(reason.name)} already. Choose another name.`
      return reason.kind === "branch"
        ? `The branch ${reason.name} exists already. Choose another name, or transfer without making a branch.`
        : `${reason.name} has files in it, but is no worktree of this repository. Move it away, and try again.`
    case "ReservedPath":
      return `${reason.path} in ${reason.worktree} is a name that only forkleaf may use. Rename or delete that file, and try again.`
  }
}

/** The request cannot be acted on, or not now, for that `reason`. Nothing was done. */
export class InvalidRequest extends Schema.TaggedError<InvalidRequest>()("InvalidRequest", { reason: Reason }) {
  override get message(): string {
    return explain(this.reason)
  }
}

export const refuse = (reason: InvalidRequest["reason"]): InvalidRequest => new InvalidRequest({ reason })

/** For an argument that has the right shape and a wrong value. */
export const invalid = (detail: string): InvalidRequest => refuse(invalidInput(detail))

/** Decodes what a method was given. */
export const decodeRequest = <A>(
  method: string,
  schema: Schema.Decoder<A>,
  given: unknown,
): Effect.Effect<A, InvalidRequest> => Effect.mapError(decodeInput(method, schema, given), refuse)
